/* ftrace_symbols(path): the kernel's function names, for the traces that have none. */
#include "parsers/formats/perf/symbols.h"

#include "ext/functions.h"
#include "ext/session/session.h"
#include "parsers/input/file.h"

static struct kallsyms *read_symbols(const struct session *session, const char *path, struct job *job)
{
    struct located located;
    if (!host_watch_allows_traces(&session->watch, job) || !file_locate(path, session->root, &located, job))
        return NULL;
    int descriptor = file_open(located.file, session->root, job);
    return descriptor < 0 ? NULL : kallsyms_read(descriptor, located.member, job);
}

static int take_symbols(struct session *session, const char *path, char **message)
{
    struct job job;
    session_start_job(session, &job);
    struct kallsyms *symbols = read_symbols(session, path, &job);
    if (!symbols)
        return job_result(&job, path, message);
    kallsyms_release(session->cache.symbols);
    session->cache.symbols = symbols;
    return SQLITE_OK;
}

static void call_symbols(sqlite3_context *context, int count, sqlite3_value **values)
{
    (void)count;
    struct session *session = sqlite3_user_data(context);
    const char *path;
    char *message = NULL;
    int code = path_from_value(values[0], &path, &message);
    if (code == SQLITE_OK)
        code = take_symbols(session, path, &message);
    if (code == SQLITE_OK)
        sqlite3_result_int64(context, (sqlite3_int64)kallsyms_count(session->cache.symbols));
    else if (message)
        sqlite3_result_error(context, message, -1);
    else
        sqlite3_result_error_code(context, code);
    sqlite3_free(message);
}

const struct sql_function symbols_function = {"ftrace_symbols",
                                              "path",
                                              "Names the kernel's functions in this connection's perf.data "
                                              "files from a copy of /proc/kallsyms, and returns "
                                              "its number of symbols.",
                                              1,
                                              1,
                                              SQLITE_DIRECTONLY,
                                              call_symbols};
