#include "ext/query/right_join.h"

#include "ext/query/virtual_table.h"
#include "parsers/base/hash.h"
#include "parsers/base/number.h"

/* Reads a step such as "SCAN t VIRTUAL TABLE INDEX 1:". Only past versions' wording matters. */
static bool read_scan(struct span step, struct span *table, uint64_t *given)
{
    const struct span middle = SPAN(" VIRTUAL TABLE INDEX ");
    span_take_until(&step, ' ');
    const char *found = span_find(step, middle);
    if (!found)
        return false;
    *table = span_between(step.at, found);
    step = span_between(found + middle.size, span_end(step));
    return take_decimal(&step, given);
}

/* The last loop of a RIGHT JOIN, for the rows that matched nothing, does get the arguments. */
static bool loses_arguments(sqlite3_stmt *plan, struct job *job)
{
    enum { DETAIL = 3 };
    struct map lacking = {0}; /* what each scan was given, by its table */
    bool loses = false, is_last_loop = false;
    while (!loses && sqlite3_step(plan) == SQLITE_ROW) {
        const char *detail = (const char *)sqlite3_column_text(plan, DETAIL);
        struct span step = span_of(detail ? detail : ""), table;
        uint64_t given;
        if (read_scan(step, &table, &given)) {
            struct map_key key = {hash_span(table)};
            loses = is_last_loop && map_get(&lacking, key) &&
                    (given & ~map_get(&lacking, key)) % LACKS_USED_ARGUMENT;
            if (!is_last_loop && given & LACKS_USED_ARGUMENT && !map_put(&lacking, key, (uint32_t)given))
                job_no_memory(job);
        }
        is_last_loop = span_starts_with(step, SPAN("RIGHT-JOIN"));
    }
    map_free(&lacking);
    return loses;
}

static bool may_join_right(const char *sql)
{
    return sql && sqlite3_strlike("%right%", sql, 0) == 0;
}

/* Only a temporary view can use our tables. */
static bool a_view_may_join_right(sqlite3 *db, struct job *job)
{
    sqlite3_stmt *views;
    bool found = false;
    int code =
        sqlite3_prepare_v2(db, "SELECT sql FROM sqlite_temp_master WHERE type = 'view'", -1, &views, NULL);
    while (views && !found && sqlite3_step(views) == SQLITE_ROW)
        found = may_join_right((const char *)sqlite3_column_text(views, 0));
    if (code == SQLITE_NOMEM || sqlite3_finalize(views) == SQLITE_NOMEM)
        job_no_memory(job);
    return found;
}

static bool has_faulty_join(sqlite3 *db, const char *sql, struct job *job)
{
    sql += strspn(sql, "; \t\r\n");
    if (sqlite3_strnicmp(sql, "pragma", strlen("pragma")) == 0) /* preparing one runs it */
        return false;
    char *explaining = sqlite3_mprintf("EXPLAIN QUERY PLAN %s", sql);
    sqlite3_stmt *plan = NULL;
    int code = explaining ? sqlite3_prepare_v2(db, explaining, -1, &plan, NULL) : SQLITE_NOMEM;
    bool faulty = plan && loses_arguments(plan, job);
    if (code == SQLITE_NOMEM || sqlite3_finalize(plan) == SQLITE_NOMEM)
        job_no_memory(job);
    sqlite3_free(explaining);
    return faulty;
}

bool check_right_joins(struct request *request)
{
    int version = sqlite3_libversion_number();
    if (version < 3039000 || version >= 3042000 || request->run->has_sound_joins)
        return true;
    sqlite3 *db = request->session->db;
    struct job *job = &request->job;
    bool may_be_in_view = a_view_may_join_right(db, job);
    for (sqlite3_stmt *statement = NULL; (statement = sqlite3_next_stmt(db, statement));) {
        const char *sql = sqlite3_stmt_busy(statement) ? sqlite3_sql(statement) : NULL;
        if (sql && (may_be_in_view || may_join_right(sql)) && has_faulty_join(db, sql, job))
            return request_refuse(request,
                                  "SQLite %s loses the arguments of a table after RIGHT JOIN; swap the two "
                                  "sides, and write LEFT JOIN",
                                  sqlite3_libversion());
    }
    return request->run->has_sound_joins = job->status == JOB_OK;
}
