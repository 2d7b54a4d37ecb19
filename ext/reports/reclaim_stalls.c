#include "ext/reports/stalls.h"

#include <stdlib.h>

static void find_stalls(const struct trace *trace, struct row_list *rows, struct job *job)
{
    string_id category = find_string(trace, "memreclaim"), name = find_string(trace, "direct reclaim");
    struct markers *around = markers_around_slices(trace, job);
    for (row_id id = 1; id <= trace->slices.rows.count && sweep_continues(job, id); id++) {
        const struct slice *slice = ROW(trace->slices.rows, id);
        struct measured_stall *row =
            slice->name == name && category_of(trace, slice) == category ? row_list_add(rows, job) : NULL;
        if (row)
            row->stall = stall_of_slice(trace, id, around);
    }
    free(around);
    measure_stalls(trace, rows, job);
}

GETTER(get_unknown_dur, const struct measured_stall *row, get_dur(contents, row) - time_known(&row->spent))
GETTER(get_reclaimed, const struct stall *row, slice_arg_key(contents->trace, row->slice, "nr_reclaimed"))

static const struct column columns[] = {
    {"slice_id", "The reclaim, as in thread_slices.id.", COLUMN_INTEGER, get_slice_id, SPREAD_NARROW},
    REPORT_TIME_COLUMNS,
    REPORT_THREAD_COLUMNS,
    STALLED_SLICE_COLUMNS,
    {"outer_slice_id", "The outermost marker slice that was open, such as the frame.", COLUMN_INTEGER,
     get_outer_slice_id, SPREAD_NARROW},
    {"outer_slice", "Its name.", COLUMN_STRING, get_outer_slice, SPREAD_MEDIUM},
    STALL_STATE_COLUMNS,
    {"unknown_dur", "The rest of dur.", COLUMN_INTEGER, get_unknown_dur, SPREAD_MEDIUM},
    ALLOCATION_COLUMNS,
    {"nr_reclaimed", "Pages freed.", COLUMN_INTEGER, get_reclaimed, SPREAD_MEDIUM},
    {"unfinished", "1 if it had no end in the trace.", COLUMN_INTEGER, get_stall_unfinished, SPREAD_MEDIUM},
    STALL_STACK_COLUMN(true),
};

static const struct sweeper sweeper = SWEEPER(struct measured_stall, find_stalls);

const struct table reclaim_stalls_table = {
    .name = "reclaim_stalls",
    .description =
        "Who stalled in direct reclaim, inside which of the application's slices, and where did the time go? "
        "reclaims has the other kinds too.",
    .columns = columns,
    .column_count = COUNT_OF(columns),
    .relative_size = 0.01,
    .source = &swept_rows,
    .data = &sweeper,
    .is_report = true,
    .needs = {"mm_vmscan_direct_reclaim_begin mm_vmscan_direct_reclaim_end",
              "sched_switch sched_waking|sched_wakeup|sched_wakeup_new"},
};
