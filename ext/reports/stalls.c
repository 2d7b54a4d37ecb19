#include "ext/reports/stalls.h"

#include <stdlib.h>

struct markers *markers_around_slices(const struct trace *trace, struct job *job)
{
    string_id marker = find_string(trace, "marker"), track_event = find_string(trace, "track_event");
    size_t count = trace->slices.rows.count;
    struct markers *around = calloc(count + 1, sizeof *around);
    sweep_check(job, around);
    for (size_t id = 1; around && id <= count && sweep_continues(job, id); id++) {
        row_id parent = ROW(trace->slices.rows, id)->parent; /* which comes before its children */
        string_id category = parent ? category_of(trace, ROW(trace->slices.rows, parent)) : NO_STRING;
        around[id] = around[parent];
        if (category && (category == marker || category == track_event))
            around[id] = (struct markers){parent, around[id].outermost ? around[id].outermost : parent};
    }
    if (job->status == JOB_OK)
        return around;
    free(around);
    return NULL;
}

struct stall stall_of_slice(const struct trace *trace, row_id id, const struct markers *around)
{
    const struct slice *slice = ROW(trace->slices.rows, id);
    return (struct stall){slice->time, slice->utid, id, slice, around[id]};
}

void measure_stalls(const struct trace *trace, struct row_list *rows, struct job *job)
{
    if (rows->count)
        measure_periods(trace, (struct periods){rows->items, rows->count, rows->row_size},
                        &((struct measured_stall *)rows->items)->spent, rows->row_size, job);
}

static int64_t name_of_slice(const struct contents *contents, row_id id)
{
    return id ? id_key(ROW(contents->trace->slices.rows, id)->name) : NULL_KEY;
}

static int64_t time_if_scheduled(const struct measured_stall *row, int64_t time)
{
    return row->spent.overlaps_state ? time : NULL_KEY;
}

#define SHARED_GETTER(name, type, value)                                                                     \
    int64_t name(const struct contents *contents, const void *opaque)                                        \
    {                                                                                                        \
        const type *row = opaque;                                                                            \
        (void)contents;                                                                                      \
        return value;                                                                                        \
    }

static string_id stack_of_stall(const struct trace *trace, const struct stall *stall)
{
    return stall->slice_id
               ? stack_at(&trace->stacks.of_slices, stall->slice_id - 1)
               : stack_at(&trace->stacks.of_async, (size_t)(stall->slice - trace->async.rows.items));
}

SHARED_GETTER(get_slice_id, struct stall, id_key(row->slice_id))
SHARED_GETTER(get_stalled_slice_id, struct stall, id_key(row->markers.innermost))
SHARED_GETTER(get_stalled_slice, struct stall, name_of_slice(contents, row->markers.innermost))
SHARED_GETTER(get_outer_slice_id, struct stall, id_key(row->markers.outermost))
SHARED_GETTER(get_outer_slice, struct stall, name_of_slice(contents, row->markers.outermost))
SHARED_GETTER(get_stall_unfinished, struct stall, row->slice->unfinished)
SHARED_GETTER(get_alloc_order, struct stall, slice_arg_key(contents->trace, row->slice, "order"))
SHARED_GETTER(get_gfp, struct stall, slice_arg_key(contents->trace, row->slice, "gfp"))
SHARED_GETTER(get_stall_stack, struct stall, id_key(stack_of_stall(contents->trace, row)))
SHARED_GETTER(get_stall_running, struct measured_stall, time_if_scheduled(row, row->spent.in[SPENT_RUNNING]))
SHARED_GETTER(get_stall_runnable, struct measured_stall,
              time_if_scheduled(row, row->spent.in[SPENT_RUNNABLE]))
SHARED_GETTER(get_stall_blocked, struct measured_stall,
              time_if_scheduled(row, row->spent.in[SPENT_SLEEPING] + row->spent.in[SPENT_UNINTERRUPTIBLE]))
