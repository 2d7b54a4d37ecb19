/* A process's first load keeps SQLite's function table for all connections, and may happen on several at
 * once. */
#include "tests/unit/check.h"

#define SQLITE_CORE
#include "ext/packaging/ftrace.h"

#include <pthread.h>
#include <sched.h>
#include <sqlite3ext.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PROCESSES = 50, CONNECTIONS = 2, SPINS_BEFORE_YIELD = 100000 };

static atomic_int arrived;

/* The threads spin, since those woken from a barrier are too far apart to meet in the entry point. */
static int load_in_step(sqlite3 *db, char **message, const sqlite3_api_routines *api)
{
    arrived++;
    for (unsigned spins = 1; arrived < CONNECTIONS; spins++) {
        if (spins % SPINS_BEFORE_YIELD == 0)
            sched_yield();
    }
    return sqlite3_ftrace_init(db, message, api);
}

static void *open_and_use(void *unused)
{
    sqlite3 *db;
    CHECK(sqlite3_open(":memory:", &db) == SQLITE_OK);
    CHECK(sqlite3_exec(db, "SELECT ftrace_version()", NULL, NULL, NULL) == SQLITE_OK);
    CHECK(sqlite3_close(db) == SQLITE_OK);
    return unused;
}

static void test_loads_at_once(void)
{
    pthread_t threads[CONNECTIONS];
    CHECK(sqlite3_auto_extension((void (*)(void))load_in_step) == SQLITE_OK);
    for (int i = 0; i < CONNECTIONS; i++)
        CHECK(pthread_create(&threads[i], NULL, open_and_use, NULL) == 0);
    for (int i = 0; i < CONNECTIONS; i++)
        CHECK(pthread_join(threads[i], NULL) == 0);
}

/* A second copy of SQLite is known by its table's address. */
static int load_with_two_tables(sqlite3 *db, char **message, const sqlite3_api_routines *api)
{
    const sqlite3_api_routines other = *api;
    CHECK(sqlite3_ftrace_init(db, message, api) == SQLITE_OK);
    return sqlite3_ftrace_init(db, message, &other);
}

static void test_another_sqlite_is_refused(void)
{
    sqlite3 *db;
    CHECK(sqlite3_auto_extension((void (*)(void))load_with_two_tables) == SQLITE_OK);
    CHECK(sqlite3_open(":memory:", &db) == SQLITE_ERROR);
    CHECK(strstr(sqlite3_errmsg(db), "another copy of SQLite"));
    CHECK(sqlite3_close(db) == SQLITE_OK);
}

static void in_a_new_process(void (*test)(void))
{
    pid_t child = fork();
    CHECK(child >= 0);
    if (!child) {
        test();
        _exit(0);
    }
    int status;
    CHECK(waitpid(child, &status, 0) == child && status == 0);
}

int main(void)
{
    CHECK(sqlite3_initialize() == SQLITE_OK);
    for (int i = 0; i < PROCESSES; i++)
        in_a_new_process(test_loads_at_once);
    in_a_new_process(test_another_sqlite_is_refused);
    return 0;
}
