#include "ext/reports/sweep.h"

#include <stdlib.h>

struct wakeup_row {
    struct interval time;
    row_id utid, waker;
    uint16_t cpu;
    uint8_t waker_context;
    bool is_new, unfinished;
};

static void find_wakeups(const struct trace *trace, struct row_list *rows, struct job *job)
{
    row_id *waiting = array_by_utid(trace, sizeof *waiting, job); /* the row of a thread's latest state */
    for (size_t i = 0; i < trace->sched.states.count && sweep_continues(job, i); i++) {
        const struct state_row *state = &trace->sched.states.items[i];
        struct wakeup_row *row = waiting[state->utid] ? row_list_at(rows, waiting[state->utid] - 1) : NULL;
        if (row && state->state == STATE_RUNNING)
            row->cpu = (uint16_t)state->cpu;
        row = state->reason == REASON_WAKEUP || state->reason == REASON_NEW ? row_list_add(rows, job) : NULL;
        if (row)
            *row = (struct wakeup_row){state->time,      state->utid,          state->waker,
                                       NO_CPU,           state->waker_context, state->reason == REASON_NEW,
                                       state->unfinished};
        waiting[state->utid] = row ? (row_id)rows->count : 0;
    }
    free(waiting);
}

static const char *const reason_labels[] = {"wakeup", "new", NULL};

GETTER(get_latency, const struct wakeup_row *row, row->unfinished ? NULL_KEY : get_dur(contents, row))
GETTER(get_reason, const struct wakeup_row *row, row->is_new)
GETTER(get_cpu, const struct wakeup_row *row, row->cpu == NO_CPU ? NULL_KEY : row->cpu)
GETTER(get_waker_utid, const struct wakeup_row *row, id_key(row->waker))
GETTER(get_waker_tid, const struct wakeup_row *row, tid_key(thread_of(contents, row->waker)))
GETTER(get_waker_name, const struct wakeup_row *row, thread_name_key(thread_of(contents, row->waker)))
GETTER(get_waker_context, const struct wakeup_row *row, context_key(row->waker_context))

static const struct column columns[] = {
    {"ts", "When the thread was woken.", COLUMN_TIME, get_ts, SPREAD_MEDIUM, .never_null = true},
    {"latency", "Nanoseconds until it ran; NULL if that was not seen.", COLUMN_INTEGER, get_latency,
     SPREAD_MEDIUM},
    REPORT_THREAD_COLUMNS,
    {"reason", "wakeup, or new for a thread's first.", COLUMN_LABEL, get_reason, SPREAD_MEDIUM,
     .labels = reason_labels},
    {"cpu", "Where it then ran.", COLUMN_INTEGER, get_cpu, SPREAD_MEDIUM},
    {"waker_utid", "The thread that woke it; NULL for an interrupt.", COLUMN_INTEGER, get_waker_utid,
     SPREAD_NARROW},
    {"waker_tid", "That thread's number.", COLUMN_INTEGER, get_waker_tid, SPREAD_NARROW},
    {"waker_name", "That thread's name.", COLUMN_STRING, get_waker_name, SPREAD_NARROW},
    {"waker_context", "task, softirq, hardirq or nmi.", COLUMN_LABEL, get_waker_context, SPREAD_MEDIUM,
     .labels = context_labels},
};

static const struct sweeper sweeper = SWEEPER(struct wakeup_row, find_wakeups);

const struct table wakeup_latencies_table = {
    .name = "wakeup_latencies",
    .description = "How long did each wakeup take to reach a CPU, and who was the waker? runqueue_blame "
                   "tells who was in "
                   "the way.",
    .columns = columns,
    .column_count = COUNT_OF(columns),
    .relative_size = 0.8,
    .source = &swept_rows,
    .data = &sweeper,
    .is_report = true,
    .needs = {"sched_switch sched_waking|sched_wakeup|sched_wakeup_new"},
};
