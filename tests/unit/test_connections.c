/* Several connections on several threads, each importing with another number of threads, read the same.
 * Prints a digest of every table, so that builds with and without vector instructions can be compared. */
#include "tests/unit/check.h"
#include "tests/unit/host.h"

#include <inttypes.h>
#include <limits.h>
#include <pthread.h>
#include <time.h>
#include <unistd.h>

enum { CONNECTIONS = 4 };

#define EVERY_TABLE                                                                                          \
    "SELECT * FROM cpu_slices; SELECT * FROM thread_slices; SELECT * FROM irq_slices;"                       \
    "SELECT * FROM async_slices; SELECT * FROM thread_states; SELECT * FROM counters; SELECT * FROM fences;" \
    "SELECT * FROM threads; SELECT * FROM import_errors; SELECT * FROM events ORDER BY name;"

static char ever_new_names[PATH_MAX];

static const char *const traces[] = {
    "fixtures/linux-6.12/tgid.txt",
    "fixtures/linux-6.12/report-raw.txt.zst",
    "fixtures/linux-6.12/trace.dat",
    "fixtures/linux-7.2-perfetto/compact.pftrace.zst",
    "fixtures/linux-7.2-perf-data/perf.data.zst",
    ever_new_names,
    NULL,
};

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names */
int __real_pthread_mutex_lock(pthread_mutex_t *lock);
int __wrap_pthread_mutex_lock(pthread_mutex_t *lock);

/* Our code dawdles before some of its locks, so that other threads get between two calls that are each safe
 * alone. ThreadSanitizer does not see that kind of race. */
int __wrap_pthread_mutex_lock(pthread_mutex_t *lock)
{
    static _Thread_local uint32_t state;
    state = state * 1664525 + 1013904223;
    if (state >> 28 == 0)
        nanosleep(&(struct timespec){.tv_nsec = 1000}, NULL);
    return __real_pthread_mutex_lock(lock);
}
/* NOLINTEND(bugprone-reserved-identifier) */

/* Every block of this trace adds to what the threads share, where a recording soon stops doing so. */
static void write_ever_new_names(void)
{
    enum { LINES = 12000, LINES_PER_NAME = 8 };
    const char *folder = getenv("TMPDIR");
    snprintf(ever_new_names, sizeof ever_new_names, "%s/names-XXXXXX", folder ? folder : "/tmp");
    FILE *file = fdopen(mkstemp(ever_new_names), "w");
    CHECK(file);
    for (int i = 0; i < LINES; i++)
        fprintf(file, " app-7 [000] 1.%06d: event_%d: padding=%0900d\n", i, i / LINES_PER_NAME, i);
    CHECK(fclose(file) == 0);
}

struct connection {
    pthread_t thread;
    int import_threads;
    uint64_t digest;
};

static void *read_traces(void *argument)
{
    struct connection *connection = argument;
    sqlite3 *db;
    CHECK(host_open(&db) == SQLITE_OK);
    for (const char *const *trace = traces; *trace; trace++) {
        char *sql = sqlite3_mprintf("SELECT ftrace_threads(%d) > 0, ftrace_open(%Q);" EVERY_TABLE,
                                    connection->import_threads, *trace);
        CHECK(host_run(db, sql, &connection->digest) == SQLITE_OK);
        sqlite3_free(sql);
    }
    CHECK(sqlite3_close(db) == SQLITE_OK);
    return NULL;
}

int main(void)
{
    struct connection connections[CONNECTIONS];
    write_ever_new_names();
    CHECK(sqlite3_initialize() == SQLITE_OK);
    for (int i = 0; i < CONNECTIONS; i++) {
        connections[i] = (struct connection){.import_threads = 1 << i};
        CHECK(pthread_create(&connections[i].thread, NULL, read_traces, &connections[i]) == 0);
    }
    for (int i = 0; i < CONNECTIONS; i++)
        CHECK(pthread_join(connections[i].thread, NULL) == 0 &&
              connections[i].digest == connections[0].digest);
    CHECK(unlink(ever_new_names) == 0);
    printf("%016" PRIx64 "\n", connections[0].digest);
    return 0;
}
