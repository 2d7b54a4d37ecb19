/* A report is a table that is written in SQL: a header of comments, then one SELECT. docs/writing-reports.md
 * has the rules. The files of sql/ and the texts that are given to ftrace_define take the same path. */
#ifndef FTRACE_EXT_REPORT_H
#define FTRACE_EXT_REPORT_H

#include "ext/query/request.h"
#include "ext/query/result.h"

enum { MAX_REPORT_COLUMNS = 500 };

struct report {
    struct table table; /* a column that the SELECT gives has its place there as its slot */
    const char *text;
    const char *select;    /* the part of `text` after the header */
    const char *finding;   /* the kind that it adds to `findings`, or NULL */
    const char *stand_ins; /* an event's name and its fields as "name a b", with a ";" after each */
    int owner_slot;        /* of the utid or upid from which the thread or process columns come */
    bool runs_anyway;      /* even if the trace lacks what it needs */
    bool is_internal;      /* only other reports can use it */
    bool is_users;
    struct report *next; /* among those of a connection */
};

/* Reads the header. All that the report points to is in the arena. On failure returns an SQLite code, and a
 * message for sqlite3_free. */
int report_parse(const char *name, const char *text, struct arena *arena, struct report **report,
                 char **message);

/* "line N: " and the cause, for the line of `text` that holds `at`. It frees the cause. Both are for
 * sqlite3_free, and NULL if memory ran out. */
char *at_line(const char *text, const char *at, char *cause);

/* Gives the session the reports of sql/. On failure returns an SQLite code, and a message for sqlite3_free.
 */
int reports_add_built_in(struct session *session, char **message);

/* Checks as much of the SELECT as can be checked without a trace. On failure returns an SQLite code, and a
 * message for sqlite3_free. */
int report_check(struct session *session, const struct report *report, char **message);

/* The list_rows of every report. */
bool report_run(struct request *request, struct result *result);

#endif
