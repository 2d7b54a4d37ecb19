/* An event's table never displaces or removes a module of the host's, whichever came first. */
#include "tests/unit/check.h"
#include "tests/unit/host.h"

#define OPEN "SELECT ftrace_open('fixtures/families/sched.txt');"

static void note_dropped(void *dropped)
{
    *(bool *)dropped = true;
}

static void check_survives(const char *earlier_sql)
{
    static const sqlite3_module module;
    sqlite3 *db;
    uint64_t digest = 0;
    bool dropped = false;
    CHECK(host_open(&db) == SQLITE_OK && host_run(db, earlier_sql, &digest) == SQLITE_OK);
    CHECK(sqlite3_create_module_v2(db, "SCHED_switch", &module, &dropped, note_dropped) == SQLITE_OK);
    CHECK(host_run(db, OPEN "SELECT pid FROM sched_waking;" OPEN "SELECT ftrace_close();", &digest) ==
          SQLITE_OK);
    CHECK(!dropped);
    CHECK(sqlite3_close(db) == SQLITE_OK && dropped);
}

int main(void)
{
    check_survives("SELECT 1;");
    check_survives(OPEN);
    check_survives(OPEN "SELECT next_pid FROM sched_switch;");
    return 0;
}
