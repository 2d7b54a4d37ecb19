/* Stable sorting in linear time. */
#ifndef FTRACE_BASE_SORT_H
#define FTRACE_BASE_SORT_H

#include "parsers/base/job.h"

/* Sorts `keys` in ascending order and moves `items` with them. False if memory ran out. */
bool sort_by_key(int64_t *keys, uint32_t *items, size_t count);

/* The same, as a job that can be stopped, which leaves the order unknown. `items` may be NULL. */
bool sort_in_job(int64_t *keys, uint32_t *items, size_t count, struct job *job);

#endif
