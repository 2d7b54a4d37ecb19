/* One run of a statement keeps the version of each trace that it started with, and looks at the file only
 * once.
 *
 * SQLite does not tell a cursor which statement it belongs to, so each plan carries a tag of its statement.
 */
#ifndef FTRACE_EXT_STATEMENT_H
#define FTRACE_EXT_STATEMENT_H

#include "ext/session/session.h"
#include "parsers/base/map.h"

/* A statement that goes through many traces holds only the latest. */
enum { TRACES_PER_RUN = 4 };

typedef uint64_t statement_tag;

/* For xBestIndex: the same throughout one statement, and not that of any other that exists. */
statement_tag statement_being_prepared(sqlite3 *db);

struct statement_run {
    struct statement_run *next;
    struct session *session;
    statement_tag statement;
    unsigned requests;
    unsigned started_cursors; /* without any, it may be over, so nothing else joins it */
    struct {
        char *location; /* so that the current trace and a relative path to its file are one */
        struct loaded_trace *loaded;
    } held[TRACES_PER_RUN];
    size_t held_count;
    struct map versions; /* of each file that it has read, in case it comes back to one that it let go */
    struct {
        char *path; /* NULL until a cursor asks for the current trace */
        enum trace_clock clock;
        struct loaded_trace *loaded;
    } current;
    bool has_sound_joins; /* see query/right_join.h */
    /* The latest traces whose events it has read through once, with a filter. */
    const struct loaded_trace *scanned[TRACES_PER_RUN + 1];
    size_t scanned_count;
};

/* Called as a request is made and destroyed. NULL if memory ran out. */
struct statement_run *statement_run_join(struct session *session, statement_tag statement);
void statement_run_leave(struct statement_run *run);

/* The caller owns one reference. */
struct loaded_trace *statement_run_trace(struct statement_run *run, const char *path, struct job *job);

/* True the first time that it is asked about a trace. A statement that comes back should build what lasts. */
bool statement_run_may_scan(struct statement_run *run, const struct loaded_trace *loaded);

/* Fills in `run->current`, unless that is done. The session must have a current trace. */
bool statement_run_take_current(struct statement_run *run, struct job *job);

#endif
