/* A table's rows sorted by some columns, built on first use. Rows with equal keys form a group, and within it
 * keep the table's order. */
#ifndef FTRACE_EXT_INDEX_H
#define FTRACE_EXT_INDEX_H

#include "ext/query/grouping.h"
#include "ext/query/zones.h"

struct index {
    struct derived derived;
    struct index_keys keys;
    struct positions rows;         /* empty if there are no keys, for the table's own order */
    struct positions group_starts; /* and then the end of the last */

    /* What takes another pass over the rows is worked out only for an index that is searched again. */
    bool was_searched;
    struct zones *zones;
    enum { ENDS_UNKNOWN, ENDS_ASCEND, ENDS_MIXED } ends;
};

/* Both give one for derived_release, or NULL on failure. */

/* The index of all the rows, which is kept with the trace unless they are the cursor's own. */
struct index *index_acquire(const struct contents *contents, const struct index_keys *keys, struct job *job);

/* An index of the rows at `rows`, which ascend, or of all if that is NULL. */
struct index *index_of_rows(const struct contents *contents, const struct index_keys *keys,
                            const struct positions *rows, struct job *job);

/* Of an index of the same table. */
static inline bool index_is_of(const struct index *index, const struct contents *contents,
                               const struct index_keys *keys)
{
    bool same = index->derived.made_from == contents->owner && index->keys.count == keys->count &&
                index->keys.ties_reversed == keys->ties_reversed;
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
void index_find(const struct index *index, const struct contents *contents, const int64_t *values,
                size_t count, size_t *first, size_t *end);

/* NULL on failure. */
const struct zones *index_zones(struct index *index, const struct contents *contents, int column,
                                struct job *job);

/* Sets `ends`: whether end_ts ascends within each group, as it does where the rows of one do not overlap. */
bool index_examine_ends(struct index *index, const struct contents *contents, int end_column,
                        struct job *job);

#endif
