#include "ext/functions.h"
#include "ext/session/session.h"
#include "ext/tracepoints/tracepoint_tables.h"
#include "ext/version.h"

#include <limits.h>

static void report(sqlite3_context *context, int code, char *message)
{
    if (message)
        sqlite3_result_error(context, message, -1);
    else if (code == SQLITE_NOMEM)
        sqlite3_result_error_nomem(context);
    else
        sqlite3_result_error_code(context, code);
    sqlite3_free(message);
}

/* A trace that fails to open leaves the current one as it was. */
static int make_current(struct session *session, const char *path, enum trace_clock clock, char **message)
{
    struct job job;
    session_start_job(session, &job);
    char *given = sqlite3_mprintf("%s", path), *location = session_location(session, path);
    struct loaded_trace *loaded = NULL;
    if (given && location)
        loaded = session_get_trace(session, path, true, &job);
    if (!loaded || !session_import(session, loaded, clock, &job)) {
        sqlite3_free(given);
        sqlite3_free(location);
        loaded_trace_release(loaded);
        return job_result(&job, path, message);
    }
    sqlite3_free(session->current.path);
    sqlite3_free(session->current.location);
    loaded_trace_release(session->current.loaded);
    session->current.path = given;
    session->current.location = location;
    session->current.clock = clock;
    session->current.loaded = loaded;
    cache_trim(&session->cache);
    return tracepoint_tables_update(session);
}

static void call_open(sqlite3_context *context, int count, sqlite3_value **values)
{
    struct session *session = sqlite3_user_data(context);
    enum trace_clock clock = CLOCK_OF_TRACE;
    const char *path;
    char *message = NULL;
    int code = path_from_value(values[0], &path, &message);
    if (code == SQLITE_OK && count > 1 && sqlite3_value_type(values[1]) != SQLITE_NULL)
        code = clock_from_name((const char *)sqlite3_value_text(values[1]), &clock, &message);
    if (code == SQLITE_OK)
        code = make_current(session, path, clock, &message);
    if (code == SQLITE_OK)
        sqlite3_result_int64(context, (sqlite3_int64)session->current.loaded->file->trace->event_count);
    else
        report(context, code, message);
}

const struct sql_function open_function = {
    "ftrace_open",
    "path [, clock]",
    "Imports a trace, makes it the one that tables use when given none, makes each of its tracepoints a "
    "table, and returns its number of events.",
    1,
    2,
    SQLITE_DIRECTONLY,
    call_open};

static int close_traces(struct session *session)
{
    session_close_traces(session);
    return tracepoint_tables_update(session);
}

static void call_close(sqlite3_context *context, int count, sqlite3_value **values)
{
    (void)count, (void)values;
    struct session *session = sqlite3_user_data(context);
    struct job job = {0};
    char *message = NULL;
    int code = host_watch_allows_traces(&session->watch, &job) ? close_traces(session)
                                                               : job_result(&job, NULL, &message);
    if (code != SQLITE_OK)
        report(context, code, message);
}

const struct sql_function close_function = {
    "ftrace_close",    "",        "Forgets the current trace and frees the cache of traces.", 0, 0,
    SQLITE_DIRECTONLY, call_close};

static void call_confine(sqlite3_context *context, int count, sqlite3_value **values)
{
    (void)count;
    struct session *session = sqlite3_user_data(context);
    struct job job = {0};
    const char *directory;
    char *message = NULL;
    size_t root_size = session->root ? strlen(session->root) : 0;
    int code = path_from_value(values[0], &directory, &message);
    if (code == SQLITE_OK && !session_confine(session, directory, &job))
        code = job.status == JOB_NO_MEMORY
                   ? SQLITE_NOMEM
                   : fail_with(&message,
                               sqlite3_mprintf("ftrace: cannot confine to '%s': %s", directory, job.message));
    if (code == SQLITE_OK && strlen(session->root) > root_size)
        code = close_traces(session);
    if (code == SQLITE_OK)
        sqlite3_result_text(context, session->root, -1, SQLITE_TRANSIENT);
    else
        report(context, code, message);
}

const struct sql_function confine_function = {"ftrace_confine",
                                              "directory",
                                              "Lets this connection read only regular files beneath the "
                                              "directory, for good, and returns its full path.",
                                              1,
                                              1,
                                              SQLITE_DIRECTONLY,
                                              call_confine};

static void call_threads(sqlite3_context *context, int count, sqlite3_value **values)
{
    struct session *session = sqlite3_user_data(context);
    sqlite3_int64 wanted = count ? sqlite3_value_int64(values[0]) : session->threads;
    if (count &&
        (sqlite3_value_numeric_type(values[0]) != SQLITE_INTEGER || wanted < 0 || wanted > INT_MAX)) {
        sqlite3_result_error(context, "ftrace_threads: give a number of threads, or 0 for one on each core",
                             -1);
        return;
    }
    session->threads = (unsigned)wanted;
    sqlite3_result_int64(context, wanted);
}

const struct sql_function threads_function = {"ftrace_threads",
                                              "[count]",
                                              "Caps the threads that an import uses, and returns the cap. 0, "
                                              "the default, is one for each core, up to 8.",
                                              0,
                                              1,
                                              SQLITE_DIRECTONLY,
                                              call_threads};

static void call_progress(sqlite3_context *context, int count, sqlite3_value **values)
{
    (void)count;
    struct host_watch *watch = &((struct session *)sqlite3_user_data(context))->watch;
    char *function = NULL;
    if (sqlite3_value_type(values[0]) == SQLITE_TEXT) {
        const unsigned char *name = sqlite3_value_text(values[0]);
        char *message = NULL;
        int code = name && (function = sqlite3_mprintf("%s", name))
                       ? host_watch_check_function(watch, function, &message)
                       : SQLITE_NOMEM;
        if (code != SQLITE_OK) {
            sqlite3_free(function);
            report(context, code, message);
            return;
        }
    }
    sqlite3_free(watch->progress_function);
    watch->progress_function = function;
    watch->logs_progress = !function && sqlite3_value_int64(values[0]);
}

const struct sql_function progress_function = {
    "ftrace_progress",
    "where",
    "Has a long import tell its progress each second: 1 to SQLite's log, or the name of a function of (done, "
    "total) to call. 0 turns it off.",
    1,
    1,
    SQLITE_DIRECTONLY,
    call_progress};

static void call_poll(sqlite3_context *context, int count, sqlite3_value **values)
{
    (void)count, (void)values;
    sqlite3_result_int(context, 0);
}

const struct sql_function poll_function = {"ftrace_poll",
                                           "",
                                           "Returns 0. An import or report calls it every 50 ms, and stops "
                                           "if a host has replaced it by one that fails or is true.",
                                           0,
                                           0,
                                           SQLITE_INNOCUOUS,
                                           call_poll};

static void call_version(sqlite3_context *context, int count, sqlite3_value **values)
{
    (void)count, (void)values;
    sqlite3_result_text(context, FTRACE_VERSION, -1, SQLITE_STATIC);
}

const struct sql_function version_function = {"ftrace_version", "",          "The extension's release.", 0, 0,
                                              SQLITE_INNOCUOUS, call_version};
