/* Rows that follow one another in time without overlap, such as one thread's states, to be found by time. */
#ifndef FTRACE_EXT_PRIMITIVES_LANE_H
#define FTRACE_EXT_PRIMITIVES_LANE_H

#include "parsers/base/bisect.h"
#include "parsers/model/rows.h"

/* A zeroed lane is empty. Each row begins with its interval, and belongs to someone else. */
struct lane {
    VEC(const struct interval *) rows;
    size_t last_found;
};

/* NULL past either end, so the place before 0 may be asked for. */
static inline const void *lane_row(const struct lane *lane, size_t place)
{
    return place < lane->rows.count ? lane->rows.items[place] : NULL;
}

/* The place of the first row that ends after `ts`. Most searches are near the last, so it widens from there.
 */
static inline size_t lane_seek(struct lane *lane, int64_t ts)
{
    const struct interval *const *rows = lane->rows.items;
    size_t low = lane->last_found, high = low, count = lane->rows.count;
    for (size_t step = 1; low && rows[low - 1]->end > ts; step *= 2)
        low -= step < low ? step : low;
    for (size_t step = 1; high < count && rows[high]->end <= ts; step *= 2)
        high += step < count - high ? step : count - high;
    return lane->last_found = BISECT(i, low, high, rows[i]->end <= ts);
}

static inline void end_by(int64_t *end, int64_t ts)
{
    if (ts < *end)
        *end = ts;
}

/* The row that holds `ts`, or NULL. It brings `*end` forward to when that answer changes. */
static inline const void *lane_at(struct lane *lane, int64_t ts, int64_t *end)
{
    const struct interval *row = lane->rows.count ? lane_row(lane, lane_seek(lane, ts)) : NULL;
    if (row)
        end_by(end, row->ts > ts ? row->ts : row->end);
    return row && row->ts <= ts ? row : NULL;
}

/* Whether a row that begins at `ts` can come next. One that lies inside the last cannot. */
static inline bool lane_is_free(const struct lane *lane, int64_t ts)
{
    return !lane->rows.count || lane->rows.items[lane->rows.count - 1]->end <= ts;
}

#endif
