#include "ext/session/session.h"

#include "parsers/base/number.h"

#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

const char *const clock_names[TRACE_CLOCK_COUNT] = {"trace", "parent", "realtime"};

int fail_with(char **message, char *text)
{
    *message = text;
    return text ? SQLITE_ERROR : SQLITE_NOMEM;
}

static int read_environment(struct session *session, char **message)
{
    const char *threads = getenv("FTRACE_THREADS"), *root = getenv("FTRACE_ROOT");
    int64_t count = 0;
    if (threads && *threads && (!parse_integer(span_of(threads), &count) || count < 0 || count > INT32_MAX))
        return fail_with(message, sqlite3_mprintf("ftrace: FTRACE_THREADS must be a number of threads"));
    session->threads = (unsigned)count;
    struct job job = {0};
    if (!root || !*root || session_confine(session, root, &job))
        return SQLITE_OK;
    return job.status == JOB_NO_MEMORY
               ? SQLITE_NOMEM
               : fail_with(message, sqlite3_mprintf("ftrace: FTRACE_ROOT: %s", job.message));
}

int session_create(sqlite3 *db, const struct catalog *catalog, struct session **created, char **message)
{
    struct session *session = *created = calloc(1, sizeof *session);
    if (!session)
        return SQLITE_NOMEM;
    session->references = 1;
    session->db = session->watch.db = db;
    session->catalog = catalog;
    int code = read_environment(session, message);
    if (code != SQLITE_OK)
        session_release(session);
    return code;
}

struct session *session_create_within(struct session *outer, sqlite3 *db, const struct named_trace *trace,
                                      struct job *job)
{
    struct session *session = malloc(sizeof *session);
    if (!session)
        return NULL;
    *session = (struct session){.references = 1,
                                .db = db,
                                .catalog = outer->catalog,
                                .threads = outer->threads,
                                .root = outer->root ? strdup(outer->root) : NULL,
                                .reports = outer->reports,
                                .edition = outer->edition,
                                .outer = outer,
                                .outer_job = job,
                                .watch.db = db};
    if (trace) {
        session->current.path = sqlite3_mprintf("%s", trace->path);
        session->current.clock = trace->clock;
        session->current.loaded = loaded_trace_retain(trace->loaded);
    }
    if ((!trace || session->current.path) && (!outer->root || session->root))
        return session;
    session_release(session);
    return NULL;
}

struct session *session_retain(struct session *session)
{
    session->references++;
    return session;
}

void session_release(void *opaque)
{
    struct session *session = opaque;
    if (--session->references)
        return;
    session_close_traces(session);
    sqlite3_free(session->watch.progress_function);
    strings_free(&session->event_tables);
    free((void *)session->event_modules);
    sources_free(&session->cache.symbols);
    arena_free(&session->report_memory);
    free(session->root);
    free(session->root_as_given);
    free(session);
}

void session_forget_current(struct session *session)
{
    sqlite3_free(session->current.path);
    sqlite3_free(session->current.location);
    loaded_trace_release(session->current.loaded);
    memset(&session->current, 0, sizeof session->current);
}

void session_close_traces(struct session *session)
{
    session_forget_current(session);
    cache_clear(&session->cache);
}

char *session_location(const struct session *session, const char *path)
{
    char directory[PATH_MAX];
    while (path[0] == '.' && path[1] == '/' && path[2] && path[2] != '/')
        path += 2;
    if (session->root || *path == '/' || !getcwd(directory, sizeof directory))
        return sqlite3_mprintf("%s", path);
    return sqlite3_mprintf("%s/%s", directory, path);
}

struct loaded_trace *session_get_trace(struct session *session, const char *path, struct job *job)
{
    while (session->outer)
        session = session->outer;
    if (!host_watch_allows_traces(&session->watch, job))
        return NULL;
    session->cache.threads = session->threads;
    struct loaded_trace *loaded = cache_get(&session->cache, path, session->root, job);
    if (!loaded ||
        cache_update_symbols(&session->cache, loaded, 1U + (loaded == session->current.loaded), job))
        return loaded;
    loaded_trace_release(loaded);
    return NULL;
}

int job_result(const struct job *job, const char *path, char **message)
{
    if (job->status == JOB_FAILED)
        return fail_with(message, path ? sqlite3_mprintf("ftrace: cannot read '%s': %s", path, job->message)
                                       : sqlite3_mprintf("ftrace: %s", job->message));
    if (job->status == JOB_INTERRUPTED)
        return SQLITE_INTERRUPT;
    if (path) {
        struct span file = span_of(path);
        window_take(&file);
        *message = sqlite3_mprintf("ftrace: out of memory for '%s'; ask for a part of it by seconds, as in "
                                   "'%.*s#FROM..TO'",
                                   path, (int)file.size, file.at);
        sqlite3_log(SQLITE_NOMEM, "%s", *message);
    }
    return SQLITE_NOMEM;
}

bool session_import(struct session *session, struct loaded_trace *loaded, enum trace_clock clock,
                    struct job *job)
{
    if (!host_watch_allows_traces(&session->watch, job))
        return false;
    if (!loaded->file->trace) {
        host_watch_import_begins(&session->watch, job);
        bool imported = trace_file_import(loaded->file, session->threads, job);
        host_watch_import_ends(&session->watch, imported);
        if (!imported)
            return false;
    }
    return loaded->file->trace->clocks[clock].known ||
           job_fail(job,
                    "the '%s' clock needs a marker 'trace_event_clock_sync: %s_ts=', and the trace has none; "
                    "a perf.data needs `perf record -k CLOCK_MONOTONIC`, and a Perfetto trace must not span "
                    "a suspend",
                    clock_names[clock], clock_names[clock]);
}

int clock_from_name(const char *name, enum trace_clock *clock, char **message)
{
    if (!name)
        return SQLITE_NOMEM;
    for (*clock = 0; *clock < TRACE_CLOCK_COUNT; ++*clock) {
        if (strcmp(name, clock_names[*clock]) == 0)
            return SQLITE_OK;
    }
    return fail_with(
        message, sqlite3_mprintf("ftrace: unknown clock '%s': use 'trace', 'parent' or 'realtime'", name));
}

int path_from_value(sqlite3_value *value, const char **path, char **message)
{
    if (sqlite3_value_type(value) == SQLITE_NULL)
        return fail_with(message, sqlite3_mprintf("ftrace: the path is NULL"));
    *path = (const char *)sqlite3_value_text(value);
    if (!*path)
        return SQLITE_NOMEM;
    if (strlen(*path) != (size_t)sqlite3_value_bytes(value))
        return fail_with(message, sqlite3_mprintf("ftrace: the path holds a NUL byte"));
    return SQLITE_OK;
}
