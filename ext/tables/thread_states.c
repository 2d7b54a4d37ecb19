#include "ext/tables/common.h"

const char *const state_labels[STATE_COUNT + 1] = {
    [STATE_UNKNOWN] = "Unknown",
    [STATE_RUNNING] = "Running",
    [STATE_RUNNABLE] = "Runnable",
    [STATE_SLEEPING] = "Sleeping",
    [STATE_UNINTERRUPTIBLE] = "Uninterruptible Sleep",
    [STATE_IDLE] = "Idle",
    [STATE_STOPPED] = "Stopped",
    [STATE_TRACED] = "Traced",
    [STATE_PARKED] = "Parked",
    [STATE_ZOMBIE] = "Zombie",
    [STATE_DEAD] = "Dead",
};

/* By enum runnable_reason, less one. */
static const char *const reason_labels[] = {"wakeup", "new", "preempted", NULL};

static row_id waker_of(const struct state_row *row)
{
    return row->state == STATE_RUNNABLE ? row->waker : 0;
}

GETTER(get_state, const struct state_row *row, row->state)
GETTER(get_raw_state, const struct state_row *row, id_key(row->letters))
GETTER(get_cpu, const struct state_row *row,
       row->state == STATE_RUNNING && row->cpu != NO_CPU ? (int64_t)row->cpu : NULL_KEY)
GETTER(get_reason, const struct state_row *row, row->reason ? row->reason - 1 : NULL_KEY)
GETTER(get_waker_utid, const struct state_row *row, id_key(waker_of(row)))
GETTER(get_waker_tid, const struct state_row *row, tid_key(thread_of(contents, waker_of(row))))
GETTER(get_waker_name, const struct state_row *row, thread_name_key(thread_of(contents, waker_of(row))))
GETTER(get_waker_context, const struct state_row *row, context_key(row->waker_context))
GETTER(get_io_wait, const struct state_row *row, row->has_io_wait ? row->io_wait : NULL_KEY)
GETTER(get_function, const struct state_row *row, row->has_io_wait ? id_key(row->blocked_function) : NULL_KEY)
GETTER(get_unfinished, const struct state_row *row, row->unfinished)
GETTER(get_stack, const struct state_row *row,
       STACK_KEY(contents->trace->stacks.of_states, contents->trace->sched.states, row))

static const struct column columns[] = {
    INTERVAL_COLUMNS,
    THREAD_COLUMNS,
    {"state", "Running, Runnable, Sleeping, Uninterruptible Sleep and so on.", COLUMN_LABEL, get_state,
     .labels = state_labels},
    {"raw_state", "The kernel's letters that it was switched out with.", COLUMN_STRING, get_raw_state},
    {"cpu", "Where it was Running.", COLUMN_INTEGER, get_cpu},
    {"runnable_reason", "Why it was Runnable: wakeup, new or preempted.", COLUMN_LABEL, get_reason,
     .labels = reason_labels},
    {"waker_utid", "The thread that woke it; NULL for an interrupt.", COLUMN_INTEGER, get_waker_utid,
     SPREAD_NARROW},
    {"waker_tid", "That thread's number.", COLUMN_INTEGER, get_waker_tid, SPREAD_NARROW},
    {"waker_name", "That thread's name.", COLUMN_STRING, get_waker_name, SPREAD_NARROW},
    {"waker_context", "The wakeup's irq_context.", COLUMN_LABEL, get_waker_context, .labels = context_labels},
    {"io_wait", "1 if it was blocked on I/O, by sched_blocked_reason or its stack.", COLUMN_INTEGER,
     get_io_wait},
    {"blocked_function", "Where it was blocked, from the same source.", COLUMN_STRING, get_function,
     SPREAD_MEDIUM},
    UNFINISHED_COLUMN(get_unfinished),
    STACK_COLUMN("The call stack of the switch that took it off a CPU.", get_stack),
};

static void select_thread_states(struct contents *contents)
{
    SELECT_ROWS(contents, contents->trace->sched.states, true);
}

const struct table thread_states_table = {
    .name = "thread_states",
    .description = "What each thread was doing, without gaps.",
    .columns = columns,
    .column_count = COUNT_OF(columns),
    .relative_size = 3,
    .select_rows = select_thread_states,
};
