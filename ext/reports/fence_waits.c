#include "ext/reports/stalls.h"
#include "parsers/base/sort.h"

#include <stdlib.h>

struct fence_wait {
    struct stall stall;
    int64_t signal_to_run;
    row_id fence_id;
    row_id next_signalled; /* the thread's next wait, in the order of their signals */
};

static const struct fence *fence_of(const struct trace *trace, const struct fence_wait *wait)
{
    return wait->fence_id ? ROW(trace->fences, wait->fence_id) : NULL;
}

static int64_t signal_ts_of(const struct trace *trace, const struct fence_wait *wait)
{
    return wait->fence_id ? natural_key(fence_of(trace, wait)->stage_ts[FENCE_SIGNAL]) : NULL_KEY;
}

/* Chains each thread's waits whose signal came while they lasted, starting from `first`, by utid. */
static void chain_by_signal(const struct trace *trace, struct row_list *rows, row_id *first, struct job *job)
{
    struct fence_wait *waits = (struct fence_wait *)rows->items;
    VEC(int64_t) signals = {0};
    VEC(uint32_t) positions = {0};
    for (uint32_t i = 0; i < rows->count && sweep_continues(job, i); i++) {
        int64_t ts = signal_ts_of(trace, &waits[i]);
        if (ts >= waits[i].stall.time.ts && ts <= waits[i].stall.time.end)
            sweep_check(job, VEC_PUSH(&signals, ts) && VEC_PUSH(&positions, i));
    }
    sort_in_job(signals.items, positions.items, positions.count, job);
    for (size_t i = positions.count; i-- && sweep_continues(job, i);) {
        struct fence_wait *wait = &waits[positions.items[i]];
        wait->next_signalled = first[wait->stall.utid];
        first[wait->stall.utid] = positions.items[i] + 1;
    }
    VEC_FREE(&signals);
    VEC_FREE(&positions);
}

/* A signal is answered by the waiter's first stay on a CPU that ends after it. */
static void time_signals(const struct trace *trace, struct row_list *rows, struct job *job)
{
    row_id *unanswered = array_by_utid(trace, sizeof *unanswered, job);
    if (!unanswered)
        return;
    chain_by_signal(trace, rows, unanswered, job);
    for (size_t i = 0; i < trace->sched.cpu_slices.count && sweep_continues(job, i); i++) {
        const struct cpu_slice *stay = &trace->sched.cpu_slices.items[i];
        for (row_id *next = &unanswered[stay->utid]; *next;) {
            struct fence_wait *wait = row_list_at(rows, *next - 1);
            int64_t signal_ts = signal_ts_of(trace, wait);
            if (signal_ts >= stay->time.end)
                break;
            if (stay->time.ts <= wait->stall.time.end)
                wait->signal_to_run = later_of(stay->time.ts - signal_ts, 0);
            *next = wait->next_signalled;
        }
    }
    free(unanswered);
}

static void find_waits(const struct trace *trace, struct row_list *rows, struct job *job)
{
    string_id category = find_string(trace, "fence_wait");
    struct markers *around = markers_around_slices(trace, job);
    for (row_id id = 1; id <= trace->slices.rows.count && sweep_continues(job, id); id++) {
        const struct slice *slice = ROW(trace->slices.rows, id);
        struct fence_wait *row = category_of(trace, slice) == category ? row_list_add(rows, job) : NULL;
        if (row)
            *row = (struct fence_wait){stall_of_slice(trace, id, around), NULL_KEY,
                                       (row_id)later_of(slice_arg_key(trace, slice, "fence_id"), 0)};
    }
    free(around);
    if (rows->count)
        time_signals(trace, rows, job);
}

/* `value` is an expression of `fence`. */
#define FENCE_GETTER(name, value)                                                                            \
    static int64_t name(const struct contents *contents, const void *row)                                    \
    {                                                                                                        \
        const struct fence *fence = fence_of(contents->trace, row);                                          \
        return fence ? (value) : NULL_KEY;                                                                   \
    }

FENCE_GETTER(get_driver, id_key(fence->driver))
FENCE_GETTER(get_timeline, id_key(fence->timeline))
FENCE_GETTER(get_context, fence->context)
FENCE_GETTER(get_seqno, fence->seqno)
FENCE_GETTER(get_signal_utid, id_key(fence->signal_utid))
FENCE_GETTER(get_signaller, thread_name_key(thread_of(contents, fence->signal_utid)))
GETTER(get_fence_id, const struct fence_wait *row, id_key(row->fence_id))
GETTER(get_signal_ts, const struct fence_wait *row, signal_ts_of(contents->trace, row))
GETTER(get_signal_to_run, const struct fence_wait *row, row->signal_to_run)

static const struct column columns[] = {
    {"slice_id", "The wait, as in thread_slices.id.", COLUMN_INTEGER, get_slice_id, SPREAD_NARROW},
    REPORT_TIME_COLUMNS,
    REPORT_THREAD_COLUMNS,
    STALLED_SLICE_COLUMNS,
    {"fence_id", "The fence, as in fences.id.", COLUMN_INTEGER, get_fence_id, SPREAD_NARROW},
    {"driver", "Its driver.", COLUMN_STRING, get_driver, SPREAD_MEDIUM},
    {"timeline", "Its timeline.", COLUMN_STRING, get_timeline, SPREAD_MEDIUM},
    {"context", "Its context.", COLUMN_INTEGER, get_context, SPREAD_MEDIUM},
    {"seqno", "Its place on the timeline.", COLUMN_INTEGER, get_seqno, SPREAD_MEDIUM},
    {"signal_ts", "When it was signalled.", COLUMN_TIME, get_signal_ts, SPREAD_MEDIUM},
    {"signal_utid", "The thread that signalled it; NULL for an interrupt.", COLUMN_INTEGER, get_signal_utid,
     SPREAD_NARROW},
    {"signal_thread_name", "That thread's name.", COLUMN_STRING, get_signaller, SPREAD_NARROW},
    {"signal_to_run_dur", "From the signal until the waiter ran; NULL unless it came during the wait.",
     COLUMN_INTEGER, get_signal_to_run, SPREAD_MEDIUM},
    {"unfinished", "1 if the wait had no end in the trace.", COLUMN_INTEGER, get_stall_unfinished,
     SPREAD_MEDIUM},
    STALL_STACK_COLUMN(true),
};

static const struct sweeper sweeper = SWEEPER(struct fence_wait, find_waits);

const struct table fence_waits_table = {
    .name = "fence_waits",
    .description = "Who waited on which fence, who signalled it, and how soon did the waiter run again? "
                   "gpu_jobs tells which job a fence stands for.",
    .columns = columns,
    .column_count = COUNT_OF(columns),
    .relative_size = 0.01,
    .source = &swept_rows,
    .data = &sweeper,
    .is_report = true,
    .needs = {"dma_fence_wait_start|fence_wait_start dma_fence_wait_end|fence_wait_end;"
              "i915_request_wait_begin i915_request_wait_end",
              "dma_fence_signaled|fence_signaled sched_switch"},
};
