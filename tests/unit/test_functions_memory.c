/* Fails each allocation of each function in turn, SQLite's own included.
 * The outcome is either out-of-memory or the full answer, and the sanitizers' run finds any leak. */
#include "parsers/base/span.h"
#include "tests/unit/check.h"
#include "tests/unit/failing_memory.h"
#include "tests/unit/host.h"

static sqlite3_mem_methods system_memory;

static void *failing_malloc(int size)
{
    return allocation_must_fail() ? NULL : system_memory.xMalloc(size);
}

static void *failing_realloc(void *memory, int size)
{
    return allocation_must_fail() ? NULL : system_memory.xRealloc(memory, size);
}

static sqlite3 *open_database(void)
{
    CHECK(sqlite3_config(SQLITE_CONFIG_GETMALLOC, &system_memory) == SQLITE_OK);
    sqlite3_mem_methods failing = system_memory;
    failing.xMalloc = failing_malloc;
    failing.xRealloc = failing_realloc;
    CHECK(sqlite3_config(SQLITE_CONFIG_MALLOC, &failing) == SQLITE_OK);
    CHECK(sqlite3_config(SQLITE_CONFIG_LOOKASIDE, 0, 0) == SQLITE_OK);
    sqlite3 *db;
    CHECK(host_open(&db) == SQLITE_OK);
    CHECK(sqlite3_exec(
              db,
              "CREATE TABLE t AS WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n LIMIT 60)"
              "SELECT i % 2 AS track, i AS ts, iif(i = 59, 100000, i % 7 * 9) AS dur,"
              "       CAST(x'ff' AS TEXT) || (i % 20) AS name,"
              "       CASE i % 20 WHEN 0 THEN '{\"a\":[1]}' WHEN 1 THEN 'text' END AS args FROM n",
              NULL, NULL, NULL) == SQLITE_OK);
    return db;
}

static char *copy_of_result(sqlite3_stmt *statement)
{
    const char *text = (const char *)sqlite3_column_text(statement, 0);
    CHECK(text);
    char *copy = strdup(text);
    CHECK(copy);
    return copy;
}

static void fail_each_allocation(sqlite3 *db, const char *sql)
{
    sqlite3_stmt *statement;
    CHECK(sqlite3_prepare_v2(db, sql, -1, &statement, NULL) == SQLITE_OK);
    CHECK(sqlite3_step(statement) == SQLITE_ROW);
    char *expected = copy_of_result(statement);
    sqlite3_finalize(statement);

    long refusals = 0;
    bool failed = true;
    for (long successes = 0; failed; successes++) {
        CHECK(sqlite3_prepare_v2(db, sql, -1, &statement, NULL) == SQLITE_OK);
        fail_allocation_after(successes);
        int status = sqlite3_step(statement);
        failed = allocation_failed();
        if (status == SQLITE_ROW) {
            char *found = copy_of_result(statement);
            CHECK(strcmp(found, expected) == 0);
            free(found);
        } else {
            CHECK(failed && status == SQLITE_NOMEM);
            refusals++;
        }
        sqlite3_finalize(statement);
    }
    CHECK(refusals > 0);
    free(expected);
}

int main(void)
{
    static const char *const queries[] = {
        "SELECT ftrace_duration(12345678)",
        ("SELECT group_concat(name || after_p50)"
         " FROM compare_traces('fixtures/families/markers.txt', 'fixtures/families/fence.txt')"),
        "SELECT ftrace_percentile(dur, 90) FROM t",
        "SELECT ftrace_histogram(dur) FROM t",
        "SELECT ftrace_histogram(-dur, substr(track, 9)) FROM t",
        "SELECT ftrace_plot(name, ts, dur, track) FROM t",
        "SELECT ftrace_plot(name, ts, dur) FROM t WHERE 0",
        "SELECT ftrace_cdf(name, dur, 'bytes') FROM t",
        "SELECT ftrace_flamegraph(track || ';' || name, dur, 'ns') FROM t",
        "SELECT ftrace_flamegraph(name, dur) FROM t WHERE 0",
        "SELECT ftrace_title(ftrace_svg(track, ts, dur, name), 'title') FROM t",
        "SELECT ftrace_svg(track, ts, dur, name) FROM t WHERE 0",
        "SELECT ftrace_chrome_json(track, ts, dur, name, args, name) FROM t",
        "SELECT ftrace_chrome_json(track, ts, dur, name) FROM t WHERE 0",
    };
    sqlite3 *db = open_database();
    for (size_t i = 0; i < COUNT_OF(queries); i++)
        fail_each_allocation(db, queries[i]);
    CHECK(sqlite3_close(db) == SQLITE_OK);
    return 0;
}
