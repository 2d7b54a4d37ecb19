/* The entry point: registers every table and function with a connection. */
#include "ext/registry.h"

SQLITE_EXTENSION_INIT1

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
    /* Written once only, since connections on other threads may be reading it. */
    const sqlite3_api_routines *earlier = __atomic_load_n(&sqlite3_api, __ATOMIC_SEQ_CST);
    if (!earlier)
        __atomic_compare_exchange_n(&sqlite3_api, &earlier, api, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
    if (earlier && earlier != api) {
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
    code = catalog_register(session);
    session_release(session);
    return code;
}
