/* The least and greatest key of every 16 rows, of every 256, and so on. A search for a range of keys skips
 * whatever lies outside it in logarithmic time, though the rows are not sorted by that key.
 *
 * Over end_ts, on rows sorted by ts, this is an interval tree: a slice that spans the whole trace costs each
 * search one more row, not a longer scan. */
#ifndef FTRACE_EXT_ZONES_H
#define FTRACE_EXT_ZONES_H

#include "ext/query/conditions.h"

enum { ZONE_BITS = 4, ZONE_LEVELS = 8 };

struct zones {
    struct zones *next;
    int column;
    size_t bytes;
    struct range *levels[ZONE_LEVELS];
    struct range nodes[];
};

/* Over `count` rows: those at `positions`, or the contents' own if that is NULL. Free it with free(). NULL on
 * failure. */
struct zones *zones_build(const struct column *column, const struct contents *contents,
                          const uint32_t *positions, size_t count, struct job *job);

/* How many rows, from `at` on in the given direction, cannot have a key in `range`. It may count past the
 * end. */
static inline size_t zones_skip(const struct zones *zones, size_t at, struct range range, bool backward)
{
    unsigned level = 0;
    while (level < ZONE_LEVELS &&
           !ranges_overlap(zones->levels[level][(uint64_t)at >> ZONE_BITS * (level + 1)], range))
        level++;
    if (!level)
        return 0;
    uint64_t size = UINT64_C(1) << ZONE_BITS * level, before = at & (size - 1);
    uint64_t skip = backward ? before + 1 : size - before;
    return skip < UINT32_MAX ? (size_t)skip : UINT32_MAX;
}

#endif
