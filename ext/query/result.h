/* Rows that were worked out rather than imported: a report's, or a table function's. */
#ifndef FTRACE_EXT_RESULT_H
#define FTRACE_EXT_RESULT_H

#include "ext/query/table.h"

/* Each cell is a key, row after row. A zeroed result is empty. Running out of memory sets `failed`. */
struct result {
    VEC(int64_t) cells;
    struct strings strings;
    bool failed, in_time_order;
    bool has_clock_applied; /* its times are not to be shifted again */
};

void result_add(struct result *result, int64_t key);
void result_add_real(struct result *result, double real);

/* NULL if `text.at` is. */
void result_add_text(struct result *result, struct span text);

/* For a row source, once all rows are added. */
bool result_finish(struct result *result, const struct table *table, struct job *job);

/* Makes the contents' rows those of the result. */
void result_show(const struct result *result, struct contents *contents);

/* Empties it for other rows. */
void result_clear(struct result *result);
void result_free(struct result *result);

bool result_give_real(const struct cell *cell);

/* The columns of a result, by their place in a row. */
/* clang-format off */
#define RESULT_INTEGER(at, name, description, spread) {name, description, COLUMN_INTEGER, NULL, spread, .slot = (at)}
#define RESULT_TIME(at, name, description, spread) {name, description, COLUMN_TIME, NULL, spread, .slot = (at)}
#define RESULT_TEXT(at, name, description, spread) {name, description, COLUMN_OWN_STRING, NULL, spread, .slot = (at)}
/* clang-format on */

#endif
