#include "ext/reports/report.h"

#include "ext/catalog.h"
#include "ext/query/row_sources.h"

static void add_cell(struct result *result, const struct column *column, sqlite3_value *value)
{
    if (sqlite3_value_type(value) == SQLITE_NULL) {
        result_add(result, NULL_KEY);
    } else if (column_is_text(column)) {
        const char *text = (const char *)sqlite3_value_text(value);
        result->failed |= !text;
        result_add_text(result, (struct span){text, (size_t)sqlite3_value_bytes(value)});
    } else if (column_has_key(column)) {
        result_add(result, sqlite3_value_int64(value));
    } else {
        result_add_real(result, sqlite3_value_double(value));
    }
}

static bool gives_its_columns(const struct table *report, sqlite3_stmt *statement)
{
    bool same = sqlite3_column_count(statement) == report->column_count;
    for (int i = 0; same && i < report->column_count; i++)
        same = sqlite3_stricmp(sqlite3_column_name(statement, i), report->columns[i].name) == 0;
    return same;
}

static int collect_rows(sqlite3 *db, const struct table *report, struct result *result, struct job *job)
{
    sqlite3_stmt *statement;
    int code = sqlite3_prepare_v2(db, report->data, -1, &statement, NULL);
    if (code != SQLITE_OK)
        return code;
    if (!gives_its_columns(report, statement))
        job_fail(job, "%s does not give the columns that its comment describes", report->name);
    while (job_continues(job) && !result->failed && sqlite3_step(statement) == SQLITE_ROW) {
        for (int i = 0; i < report->column_count; i++)
            add_cell(result, &report->columns[i], sqlite3_column_value(statement, i));
    }
    code = sqlite3_finalize(statement);
    return result->failed ? SQLITE_NOMEM : code;
}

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

/* A report runs on a connection of its own, where no table of the user's can hide one of ours, and where the
 * user's settings, such as query_only, do not reach. */
static bool run(struct request *request, struct result *result)
{
    const struct table *report = request->contents.table;
    struct job *job = &request->job;
    enum { STEPS_BETWEEN_POLLS = 20000 };
    sqlite3 *db;
    int code = sqlite3_open_v2(":memory:", &db, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL);
    struct session *session =
        code == SQLITE_OK ? session_create_pinned(db, request->session->catalog, request->contents.loaded)
                          : NULL;
    if (session) {
        code = catalog_register(session);
        session_release(session);
        if (has_progress_handlers())
            sqlite3_progress_handler(db, STEPS_BETWEEN_POLLS, should_stop, job);
    } else if (code == SQLITE_OK) {
        code = SQLITE_NOMEM;
    }
    if (code == SQLITE_OK)
        code = sqlite3_exec(db, "PRAGMA temp_store = MEMORY", NULL, NULL, NULL);
    if (code == SQLITE_OK)
        code = collect_rows(db, report, result, job);
    if (code == SQLITE_NOMEM)
        job_no_memory(job);
    else if (code != SQLITE_OK)
        job_fail(job, "%s: %s", report->name, sqlite3_errmsg(db));
    sqlite3_close(db);
    return job->status == JOB_OK;
}

/* clang-format off */
#define REPORT(name, question, text) \
    {#name, question, name##_columns, COUNT_OF(name##_columns), 0.01, \
     .list_rows = run, .source = &kept_rows, .data = (text), .is_report = true}
/* clang-format on */

#include "report_tables.inc"
