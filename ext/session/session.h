/* What the extension keeps for one connection. */
#ifndef FTRACE_EXT_SESSION_H
#define FTRACE_EXT_SESSION_H

#include "ext/session/cache.h"
#include "ext/session/host_watch.h"

struct catalog;
struct registration;
struct report;
struct table;

/* A trace, and how a statement asked for it. */
struct named_trace {
    const char *path;
    enum trace_clock clock;
    struct loaded_trace *loaded;
};

struct session {
    unsigned references; /* from modules, functions, tables and cursors, which SQLite frees in any order */
    sqlite3 *db;
    const struct catalog *catalog;
    struct cache cache;
    struct statement_run *runs;
    unsigned threads;    /* 0: one for each core */
    char *root;          /* the directory that it is confined to, or NULL */
    char *root_as_given; /* which may lead through links outside it */

    struct {
        char *path;     /* as it was given; NULL if there is no current trace */
        char *location; /* the same, whatever the working directory becomes */
        enum trace_clock clock;
        struct loaded_trace *loaded; /* held, so that the cache keeps it */
    } current;
    struct strings event_tables;         /* the names of its events that have been made tables */
    struct registration **event_modules; /* for each of those, NULL once the host has replaced it */
    bool used_event_table;               /* so a prepared statement may have the columns of one of those */

    struct report *reports;
    struct arena report_memory;
    unsigned edition;            /* when it changes, the results that are kept are out of date */
    const struct table *running; /* the report that is being worked out */

    /* Set on a report's own connection, whose current trace stays as it is, whatever becomes of its file. */
    struct session *outer;
    struct job *outer_job;

    sqlite3_vtab_cursor *just_opened; /* if opening it is the last thing that any cursor did */
    struct host_watch watch;
};

/* Reads FTRACE_ROOT and FTRACE_THREADS. On failure returns an SQLite code, and a message for sqlite3_free. */
int session_create(sqlite3 *db, const struct catalog *catalog, struct session **session, char **message);

/* For a connection that does part of a job of `outer`, and is closed before that ends. It has the same tables
 * and reports, and the same confinement. `trace` may be NULL. NULL if memory ran out. */
struct session *session_create_within(struct session *outer, sqlite3 *db, const struct named_trace *trace,
                                      struct job *job);

struct session *session_retain(struct session *session);
void session_release(void *session);

/* Readies a job that the host can stop. Use it only while a statement is running. */
static inline void session_start_job(struct session *session, struct job *job)
{
    host_watch_start(&session->watch, job);
    if (session->outer)
        job->host = session->outer_job->host;
}

/* A path that means the same whatever the working directory becomes, without any "./" at its start. It is for
 * sqlite3_free, or NULL if memory ran out. */
char *session_location(const struct session *session, const char *path);

/* As cache_get, within the session's directory. */
struct loaded_trace *session_get_trace(struct session *session, const char *path, struct job *job);

/* Sets `*message` to `text`, which is from sqlite3_mprintf, and returns the code to go with it. */
int fail_with(char **message, char *text);

/* The SQLite code for a job that failed on `path`, which may be NULL. May set `*message`, for sqlite3_free.
 */
int job_result(const struct job *job, const char *path, char **message);

/* Imports the trace unless that is done, and checks that it has this clock. */
bool session_import(struct session *session, struct loaded_trace *loaded, enum trace_clock clock,
                    struct job *job);

void session_forget_current(struct session *session);

/* The same, and it empties the cache. */
void session_close_traces(struct session *session);

/* From now on only files beneath `directory` can be read. It must lie within any earlier such directory.
 * The caller closes the traces that are open. */
bool session_confine(struct session *session, const char *directory, struct job *job);

extern const char *const clock_names[TRACE_CLOCK_COUNT];

/* On failure returns an SQLite code, and a message for sqlite3_free. */
int clock_from_name(const char *name, enum trace_clock *clock, char **message);

/* The text of a path argument. On failure returns an SQLite code, and a message for sqlite3_free. */
int path_from_value(sqlite3_value *value, const char **path, char **message);

#endif
