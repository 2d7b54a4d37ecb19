#include "ext/session/host_watch.h"

#include "parsers/base/hash.h"

#include <time.h>

enum { POLL_INTERVAL_MS = 50, PROGRESS_INTERVAL_MS = 1000 };

static int64_t milliseconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

/* Runs a statement to its first row, with as many of the two numbers as it takes. A second of 0 is NULL. */
static int step_once(struct host_watch *watch, const char *sql, uint64_t first, uint64_t second,
                     bool *prepared)
{
    sqlite3_stmt *statement;
    watch->calls_to_host++;
    int code = sql ? sqlite3_prepare_v2(watch->db, sql, -1, &statement, NULL) : SQLITE_NOMEM;
    if ((*prepared = code == SQLITE_OK)) {
        if (sqlite3_bind_parameter_count(statement))
            sqlite3_bind_int64(statement, 1, (sqlite3_int64)first);
        if (second)
            sqlite3_bind_int64(statement, 2, (sqlite3_int64)second);
        code = sqlite3_step(statement);
        sqlite3_finalize(statement);
    }
    watch->calls_to_host--;
    return code;
}

#define EIGHT_INSTRUCTIONS " + 0 + 0 + 0 + 0 + 0 + 0 + 0 + 0"

/* A progress handler is called once in so many instructions of one statement, and how many is not known. So
 * this runs over 1,000, and at every second poll twice as many, and so on up to 64 times. Additions are
 * cheaper than rows. Like any statement, it also fails after sqlite3_interrupt. */
static bool handler_stops(struct host_watch *watch)
{
    enum { ROWS = 25, MOST_DOUBLINGS = 6 };
    static const char count[] =
        "WITH RECURSIVE ftrace_poll(n) AS (SELECT ?1 UNION ALL SELECT n - 1" EIGHT_INSTRUCTIONS
            EIGHT_INSTRUCTIONS EIGHT_INSTRUCTIONS EIGHT_INSTRUCTIONS
        " FROM ftrace_poll WHERE n) SELECT min(n) FROM ftrace_poll";
    bool prepared;
    int doublings = __builtin_ctz(++watch->polls | 1U << MOST_DOUBLINGS);
    uint64_t rows = (uint64_t)ROWS << doublings;
    int code = step_once(watch, count, rows, 0, &prepared);
    if (!prepared && code != SQLITE_INTERRUPT) /* an authorizer may refuse it */
        code = step_once(watch, "SELECT 1", 0, 0, &prepared);
    return code == SQLITE_INTERRUPT;
}

static bool poll_stops(struct host_watch *watch)
{
#if SQLITE_VERSION_NUMBER >= 3041000
    if (sqlite3_libversion_number() >= 3041000 && sqlite3_is_interrupted(watch->db))
        return true;
#endif
    bool prepared;
    int code = step_once(watch, "SELECT 1 WHERE ftrace_poll()", 0, 0, &prepared);
    return code == SQLITE_INTERRUPT || (prepared && code != SQLITE_DONE && code != SQLITE_NOMEM) ||
           handler_stops(watch);
}

static char *call_of(const char *function)
{
    return sqlite3_mprintf("SELECT \"%w\"(?1, ?2)", function);
}

/* False if the host's function failed. */
static bool show_progress(struct host_watch *watch, uint64_t done, uint64_t total)
{
    enum { MEGABYTE = 1000000 };
    watch->progress_was_shown = true;
    if (watch->progress_function) {
        bool prepared;
        char *call = call_of(watch->progress_function);
        int code = step_once(watch, call, done, total, &prepared);
        sqlite3_free(call);
        return code == SQLITE_ROW || code == SQLITE_NOMEM;
    }
    if (total)
        sqlite3_log(SQLITE_NOTICE, "ftrace: imported %d%% of %llu MB",
                    (int)((double)done * 100 / (double)total),
                    (unsigned long long)((total + MEGABYTE / 2) / MEGABYTE));
    else
        sqlite3_log(SQLITE_NOTICE, "ftrace: imported %llu MB", (unsigned long long)(done / MEGABYTE));
    return true;
}

static uint64_t running_statements(sqlite3 *db)
{
    uint64_t hash = 0;
    for (sqlite3_stmt *statement = NULL; (statement = sqlite3_next_stmt(db, statement));) {
        if (sqlite3_stmt_busy(statement))
            hash = hash_mix(hash_mix(hash, (uintptr_t)statement),
                            (uint64_t)sqlite3_stmt_status(statement, SQLITE_STMTSTATUS_RUN, 0));
    }
    return hash;
}

/* The host's trace and authorizer hooks can see a poll, so a short job makes none, unless its statement has
 * been making one short job after another. */
bool host_wants_stop(void *opaque)
{
    struct host_watch *watch = opaque;
    int64_t now = milliseconds_now();
    if (!watch->job_began_ms)
        watch->job_began_ms = now;
    if (now - watch->last_poll_ms < POLL_INTERVAL_MS)
        return false;
    uint64_t running = running_statements(watch->db);
    bool is_long = running == watch->running_at_last_poll || now - watch->job_began_ms >= POLL_INTERVAL_MS;
    watch->last_poll_ms = now;
    watch->running_at_last_poll = running;
    if (watch->import && now >= watch->next_progress_ms) {
        const struct job *import = watch->import;
        watch->next_progress_ms = now + PROGRESS_INTERVAL_MS;
        if (!show_progress(watch, import->done, import->total < import->done ? 0 : import->total))
            return true;
    }
    return is_long && poll_stops(watch);
}

sqlite3_stmt *host_watch_listen(struct host_watch *watch)
{
    sqlite3_stmt *listener = NULL;
    if (sqlite3_prepare_v2(watch->db, "SELECT 'ftrace_poll'", -1, &listener, NULL) == SQLITE_OK)
        sqlite3_step(listener);
    return listener;
}

bool host_watch_heard_interrupt(sqlite3_stmt *listener)
{
    bool heard = listener && sqlite3_step(listener) == SQLITE_INTERRUPT;
    sqlite3_finalize(listener);
    return heard;
}

void host_watch_import_begins(struct host_watch *watch, struct job *job)
{
    job->done = job->total = 0;
    watch->import = watch->logs_progress || watch->progress_function ? job : NULL;
    watch->next_progress_ms = milliseconds_now() + PROGRESS_INTERVAL_MS;
    watch->progress_was_shown = false;
}

void host_watch_import_ends(struct host_watch *watch, bool succeeded)
{
    const struct job *import = watch->import;
    watch->import = NULL;
    if (import && succeeded && watch->progress_was_shown) {
        uint64_t size = import->total > import->done ? import->total : import->done;
        show_progress(watch, size, size);
    }
}

int host_watch_check_function(struct host_watch *watch, const char *name, char **message)
{
    sqlite3_stmt *statement = NULL;
    char *call = call_of(name);
    int code = call ? sqlite3_prepare_v2(watch->db, call, -1, &statement, NULL) : SQLITE_NOMEM;
    if (code != SQLITE_OK && code != SQLITE_NOMEM &&
        !(*message = sqlite3_mprintf("ftrace_progress: %s", sqlite3_errmsg(watch->db))))
        code = SQLITE_NOMEM;
    sqlite3_finalize(statement);
    sqlite3_free(call);
    return code;
}
