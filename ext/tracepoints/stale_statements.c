#include "ext/tracepoints/stale_statements.h"

#include <stddef.h>

/* Changing any setting does it. */
void statements_expire(sqlite3 *db)
{
    int setting = 0;
    sqlite3_db_config(db, SQLITE_DBCONFIG_TRIGGER_EQP, -1, &setting);
    sqlite3_db_config(db, SQLITE_DBCONFIG_TRIGGER_EQP, !setting, (int *)NULL);
    sqlite3_db_config(db, SQLITE_DBCONFIG_TRIGGER_EQP, setting, (int *)NULL);
}

static bool is_running_like(sqlite3_stmt *statement, const char *pattern)
{
    const char *sql = sqlite3_sql(statement);
    return sqlite3_stmt_busy(statement) && (!sql || sqlite3_strlike(pattern, sql, 0) == 0);
}

bool statements_can_expire(sqlite3 *db)
{
    for (sqlite3_stmt *statement = NULL; (statement = sqlite3_next_stmt(db, statement));) {
        if (is_running_like(statement, sqlite3_stmt_readonly(statement) ? "%from%" : "%"))
            return false;
    }
    return true;
}

bool statements_can_restart(sqlite3 *db)
{
    for (sqlite3_stmt *statement = NULL; (statement = sqlite3_next_stmt(db, statement));) {
        if (is_running_like(statement, "%union%"))
            return false;
    }
    return true;
}
