/* Stable sorting in linear time. */
#ifndef FTRACE_BASE_SORT_H
#define FTRACE_BASE_SORT_H

#include "parsers/base/job.h"

/* Sorts `keys` in ascending order and moves `items` with them. False if memory ran out. */
bool sort_by_key(int64_t *keys, uint32_t *items, size_t count);

/* The same, as a job that can be stopped, which leaves the order unknown. `items` may be NULL. */
bool sort_in_job(int64_t *keys, uint32_t *items, size_t count, struct job *job);

/* Fills `order` with the positions from 0 to `count`, sorted by their keys. */
bool sort_positions(uint32_t *order, size_t count, int64_t (*key_at)(const void *items, size_t position),
                    const void *items, struct job *job);

/* The same for positions that are in `order` already, which decides among equal keys. */
bool sort_positions_again(uint32_t *order, size_t count,
                          int64_t (*key_at)(const void *items, size_t position), const void *items,
                          struct job *job);

#endif
