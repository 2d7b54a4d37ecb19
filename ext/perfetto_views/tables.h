/* The tables beneath the views. They hold Perfetto's values, such as a dur of -1, as keys, so that a search
 * by one is as fast as on our own tables. ftrace_perfetto_views() registers them, and nothing else does. */
#ifndef FTRACE_EXT_PERFETTO_VIEWS_TABLES_H
#define FTRACE_EXT_PERFETTO_VIEWS_TABLES_H

#include "ext/query/row_sources.h"
#include "ext/tables/common.h"

extern const struct table *const perfetto_threads, *const perfetto_processes, *const perfetto_bounds;
extern const struct table *const perfetto_sched, *const perfetto_thread_states;
extern const struct table *const perfetto_slices, *const perfetto_counters, *const perfetto_tracks;

/* The slices are those of thread_slices, under the same ids, and then those of async_slices. NULL if there is
 * none with this id. */
static inline const struct slice *perfetto_slice(const struct trace *trace, int64_t id)
{
    uint64_t position = (uint64_t)id - 1, nested = trace->slices.rows.count;
    if (position < nested)
        return &trace->slices.rows.items[position];
    return position - nested < trace->async.rows.count ? &trace->async.rows.items[position - nested] : NULL;
}

static inline int64_t perfetto_dur(struct interval time, bool unfinished)
{
    return unfinished ? -1 : time.end - time.ts;
}

#endif
