/* ftrace_symbols(path): functions' names, for the traces that have only addresses. */
#include "ext/functions.h"
#include "ext/session/session.h"

static int take_symbols(struct session *session, const char *path, size_t *count, char **message)
{
    struct job job;
    session_start_job(session, &job);
    if (!host_watch_allows_traces(&session->watch, &job) ||
        !sources_add(&session->cache.symbols, path, count, &job))
        return job_result(&job, path, message);
    cache_drop_busy_profiles(&session->cache, session->current.loaded);
    session->edition++;
    return SQLITE_OK;
}

static void call_symbols(sqlite3_context *context, int count, sqlite3_value **values)
{
    (void)count;
    const char *path;
    char *message = NULL;
    size_t found = 0;
    int code = path_from_value(values[0], &path, &message);
    if (code == SQLITE_OK)
        code = take_symbols(sqlite3_user_data(context), path, &found, &message);
    if (code == SQLITE_OK)
        sqlite3_result_int64(context, (sqlite3_int64)found);
    else
        function_fail(context, code, message);
}

const struct sql_function symbols_function = {
    "ftrace_symbols",
    "path",
    "Names the functions in this connection's stacks from a program, a folder of programs and debug files, "
    "or a copy of /proc/kallsyms. Returns the number of files that it can use, or of the kernel's symbols.",
    1,
    1,
    SQLITE_DIRECTONLY,
    call_symbols};
