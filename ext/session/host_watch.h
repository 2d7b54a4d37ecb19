/* How long work hears from the host that it should stop, and tells it how far an import has come. Both go
 * through small statements on the host's connection, since its hooks are out of our reach. */
#ifndef FTRACE_EXT_HOST_WATCH_H
#define FTRACE_EXT_HOST_WATCH_H

#include "ext/sqlite.h"
#include "parsers/base/job.h"

struct host_watch {
    sqlite3 *db;
    int64_t job_began_ms; /* 0 until the latest job first asks whether to go on */
    int64_t last_poll_ms;
    uint64_t running_at_last_poll; /* a hash of the statements */
    unsigned polls;
    unsigned calls_to_host; /* that have not yet returned */

    bool logs_progress;
    char *progress_function;  /* its name, or NULL */
    const struct job *import; /* while one runs whose progress is wanted */
    int64_t next_progress_ms;
    bool progress_was_shown;
};

bool host_wants_stop(void *watch);

static inline void host_watch_start(struct host_watch *watch, struct job *job)
{
    watch->job_began_ms = 0;
    job->interrupted = host_wants_stop;
    job->host = watch;
    job->status = JOB_OK;
}

/* Long work may hold a file's locks while it calls the host, so the host's function must not come back for
 * a trace. Fails the job if this is such a call. */
static inline bool host_watch_allows_traces(const struct host_watch *watch, struct job *job)
{
    return !watch->calls_to_host ||
           job_fail(
               job,
               "a function that is called to stop long work, or to show its progress, cannot use a trace");
}

/* SQLite forgets an interrupt whenever a statement starts while no other runs. So work that is done while one
 * is prepared keeps a statement running, from the first of these to the second. It may be NULL. */
sqlite3_stmt *host_watch_listen(struct host_watch *watch);
bool host_watch_heard_interrupt(sqlite3_stmt *listener);

void host_watch_import_begins(struct host_watch *watch, struct job *job);
void host_watch_import_ends(struct host_watch *watch, bool succeeded);

/* Whether progress could be told to that function. On failure returns an SQLite code, and a message for
 * sqlite3_free. */
int host_watch_check_function(struct host_watch *watch, const char *name, char **message);

#endif
