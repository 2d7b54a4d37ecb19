#include "ext/reports/connection.h"

#include "ext/reports/catalog.h"
#include "ext/tracepoints/tracepoint_tables.h"

static int should_stop(void *job)
{
    return !job_continues(job);
}

/* A host can be built without them, as better-sqlite3 is. Its reports stop only between rows. */
static bool has_progress_handlers(void)
{
#ifdef SQLITE_CORE
    return true;
#else
    return sqlite3_api->progress_handler != NULL;
#endif
}

int report_connection_open(struct session *session, const struct named_trace *trace, struct job *job,
                           sqlite3 **db)
{
    enum { STEPS_BETWEEN_POLLS = 20000 };
    int code = sqlite3_open_v2(":memory:", db, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL);
    if (code == SQLITE_OK)
        code = sqlite3_exec(*db, "PRAGMA temp_store = MEMORY", NULL, NULL, NULL);
    if (code != SQLITE_OK)
        return code;
    struct session *inner = session_create_within(session, *db, trace, job);
    if (!inner)
        return SQLITE_NOMEM;
    code = catalog_register(inner);
    if (code == SQLITE_OK && trace)
        code = tracepoint_tables_update(inner);
    session_release(inner);
    if (has_progress_handlers())
        sqlite3_progress_handler(*db, STEPS_BETWEEN_POLLS, should_stop, job);
    return code;
}
