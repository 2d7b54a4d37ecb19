/* Sorting by any comparison, which the host can interrupt. */
#ifndef FTRACE_BASE_MERGE_SORT_H
#define FTRACE_BASE_MERGE_SORT_H

#include "parsers/base/job.h"

#include <stddef.h>

#define ORDER_OF(a, b) (((a) > (b)) - ((a) < (b)))

struct ordering {
    size_t item_size;
    int (*compare)(const void *left, const void *right, const void *context);
    const void *context;
};

/* Stable, and linear on sorted input. After a failure the items are all there, in some order. */
bool merge_sort(void *items, size_t count, struct ordering ordering, struct job *job);

#endif
