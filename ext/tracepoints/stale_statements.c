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

/* SQLite forgets them all while it prepares to drop any view, so that statement need not be run. */
int views_forget_columns(sqlite3 *db)
{
    sqlite3_stmt *views, *drop = NULL;
    int code = sqlite3_prepare_v2(
        db, "SELECT printf('DROP VIEW temp.\"%w\"', name) FROM sqlite_temp_master WHERE type = 'view'", -1,
        &views, NULL);
    if (code == SQLITE_OK && (code = sqlite3_step(views)) == SQLITE_ROW) {
        const char *sql = (const char *)sqlite3_column_text(views, 0);
        code = sql ? sqlite3_prepare_v2(db, sql, -1, &drop, NULL) : SQLITE_NOMEM;
    }
    sqlite3_finalize(drop);
    sqlite3_finalize(views);
    return code == SQLITE_NOMEM ? code : SQLITE_OK;
}
