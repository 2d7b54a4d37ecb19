/* Goes through some stretches of an index, and stops at the rows that pass some checks. Several
 * stretches are merged as it goes, so that the first rows cost little. */
#ifndef FTRACE_EXT_WALK_H
#define FTRACE_EXT_WALK_H

#include "ext/query/index.h"

/* Places in an index; `high` is not included. */
struct stretch {
    uint32_t low, high;
};

/* Both ends of an interval. */
enum { MAX_ZONED_CHECKS = 2 };

struct index_walk {
    const struct contents *contents;
    struct job *job;
    const struct index *index;
    size_t
        first_sort_key; /* the index's keys before this one picked the stretches, and the rest merge them */
    bool backward;      /* only without sort keys */
    VEC(struct stretch) stretches; /* a heap, once the walk has begun */

    struct condition checks[MAX_CONSTRAINTS + 1]; /* a bound on end_ts implies one on ts */
    size_t check_count;
    const struct zones *zones[MAX_ZONED_CHECKS]; /* of the first checks */
    size_t zoned_count;
    const struct conditions *listed; /* if set, its lists are further checks */
    uint64_t rejected;               /* rows, in all walks so far */

    bool has_row;
    size_t position; /* of the current row */
};

/* They move to the first row and to the next. If the job is stopped, there is none. */
void walk_begin(struct index_walk *walk);
void walk_advance(struct index_walk *walk);

#endif
