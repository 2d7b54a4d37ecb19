/* Finding places in an index. A join moves through time, so each of its searches ends close to where the last
 * one with the same keys did. */
#ifndef FTRACE_EXT_BOOKMARKS_H
#define FTRACE_EXT_BOOKMARKS_H

#include "ext/query/walk.h"
#include "parsers/base/bisect.h"

enum { BOOKMARK_COUNT = 128 };

struct bookmark {
    bool is_set;
    uint8_t value_count;
    uint32_t place;
    struct stretch stretch;
    int64_t values[MAX_LOOKUP_KEYS];
};

/* The rows of the walk's index whose first keys have these values. `all` are of that index, or zeroed. */
static inline struct bookmark *bookmark_of(struct bookmark all[BOOKMARK_COUNT], const struct index_walk *walk,
                                           const int64_t *values, size_t count)
{
    uint64_t hash = 0;
    for (size_t k = 0; k < count; k++)
        hash = hash * 31 + (uint64_t)values[k];
    struct bookmark *bookmark = &all[hash % BOOKMARK_COUNT];
    bool same = bookmark->is_set && bookmark->value_count == count;
    for (size_t k = 0; same && k < count; k++)
        same = bookmark->values[k] == values[k];
    if (!same) {
        size_t first, end;
        index_find(walk->index, walk->contents, values, count, &first, &end);
        struct stretch stretch = {walk->index->group_starts.items[first],
                                  walk->index->group_starts.items[end]};
        *bookmark = (struct bookmark){true, (uint8_t)count, stretch.low, stretch};
        memcpy(bookmark->values, values, count * sizeof *values);
    }
    return bookmark;
}

/* Keys as a stretch has them, which ascend. */
struct ascending {
    const struct index_walk *walk;
    const struct column *column;
    int64_t flip; /* all ones for a descending column */
};

static inline bool is_above(const struct ascending *keys, size_t place, int64_t key)
{
    return (column_key(keys->column, keys->walk->contents, index_row(keys->walk->index, place)) ^
            keys->flip) > key;
}

/* The first place in the stretch whose key is above `key`. It looks near `guess` first, in steps that double.
 */
static inline uint32_t first_above(const struct ascending *keys, struct stretch stretch, int64_t key,
                                   size_t guess)
{
    size_t low = stretch.low, high = stretch.high;
    if (keys->column->type == COLUMN_ID && !keys->walk->index->rows.items)
        return (uint32_t)(key < (int64_t)low ? low : key > (int64_t)high ? high : (size_t)key);
    size_t probe = guess < low ? low : guess >= high ? high - 1 : guess;
    for (size_t step = 1; low < high; step *= 2) {
        bool above = is_above(keys, probe, key);
        if (above)
            high = probe;
        else
            low = probe + 1;
        if (step > (high - low) / 2)
            break;
        probe = above ? high - step : low + step - 1;
    }
    return (uint32_t)BISECT(i, low, high, !is_above(keys, i, key));
}

#endif
