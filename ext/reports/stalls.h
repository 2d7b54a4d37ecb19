/* What the reports on reclaim and fence waits share: a row that stands for a slice, the markers that it held
 * up, and how its time was spent. */
#ifndef FTRACE_EXT_REPORTS_STALLS_H
#define FTRACE_EXT_REPORTS_STALLS_H

#include "ext/reports/time_spent.h"

/* The marker slices that are open around a slice. */
struct markers {
    row_id innermost, outermost;
};

/* The first member of such a row. */
struct stall {
    struct interval time;
    row_id utid;
    row_id slice_id; /* 0 if the slice is async */
    const struct slice *slice;
    struct markers markers;
};

struct measured_stall {
    struct stall stall;
    struct time_spent spent;
};

/* By slice id, for free(); there are none around id 0. NULL if the job failed. */
struct markers *markers_around_slices(const struct trace *trace, struct job *job);

struct stall stall_of_slice(const struct trace *trace, row_id id, const struct markers *around);

/* Fills in `spent`, in rows that begin with a struct measured_stall. */
void measure_stalls(const struct trace *trace, struct row_list *rows, struct job *job);

int64_t get_slice_id(const struct contents *contents, const void *row);
int64_t get_stalled_slice_id(const struct contents *contents, const void *row);
int64_t get_stalled_slice(const struct contents *contents, const void *row);
int64_t get_outer_slice_id(const struct contents *contents, const void *row);
int64_t get_outer_slice(const struct contents *contents, const void *row);
int64_t get_stall_unfinished(const struct contents *contents, const void *row);
int64_t get_alloc_order(const struct contents *contents, const void *row);
int64_t get_gfp(const struct contents *contents, const void *row);
int64_t get_stall_stack(const struct contents *contents, const void *row);

/* Of a struct measured_stall. */
int64_t get_stall_running(const struct contents *contents, const void *row);
int64_t get_stall_runnable(const struct contents *contents, const void *row);
int64_t get_stall_blocked(const struct contents *contents, const void *row);

/* clang-format off */
#define STALLED_SLICE_COLUMNS \
    {"stalled_slice_id", "The innermost marker slice that was open.", COLUMN_INTEGER, get_stalled_slice_id, \
     SPREAD_NARROW}, \
    {"stalled_slice", "Its name.", COLUMN_STRING, get_stalled_slice, SPREAD_MEDIUM}

#define STALL_STATE_COLUMNS \
    {"running_dur", "Time on a CPU. Like the next two, NULL without scheduler events.", COLUMN_INTEGER, \
     get_stall_running, SPREAD_MEDIUM}, \
    {"runnable_dur", "Time waiting for a CPU.", COLUMN_INTEGER, get_stall_runnable, SPREAD_MEDIUM}, \
    {"blocked_dur", "Time asleep, mostly waiting for I/O.", COLUMN_INTEGER, get_stall_blocked, SPREAD_MEDIUM}

#define ALLOCATION_COLUMNS \
    {"alloc_order", "The allocation was of 2 to the power of this many pages.", COLUMN_INTEGER, get_alloc_order, \
     SPREAD_MEDIUM}, \
    {"gfp", "Its flags.", COLUMN_STRING, get_gfp, SPREAD_MEDIUM}

#define STALL_STACK_COLUMN(is_hidden) \
    {"stack", "The call stack where it began, outermost frame first.", COLUMN_STRING, get_stall_stack, \
     SPREAD_MEDIUM, .hidden = (is_hidden)}
/* clang-format on */

#endif
