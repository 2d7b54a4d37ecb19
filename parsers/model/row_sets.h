/* Rows that one family makes and one table shows, which the rest of the model need not know. */
#ifndef FTRACE_MODEL_ROW_SETS_H
#define FTRACE_MODEL_ROW_SETS_H

#include "parsers/model/rows.h"

/* A constant whose address names a set. */
struct row_type {
    size_t row_size;
};

struct row_set {
    const struct row_type *type;
    void *items; /* they move when a row is added */
    size_t count, capacity;
};

struct row_sets {
    VEC(struct row_set) all;
};

/* Adds a zeroed row, whose row_id is then the set's count. NULL if memory ran out. */
void *row_set_add(struct trace *trace, const struct row_type *type);

/* The rows so far; there may be none. */
struct row_set row_set_of(const struct trace *trace, const struct row_type *type);

size_t row_sets_bytes(const struct row_sets *sets);
void row_sets_free(struct row_sets *sets);

#endif
