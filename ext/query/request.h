/* What a cursor asks of a table, and the functions by which the table's row source answers. */
#ifndef FTRACE_EXT_REQUEST_H
#define FTRACE_EXT_REQUEST_H

#include "ext/query/computed_text.h"
#include "ext/query/search.h"
#include "ext/session/statement.h"

#define ALL_ROWS SIZE_MAX

/* Whatever returns false has failed the request's job. */
struct row_source {
    /* Moves to the first row, each time that SQLite starts a search. A source that has its rows in memory
     * puts them in its contents and ends with request_search. One that streams sets `request->row` itself,
     * and must keep to the plan's constraints and order. */
    bool (*start)(struct request *request);
    bool (*advance)(struct request *request); /* request_advance, unless it streams */

    /* Optional. Lets go of the trace, before the cursor moves to another or closes, and leaves the state as
     * good as zeroed. It may be called when nothing has been started. */
    void (*leave)(struct request *request);
    size_t state_size;

    /* For columns that are `on_demand`: called before each reading of the column in the row at `position`,
     * and before each search by it with ALL_ROWS, so it must return at once if that is made. plan_uses_column
     * tells which others are worth making in the same pass. */
    bool (*make_column)(struct request *request, int column, size_t position);
};

struct current_row {
    bool exists;
    const void *data;
    int64_t id;    /* for rows in memory, the position plus one */
    int64_t rowid; /* if not 0, it stands for `id` in SQL: for a source whose rows differ between searches */
};

struct request {
    struct session *session;
    struct statement_run *run;
    struct job job;

    /* At `start` it has its table, trace and clock and nothing else; `trace` is set once that is imported. */
    struct contents contents;
    struct plan plan;
    /* These are valid only during `start`. */
    sqlite3_value *arguments[MAX_ARGUMENTS]; /* NULL where one was left out or is NULL */
    sqlite3_value **values;                  /* of the plan's constraints */
    struct buffer argument_bytes;            /* they differ if the arguments do */

    void *state; /* the source's own, zeroed at first */
    struct current_row row;

    /* The rest is not for sources. */
    const struct row_source *source;
    const char *plan_text; /* which `plan` was read from */
    char *path;            /* of the trace, as it was given */
    bool reads_current_trace;
    enum trace_clock clock;
    struct conditions conditions;
    struct list_account {
        size_t values;        /* of its long lists, when they were last read */
        int64_t saved;        /* those values for each search, less the rows that ignoring them has cost */
        uint64_t rows_before; /* that all searches had cost when the last began */
    } lists;
    struct search search;
    struct text_memory texts;
    uint64_t searches, rows_given; /* since the trace or the arguments last changed */
    struct map variants; /* numbers each trace, clock and set of arguments whose rowids were asked for */
    uint32_t variant;    /* 0 until then */
    int refusal_code;
    char *refusal;
};

/* In `start`: whether this is the first search since the trace, the clock or the arguments changed. */
static inline bool request_is_new(const struct request *request)
{
    return request->searches == 1;
}

/* Imports the trace unless that is done, and sets `contents.trace`. */
bool request_import(struct request *request);

/* Finds the contents' rows that the plan asks for, and moves to the first, or to the next. */
bool request_search(struct request *request);
bool request_advance(struct request *request);

/* False if the argument is absent or no whole number. Unlike the others, this does not fail the job. */
bool request_integer(const struct request *request, int argument, int64_t *integer);

/* Imports the trace that an argument names, and starts `contents` on it. Whether or not that succeeds, the
 * caller releases `contents->loaded`. */
bool request_open_trace(struct request *request, int argument, struct contents *contents);

/* Fails with "ftrace: TABLE: " and a message of any length, formatted by sqlite3_mprintf. Returns false. */
bool request_refuse(struct request *request, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Fails with an SQLite code and a whole message, which it takes over and which may be NULL. SQLITE_SCHEMA has
 * SQLite prepare the statement again. Returns false. */
bool request_fail(struct request *request, int code, char *message);

#endif
