/* Finds the rows that meet some conditions, in a plan's order, at a cost in proportion to their number.
 *
 * Equalities pick a stretch of an index, and IN picks several. Ranges of the columns that a stretch is sorted
 * by are found by bisection, and zones skip to the rows within two more ranges. The rest are checked row by
 * row.
 *
 * An order is had by sorting the matches, or from an index that has it. Sorting wastes the rows that a LIMIT
 * leaves unread, and such an index wastes the rows that fail their checks. Each search of a cursor goes the
 * way that has wasted less so far. */
#ifndef FTRACE_EXT_SEARCH_H
#define FTRACE_EXT_SEARCH_H

#include "ext/query/bookmarks.h"

/* A zeroed search is at its end. */
struct search {
    struct index_walk walk;
    struct index *kept;    /* from one search to the next */
    struct index *matches; /* the matching rows, sorted for this search alone */
    uint64_t sorted_rows;  /* in all searches so far */
    uint64_t sorted_in_vain, rejected_in_order;
    uint64_t rejected_before; /* by the walk, when this search began */
    bool is_in_index_order;
    struct bookmark bookmarks[BOOKMARK_COUNT]; /* in `kept` */
};

/* Moves to the first row; walk_advance moves on. */
bool search_start(struct search *search, const struct contents *contents, const struct plan *plan,
                  const struct conditions *conditions, struct job *job);

/* Call it before the cursor's own rows change. */
void search_drop_index(struct search *search);

/* The same, and it lets go of all memory. */
void search_end(struct search *search);

#endif
