#include "ext/session/statement.h"

#include "parsers/base/hash.h"

#include <errno.h>
#include <stdlib.h>

/* A statement has no SQL until it is prepared, and the newest comes first, so the last such is the one that
 * any triggers are part of. When SQLite prepares a statement again, it does so at another address, which is
 * then free for a new statement; the counts of those occasions tell the two apart. */
statement_tag statement_being_prepared(sqlite3 *db)
{
    const sqlite3_stmt *unfinished = NULL;
    uint64_t preparations = 0;
    for (sqlite3_stmt *statement = NULL; (statement = sqlite3_next_stmt(db, statement));) {
        int again = sqlite3_stmt_status(statement, SQLITE_STMTSTATUS_REPREPARE, 0);
        if (again)
            preparations = hash_mix(hash_mix(preparations, (uintptr_t)statement), (uint64_t)again);
        if (!sqlite3_sql(statement) && !sqlite3_stmt_busy(statement))
            unfinished = statement;
    }
    return hash_mix(preparations, (uintptr_t)unfinished);
}

struct statement_run *statement_run_join(struct session *session, statement_tag statement)
{
    struct statement_run *run = session->runs;
    while (run && (run->statement != statement || !run->started_cursors))
        run = run->next;
    if (!run) {
        if (!(run = malloc(sizeof *run)))
            return NULL;
        *run = (struct statement_run){session->runs, session_retain(session), statement};
        session->runs = run;
    }
    run->requests++;
    return run;
}

static void let_go(struct statement_run *run, size_t slot)
{
    sqlite3_free(run->held[slot].location);
    loaded_trace_release(run->held[slot].loaded);
    run->held[slot].location = NULL;
    run->held[slot].loaded = NULL;
}

static void let_all_go(struct statement_run *run)
{
    for (size_t slot = 0; slot < TRACES_PER_RUN; slot++)
        let_go(run, slot);
}

void statement_run_leave(struct statement_run *run)
{
    if (!run || --run->requests)
        return;
    struct statement_run **link = &run->session->runs;
    while (*link != run)
        link = &(*link)->next;
    *link = run->next;
    let_all_go(run);
    map_free(&run->versions);
    sqlite3_free(run->current.path);
    loaded_trace_release(run->current.loaded);
    cache_trim(&run->session->cache);
    session_release(run->session);
    free(run);
}

static bool is_version_seen_before(struct statement_run *run, const char *path, const struct stat *status,
                                   struct job *job)
{
    if (!S_ISREG(status->st_mode))
        return true;
    struct timespec modified = platform_modified_at(status);
    uint64_t hash = hash_mix(hash_mix(status->st_ino, (uint64_t)modified.tv_sec), (uint64_t)modified.tv_nsec);
    uint32_t version = (uint32_t)hash_mix(hash, (uint64_t)status->st_size) | 1;
    struct map_key key = {hash_span(span_of(path))};
    uint32_t before = map_get(&run->versions, key);
    if (!before)
        return map_put(&run->versions, key, version) || job_no_memory(job);
    return before == version || job_fail(job, "the file changed while the statement was running");
}

static struct loaded_trace *hold_trace(struct statement_run *run, const char *path, char **location,
                                       struct job *job)
{
    size_t slot = run->held_count++ % TRACES_PER_RUN;
    let_go(run, slot);
    struct loaded_trace *loaded = session_get_trace(run->session, path, job);
    if (job_lacks_descriptors(job)) {
        let_all_go(run);
        job->status = JOB_OK;
        loaded = session_get_trace(run->session, path, job);
    }
    if (!loaded || !is_version_seen_before(run, *location, &loaded->status, job)) {
        loaded_trace_release(loaded);
        return NULL;
    }
    run->held[slot].location = *location;
    *location = NULL;
    return run->held[slot].loaded = loaded;
}

struct loaded_trace *statement_run_trace(struct statement_run *run, const char *path, struct job *job)
{
    char *location = session_location(run->session, path);
    if (!location) {
        job_no_memory(job);
        return NULL;
    }
    struct loaded_trace *loaded = NULL;
    for (size_t i = 0; !loaded && i < TRACES_PER_RUN; i++) {
        if (run->held[i].loaded && strcmp(run->held[i].location, location) == 0)
            loaded = run->held[i].loaded;
    }
    loaded = loaded ? loaded : hold_trace(run, path, &location, job);
    sqlite3_free(location);
    return loaded ? loaded_trace_retain(loaded) : NULL;
}

bool statement_run_may_scan(struct statement_run *run, const struct loaded_trace *loaded)
{
    for (size_t i = 0; i < COUNT_OF(run->scanned); i++) {
        if (run->scanned[i] == loaded)
            return false;
    }
    run->scanned[run->scanned_count++ % COUNT_OF(run->scanned)] = loaded;
    return true;
}

/* If its file is gone, the trace that was read from it still serves. So does a copy of the kernel's `trace`.
 */
static struct loaded_trace *latest_current_trace(struct statement_run *run, struct job *job)
{
    struct session *session = run->session;
    if (session->outer || source_is_snapshot(session->current.loaded->file->source))
        return loaded_trace_retain(session->current.loaded);
    struct loaded_trace *loaded = statement_run_trace(run, session->current.location, job);
    bool is_gone = job->status == JOB_FAILED && (job->error == ENOENT || job->error == ENOTDIR);
    if (!is_gone)
        return loaded;
    job->status = JOB_OK;
    return cache_update_symbols(&session->cache, session->current.loaded, 1, job)
               ? loaded_trace_retain(session->current.loaded)
               : NULL;
}

bool statement_run_take_current(struct statement_run *run, struct job *job)
{
    struct session *session = run->session;
    if (run->current.path)
        return true;
    struct loaded_trace *loaded = latest_current_trace(run, job);
    if (!loaded)
        return false;
    loaded_trace_release(session->current.loaded);
    session->current.loaded = loaded;
    if (!(run->current.path = sqlite3_mprintf("%s", session->current.path)))
        return job_no_memory(job);
    run->current.clock = session->current.clock;
    run->current.loaded = loaded_trace_retain(loaded);
    return true;
}
