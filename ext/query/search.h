/* Finds the rows that meet some conditions, in a plan's order, at a cost in proportion to their number.
 *
 * Equalities pick a group of an index. In it, ranges of id and ts are found by bisection, and zones skip to
 * the rows within one more range. Any other condition is checked row by row. */
#ifndef FTRACE_EXT_SEARCH_H
#define FTRACE_EXT_SEARCH_H

#include "ext/query/index.h"

/* A zeroed search is at its end. */
struct search {
    size_t position; /* of the current row */
    bool has_row;

    struct job *job;
    const struct view *view;
    struct index *shared;      /* the trace's, kept from one search to the next */
    struct index *matches;     /* the matching rows, sorted for this search alone */
    const struct index *index; /* whichever of the two is being walked */
    size_t group, group_end;
    size_t low, high; /* what is left of the current group */
    bool backward;

    int ts_column;
    struct range ids, times;
    const struct zones *zones;
    struct condition checks[MAX_CONSTRAINTS]; /* the zones, if any, are of the first */
    size_t check_count;
};

/* Moves to the first row. */
bool search_start(struct search *search, const struct view *view, const struct plan *plan,
                  const struct conditions *conditions, struct job *job);

void search_advance(struct search *search);

/* Lets go of the trace's index. */
void search_end(struct search *search);

#endif
