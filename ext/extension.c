/* The entry point: registers every table and function with a connection. */
#include "ext/reports/catalog.h"
#include "ext/reports/report.h"

#include <pthread.h>

SQLITE_EXTENSION_INIT1

#ifndef SQLITE_CORE
/* Connections on other threads read the function table without a lock, so only the first load writes it.
 * Returns false if that load brought another table. */
static bool keep_function_table(const sqlite3_api_routines *api)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    if (!sqlite3_api)
        sqlite3_api = api;
    pthread_mutex_unlock(&lock);
    return sqlite3_api == api;
}
#endif

/* Loading again must change nothing: it would drop the current trace, and undo ftrace_confine. So any failure
 * to find out, such as an authorizer's refusal, fails the load. */
static int find_earlier_load(sqlite3 *db, bool *loaded, char **message)
{
    sqlite3_stmt *probe;
    int code = sqlite3_prepare_v2(db, "SELECT ftrace_version()", -1, &probe, NULL);
    *loaded = code == SQLITE_OK;
    if (*loaded)
        return sqlite3_finalize(probe);
    if (code != SQLITE_ERROR)
        return code;
    if (!span_starts_with(span_of(sqlite3_errmsg(db)), SPAN("no such function")))
        return fail_with(message, sqlite3_mprintf("ftrace: %s", sqlite3_errmsg(db)));
    /* sqlite3_open fails if an automatic extension leaves an error behind; running nothing clears it. */
    return sqlite3_exec(db, "", NULL, NULL, NULL);
}

__attribute__((visibility("default"))) int sqlite3_ftrace_init(sqlite3 *db, char **message,
                                                               const sqlite3_api_routines *api);

int sqlite3_ftrace_init(sqlite3 *db, char **message, const sqlite3_api_routines *api)
{
#ifdef SQLITE_CORE
    (void)api;
#else
    if (!keep_function_table(api)) {
        *message = api->mprintf("ftrace: this process has loaded the extension into another copy of SQLite");
        return SQLITE_ERROR;
    }
#endif
    if (sqlite3_libversion_number() < OLDEST_SQLITE)
        return fail_with(message,
                         sqlite3_mprintf("ftrace needs SQLite 3.38 or later, not %s", sqlite3_libversion()));
    bool loaded;
    struct session *session;
    int code = find_earlier_load(db, &loaded, message);
    if (code != SQLITE_OK || loaded ||
        (code = session_create(db, &whole_catalog, &session, message)) != SQLITE_OK)
        return code;
    if ((code = reports_add_built_in(session, message)) == SQLITE_OK)
        code = catalog_register(session);
    session_release(session);
    return code;
}
