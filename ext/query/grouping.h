/* Sorts rows by some columns, and finds the groups whose keys are equal. */
#ifndef FTRACE_EXT_GROUPING_H
#define FTRACE_EXT_GROUPING_H

#include "ext/query/plan.h"

enum { MAX_LOOKUP_KEYS = 4, MAX_INDEX_KEYS = MAX_LOOKUP_KEYS + MAX_SORT_KEYS };

struct index_keys {
    struct sort_key keys[MAX_INDEX_KEYS];
    size_t count;
    bool ties_reversed; /* each group has its last row first */
};

struct positions {
    uint32_t *items;
    size_t count, capacity;
};

/* Sorts the rows at `chosen`, or all if that is NULL, by one key or more. `starts` gets the place where each
 * group starts, and then the end of the last. The caller frees both results, even on failure. */
bool group_rows(const struct contents *contents, const struct index_keys *keys,
                const struct positions *chosen, struct positions *rows, struct positions *starts,
                struct job *job);

#endif
