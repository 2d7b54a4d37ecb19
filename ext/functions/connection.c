/* The functions that act on the connection, such as ftrace_open. */
#include "ext/functions.h"
#include "ext/session/session.h"
#include "ext/tracepoints/stale_statements.h"
#include "ext/tracepoints/tracepoint_tables.h"
#include "ext/version.h"

#include <limits.h>

static int make_current(struct session *session, const char *path, enum trace_clock clock, char **message)
{
    struct job job;
    session_start_job(session, &job);
    session->current.path = sqlite3_mprintf("%s", path);
    session->current.location = session_location(session, path);
    session->current.clock = clock;
    if (!session->current.path || !session->current.location)
        return SQLITE_NOMEM;
    session->current.loaded = session_get_trace(session, path, &job);
    return session->current.loaded && session_import(session, session->current.loaded, clock, &job)
               ? SQLITE_OK
               : job_result(&job, path, message);
}

/* The earlier trace must not answer for one that failed to open. */
static int open_trace(struct session *session, int count, sqlite3_value **values, char **message)
{
    enum trace_clock clock = CLOCK_OF_TRACE;
    const char *path;
    session_forget_current(session);
    int code = path_from_value(values[0], &path, message);
    if (code == SQLITE_OK && count > 1 && sqlite3_value_type(values[1]) != SQLITE_NULL)
        code = clock_from_name((const char *)sqlite3_value_text(values[1]), &clock, message);
    if (code == SQLITE_OK)
        code = make_current(session, path, clock, message);
    if (code != SQLITE_OK)
        session_forget_current(session);
    cache_trim(&session->cache);
    int updated = tracepoint_tables_update(session);
    return code == SQLITE_OK ? updated : code;
}

static void call_open(sqlite3_context *context, int count, sqlite3_value **values)
{
    struct session *session = sqlite3_user_data(context);
    struct job job = {0};
    char *message = NULL;
    int code = host_watch_allows_traces(&session->watch, &job) ? open_trace(session, count, values, &message)
                                                               : job_result(&job, NULL, &message);
    if (code != SQLITE_OK) {
        function_fail(context, code, message);
        return;
    }
    statements_expire_after(context);
    sqlite3_result_int64(context, (sqlite3_int64)session->current.loaded->file->trace->event_count);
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
        function_fail(context, code, message);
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
        function_fail(context, code, message);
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
            function_fail(context, code, message);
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
