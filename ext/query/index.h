/* A table's rows sorted by some columns, built on first use. Rows with equal keys form a group, and within it
 * keep the table's order. */
#ifndef FTRACE_EXT_INDEX_H
#define FTRACE_EXT_INDEX_H

#include "ext/query/zones.h"

enum { MAX_LOOKUP_KEYS = 4, MAX_INDEX_KEYS = MAX_LOOKUP_KEYS + MAX_SORT_KEYS };

struct index_keys {
    struct sort_key keys[MAX_INDEX_KEYS];
    size_t count;
};

struct positions {
    uint32_t *items;
    size_t count, capacity;
};

struct index {
    struct derived derived;
    const struct table *table; /* only to tell it from the indexes of other imported rows */
    struct index_keys keys;
    struct positions rows;         /* empty if there are no keys, for the table's own order */
    struct positions group_starts; /* and then the end of the last */
    struct zones *zones;           /* of some columns, each built on first use */
};

/* The trace's index on these keys, with one more user. NULL on failure. */
struct index *index_acquire(const struct view *view, const struct index_keys *keys, struct job *job);

/* An index of only the rows at `rows`, which it takes over even on failure. NULL on failure. */
struct index *index_of_rows(const struct view *view, const struct index_keys *keys, struct positions rows,
                            struct job *job);
void index_destroy(struct derived *index);

static inline bool index_has_keys(const struct index *index, const struct index_keys *keys)
{
    bool same = index->keys.count == keys->count;
    for (size_t i = 0; same && i < keys->count; i++)
        same = index->keys.keys[i].column == keys->keys[i].column &&
               index->keys.keys[i].descending == keys->keys[i].descending;
    return same;
}

static inline size_t index_row(const struct index *index, size_t at)
{
    return index->rows.items ? index->rows.items[at] : at;
}

/* The groups [*first, *end) whose first `count` keys have these values. */
void index_find(const struct index *index, const struct view *view, const int64_t *values, size_t count,
                size_t *first, size_t *end);

/* NULL on failure. */
const struct zones *index_zones(struct index *index, const struct view *view, int column, struct job *job);

#endif
