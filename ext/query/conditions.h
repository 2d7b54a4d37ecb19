/* A plan's constraints, given their values: a range of keys for each column. */
#ifndef FTRACE_EXT_CONDITIONS_H
#define FTRACE_EXT_CONDITIONS_H

#include "ext/query/plan.h"

/* Both ends are included. */
struct range {
    int64_t low, high;
};

static const struct range EVERYTHING = {NULL_KEY, INT64_MAX};

static inline bool range_holds(struct range range, int64_t key)
{
    return key >= range.low && key <= range.high;
}

static inline bool ranges_overlap(struct range a, struct range b)
{
    return a.low <= b.high && b.low <= a.high;
}

struct condition {
    uint16_t column;
    bool is_equality; /* by the plan, not by chance */
    struct range range;
};

/* Zeroed, there are none. */
struct conditions {
    struct condition each[MAX_CONSTRAINTS]; /* in the order of their columns */
    size_t count;
    bool matches_nothing;
    /* With IN, one column's key must also be among these, which ascend. */
    uint16_t list_column;
    VEC(int64_t) list;
};

/* Compares as SQLite would, affinity included. False if memory ran out. */
bool conditions_build(struct conditions *conditions, const struct view *view, const struct plan *plan,
                      sqlite3_value **values);

/* Whether the key of the list's column is in the list, if there is one. */
bool conditions_list_has(const struct conditions *conditions, int64_t key);

/* The whole range of keys if there is no condition on the column. */
struct range conditions_range(const struct conditions *conditions, int column);

#endif
