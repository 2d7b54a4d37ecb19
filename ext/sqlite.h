/* SQLite, reached through the host's function table. Every file of ext/ includes this in place of sqlite3.h.
 */
#ifndef FTRACE_EXT_SQLITE_H
#define FTRACE_EXT_SQLITE_H

#include <sqlite3ext.h>
#include <stddef.h>

/* For sqlite3_vtab_rhs_value, sqlite3_vtab_in and ->>. */
#define OLDEST_SQLITE 3038000
#if SQLITE_VERSION_NUMBER < OLDEST_SQLITE
#error "ftrace needs SQLite 3.38 or later"
#endif

SQLITE_EXTENSION_INIT3

/* Takes the result of sqlite3_mprintf or sqlite3_str_finish, which is NULL if memory ran out. */
static inline int execute_and_free(sqlite3 *db, char *sql)
{
    int code = sql ? sqlite3_exec(db, sql, NULL, NULL, NULL) : SQLITE_NOMEM;
    sqlite3_free(sql);
    return code;
}

#endif
