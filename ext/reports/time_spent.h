/* How threads spent periods of their time.
 *
 * One pass over the states and slices keeps running sums for each thread, and a period's time is the
 * difference between the sums at its two edges. So it costs the same however long or deeply nested it is. */
#ifndef FTRACE_EXT_REPORTS_TIME_SPENT_H
#define FTRACE_EXT_REPORTS_TIME_SPENT_H

#include "ext/reports/sweep.h"

enum activity {
    /* A thread is in one of these at a time. */
    SPENT_RUNNING,
    SPENT_RUNNABLE,
    SPENT_SLEEPING, /* any sleep but the uninterruptible */
    SPENT_UNINTERRUPTIBLE,
    /* Inside a slice of such a category, in whichever state. */
    SPENT_RECLAIMING,
    SPENT_ON_FENCES,
    SPENT_SHRINKING,
    ACTIVITY_COUNT,
};

struct time_spent {
    int64_t in[ACTIVITY_COUNT];
    bool touches_known_state; /* a state other than Unknown holds in the period, or at one of its edges */
    bool overlaps_state;      /* any state begins before the period ends, and ends after it begins */
};

/* The first members of a row that can be measured. */
struct period {
    struct interval time;
    row_id utid;
};

/* Rows that begin like a struct period, in time order. */
struct periods {
    const void *rows;
    size_t count, row_size;
};

#define PERIODS_OF(vec) ((struct periods){(vec).items, (vec).count, sizeof *(vec).items})

/* Fills in a struct time_spent for each period: `first`, and the others `stride` bytes apart. */
bool measure_periods(const struct trace *trace, struct periods periods, struct time_spent *first,
                     size_t stride, struct job *job);

/* The activity that each kind of slice stands for. */
struct activities {
    uint8_t of_kind[UINT8_MAX + 1];
};

struct activities classify_kinds(const struct trace *trace);

/* Reads only the rows near the slice, and adds to `*cost` how many rows of measure_periods take as long. */
bool measure_slice(const struct trace *trace, const struct activities *activities, size_t position,
                   struct time_spent *spent, size_t *cost, struct job *job);

/* The time in known states. */
static inline int64_t time_known(const struct time_spent *spent)
{
    return spent->in[SPENT_RUNNING] + spent->in[SPENT_RUNNABLE] + spent->in[SPENT_SLEEPING] +
           spent->in[SPENT_UNINTERRUPTIBLE];
}

#endif
