/* The first write to a page of new memory waits for the system to supply it, which can take a sixth of an
 * import. So the pages that the largest tables are about to reach are asked for by a thread that is not
 * applying events. */
#ifndef FTRACE_MODEL_FRESH_PAGES_H
#define FTRACE_MODEL_FRESH_PAGES_H

#include "parsers/model/rows.h"

#include <stdatomic.h>

enum { LARGE_TABLES = 5 };

struct fresh_pages {
    pthread_mutex_t lock; /* held while pages are fetched, and while a large table moves */
    char *_Atomic wanted[LARGE_TABLES];
    const char *last_wanted[LARGE_TABLES];
};

/* Makes room for one more row. It is the only way in which a large table may grow. */
#define LARGE_TABLE_RESERVE_ONE(trace, table)                                                                \
    (LIKELY((table)->count < (table)->capacity) ||                                                           \
     large_table_grow(trace, &(table)->items, &(table)->capacity, sizeof *(table)->items))

#define LARGE_TABLE_ADD(trace, table)                                                                        \
    (LARGE_TABLE_RESERVE_ONE(trace, table) ? &(table)->items[(table)->count++] : NULL)

__attribute__((cold)) bool large_table_grow(struct trace *trace, void *items_pointer, size_t *capacity,
                                            size_t row_size);

/* For the thread that applies events. True if there is something new for fresh_pages_fetch to do. */
bool fresh_pages_plan(struct trace *trace);

/* Any thread may call this at any time before the trace is finished. */
void fresh_pages_fetch(struct trace *trace);

#endif
