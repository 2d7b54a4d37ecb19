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

/* What IN allows of one column. */
struct key_list {
    uint16_t column;
    struct key_array keys; /* they ascend, and there is at least one */
};

/* Zeroed, there are none. */
struct conditions {
    struct condition each[MAX_CONSTRAINTS]; /* in the order of their columns */
    size_t count;
    bool matches_nothing;
    struct key_list lists[MAX_LISTS]; /* of different columns, whose keys must also be in their ranges */
    size_t list_count;
    bool ignores_long_lists, ignores_text_lists; /* set by the caller */
    size_t long_list_values;                     /* how many values were read past the start of such lists */
};

/* Compares as SQLite would, affinity included. False if memory ran out. */
bool conditions_build(struct conditions *conditions, const struct contents *contents, const struct plan *plan,
                      sqlite3_value **values);

void conditions_free(struct conditions *conditions);

/* Whether the key is in the column's list, if it has one. */
bool conditions_list_has(const struct conditions *conditions, int column, int64_t key);

/* The whole range of keys if there is no condition on the column. */
struct range conditions_range(const struct conditions *conditions, int column);

#endif
