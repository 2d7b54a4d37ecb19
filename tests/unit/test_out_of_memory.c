/* Fails each of the extension's allocations in turn. Every failure must be SQLITE_NOMEM, and the connection
 * must then still give the right answer. The sanitizer build looks for leaks. */
#include "tests/unit/check.h"
#include "tests/unit/failing_memory.h"
#include "tests/unit/host.h"

#include <glob.h>
#include <string.h>

/* The import differs from trace to trace, and the queries' own allocations hardly do. */
#define IMPORT "SELECT ftrace_open(%Q); SELECT args FROM thread_slices; SELECT args FROM async_slices;"

#define QUERIES                                                                                              \
    "SELECT ts, name, payload, args FROM events(%Q) WHERE name IN ('own', 'sched_switch', 'print');"         \
    "SELECT ftrace_open(%Q); SELECT * FROM thread_slices; SELECT * FROM async_slices ORDER BY name;"         \
    "SELECT * FROM counters WHERE ts > 0 ORDER BY cpu DESC; SELECT * FROM irq_slices; SELECT * FROM fences;" \
    "SELECT * FROM events ORDER BY thread_name; SELECT * FROM import_errors WHERE id IN (1, 2);"             \
    "SELECT * FROM cpu_slices a JOIN thread_states b ON b.utid = a.utid AND b.ts < a.end_ts AND b.end_ts > " \
    "a.ts;"

#define MARKER_REPORTS                                                                                       \
    "SELECT * FROM reclaim_stalls(%Q); SELECT ftrace_open(%Q); SELECT * FROM slice_breakdown ORDER BY name;" \
    "SELECT * FROM thread_slices s JOIN critical_path(s.id); SELECT * FROM ftrace_help;"

#define OTHER_REPORTS                                                                                        \
    "SELECT ftrace_open(%Q); SELECT * FROM reclaims; SELECT * FROM fence_waits; SELECT * FROM "              \
    "runqueue_blame;"                                                                                        \
    "SELECT * FROM wakeup_latencies; SELECT * FROM cpu_by_thread; SELECT * FROM cpu_frequency_by_thread;"    \
    "SELECT * FROM counter_residency; SELECT * FROM io_by_device; SELECT * FROM trace_coverage;"             \
    "SELECT * FROM slice_breakdown ORDER BY running_dur; SELECT ftrace_perfetto_views();"                    \
    "SELECT * FROM findings; SELECT *, extract_arg(arg_set_id, 'gfp') FROM slice; SELECT * FROM track;"

#define TRACEPOINTS                                                                                          \
    "SELECT ftrace_open(%Q); SELECT * FROM event_fields WHERE event = 'sched_waking';"                       \
    "SELECT next_comm FROM sched_switch WHERE ts < 1; SELECT * FROM event_fields;"                           \
    "SELECT * FROM sched_waking w JOIN sched_switch s ON s.next_pid = w.pid ORDER BY s.prev_comm;"           \
    "CREATE VIRTUAL TABLE IF NOT EXISTS temp.t USING tracepoint(%Q, 'sched_switch'); SELECT * FROM t;"       \
    "SELECT * FROM event_spans('sched_waking', 'sched_switch', 'pid = next_pid, comm = next_comm');"         \
    "SELECT * FROM event_spans('sched_switch', 'sched_switch'); SELECT * FROM time_buckets(1000000000);"

#define SYMBOLS                                                                                              \
    "SELECT ftrace_open(%Q); SELECT ftrace_symbols('fixtures/linux-7.2-perf-data/kallsyms.txt.zst');"        \
    "SELECT stack FROM samples; SELECT stack FROM events(%Q);"

/* A report makes thousands of allocations and takes milliseconds, so only some of them are failed. */
enum { EACH = 1, FEW = 211 };

/* False, with nothing tried, if the queries fail even with memory: a fuzzer's input may be no trace. */
static bool fail_allocations(long stride, const char *queries, const char *path)
{
    char *sql = sqlite3_mprintf(queries, path, path);
    sqlite3 *db;
    uint64_t expected = 0;
    CHECK(host_open(&db) == SQLITE_OK);
    bool is_trace = host_run(db, sql, &expected) == SQLITE_OK;
    sqlite3_close(db);
    for (long successes = 0; is_trace; successes += stride) {
        uint64_t digest = 0;
        CHECK(host_open(&db) == SQLITE_OK);
        fail_allocation_after(successes);
        int code = host_run(db, sql, &digest);
        bool failed = allocation_failed();
        if (code != (failed ? SQLITE_NOMEM : SQLITE_OK))
            fprintf(stderr, "%s, allocation %ld: %s\n", path, successes, sqlite3_errmsg(db));
        CHECK(code == (failed ? SQLITE_NOMEM : SQLITE_OK));
        if (failed) {
            digest = 0;
            CHECK(host_run(db, sql, &digest) == SQLITE_OK);
        }
        CHECK(digest == expected);
        CHECK(sqlite3_close(db) == SQLITE_OK);
        if (!failed)
            break;
    }
    sqlite3_free(sql);
    return is_trace;
}

static void fail_each_allocation_of_loading(void)
{
    for (long successes = 0;; successes++) {
        sqlite3 *db;
        fail_allocation_after(successes);
        int code = host_open(&db);
        bool failed = allocation_failed();
        CHECK(code == (failed ? SQLITE_NOMEM : SQLITE_OK) && sqlite3_close(db) == SQLITE_OK);
        if (!failed)
            return;
    }
}

int main(void)
{
    /* With more threads, an allocation's number would differ from run to run. */
    CHECK(setenv("FTRACE_THREADS", "1", true) == 0);
    fail_each_allocation_of_loading();
    /* Small traces of every family and every kind of line. */
    glob_t traces;
    CHECK(glob("fixtures/families/*", 0, NULL, &traces) == 0 &&
          glob("tests/fuzz/corpus/families/*", GLOB_APPEND, NULL, &traces) == 0 &&
          glob("tests/fuzz/corpus/lines/*", GLOB_APPEND, NULL, &traces) == 0);
    for (size_t i = 0; i < traces.gl_pathc; i++)
        CHECK(fail_allocations(EACH, IMPORT, traces.gl_pathv[i]) || strstr(traces.gl_pathv[i], "/corpus/"));
    CHECK(fail_allocations(EACH, QUERIES, "fixtures/families/sched.txt"));
    CHECK(fail_allocations(EACH, QUERIES, "fixtures/families/markers.txt"));
    CHECK(fail_allocations(EACH, QUERIES, "tests/fuzz/corpus/lines/args"));
    CHECK(fail_allocations(EACH, QUERIES, "tests/fuzz/corpus/perfetto/every-packet"));
    CHECK(fail_allocations(EACH, TRACEPOINTS, "fixtures/families/sched.txt"));
    CHECK(fail_allocations(FEW / 10, MARKER_REPORTS, "fixtures/families/direct-reclaim.txt"));
    CHECK(fail_allocations(EACH, SYMBOLS, "tests/fuzz/corpus/perf/file.data"));
    globfree(&traces);
    static const char *const families[] = {"fixtures/families/block.txt", "fixtures/families/fence.txt",
                                           "fixtures/families/memory.txt", "fixtures/families/power.txt",
                                           "fixtures/families/sched.txt"};
    for (size_t i = 0; i < sizeof families / sizeof *families; i++)
        CHECK(fail_allocations(FEW + (long)i, OTHER_REPORTS, families[i]));
    return 0;
}
