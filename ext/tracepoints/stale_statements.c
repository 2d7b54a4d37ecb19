#include "ext/tracepoints/stale_statements.h"

#include "ext/session/session.h"

/* Changing any setting does it. */
void statements_expire(sqlite3 *db)
{
    int setting = 0;
    sqlite3_db_config(db, SQLITE_DBCONFIG_TRIGGER_EQP, -1, &setting);
    sqlite3_db_config(db, SQLITE_DBCONFIG_TRIGGER_EQP, !setting, (int *)NULL);
    sqlite3_db_config(db, SQLITE_DBCONFIG_TRIGGER_EQP, setting, (int *)NULL);
}

static void expire_unless_running(void *opaque)
{
    struct session *session = opaque;
    int running = 0; /* with the one that is ending */
    for (sqlite3_stmt *statement = NULL; (statement = sqlite3_next_stmt(session->db, statement));)
        running += sqlite3_stmt_busy(statement) != 0;
    if (running <= 1) {
        statements_expire(session->db);
        session->used_event_table = false;
    }
}

void statements_expire_after(sqlite3_context *call)
{
    /* Data under a negative number belongs to the whole statement, and is destroyed as that ends. SQLite's
     * JSON functions keep theirs so. */
    enum { OF_STATEMENT = -0x66747263 };
    struct session *session = sqlite3_user_data(call);
    if (session->used_event_table && !sqlite3_get_auxdata(call, OF_STATEMENT))
        sqlite3_set_auxdata(call, OF_STATEMENT, session, expire_unless_running);
}

bool statements_can_restart(sqlite3 *db)
{
    for (sqlite3_stmt *statement = NULL; (statement = sqlite3_next_stmt(db, statement));) {
        if (sqlite3_stmt_busy(statement) && sqlite3_stmt_status(statement, SQLITE_STMTSTATUS_VM_STEP, 0))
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
