/* Several connections on several threads, each importing with another number of threads, read the same.
 * Prints a digest of every table, so that builds with and without vector instructions can be compared. */
#include "tests/unit/check.h"
#include "tests/unit/host.h"

#include <inttypes.h>
#include <pthread.h>

enum { CONNECTIONS = 4 };

#define EVERY_TABLE                                                                                          \
    "SELECT * FROM cpu_slices; SELECT * FROM thread_slices; SELECT * FROM irq_slices;"                       \
    "SELECT * FROM async_slices; SELECT * FROM thread_states; SELECT * FROM counters; SELECT * FROM fences;" \
    "SELECT * FROM threads; SELECT * FROM import_errors; SELECT * FROM events ORDER BY name;"

struct connection {
    pthread_t thread;
    int import_threads;
    uint64_t digest;
};

static void *read_traces(void *argument)
{
    static const char *const traces[] = {"tgid.txt", "report-raw.txt.zst", "trace.dat", NULL};
    struct connection *connection = argument;
    sqlite3 *db;
    CHECK(host_open(&db) == SQLITE_OK);
    for (const char *const *trace = traces; *trace; trace++) {
        char *sql = sqlite3_mprintf(
            "SELECT ftrace_threads(%d) > 0, ftrace_open('fixtures/linux-6.12/%s');" EVERY_TABLE,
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
    CHECK(sqlite3_initialize() == SQLITE_OK);
    for (int i = 0; i < CONNECTIONS; i++) {
        connections[i] = (struct connection){.import_threads = 1 << i};
        CHECK(pthread_create(&connections[i].thread, NULL, read_traces, &connections[i]) == 0);
    }
    for (int i = 0; i < CONNECTIONS; i++)
        CHECK(pthread_join(connections[i].thread, NULL) == 0 &&
              connections[i].digest == connections[0].digest);
    printf("%016" PRIx64 "\n", connections[0].digest);
    return 0;
}
