/* Threads, processes, and what they did on the CPUs. */
#include "ext/perfetto_views/tables.h"

typedef struct thread *thread_pointer;

GETTER(get_thread_tid, const thread_pointer *row, tid_key(*row))
GETTER(get_name_of_thread, const thread_pointer *row, thread_name_key(*row))
GETTER(get_thread_start, const thread_pointer *row, natural_key((*row)->start_ts))
GETTER(get_thread_end, const thread_pointer *row, natural_key((*row)->end_ts))
GETTER(get_thread_upid, const thread_pointer *row, id_key((*row)->upid))
GETTER(get_is_main, const thread_pointer *row,
       (*row)->upid ? (*row)->tid == pid_key(contents, (*row)->upid) : NULL_KEY)

static const struct column thread_columns[] = {
    {"utid", .type = COLUMN_ID},
    {"tid", .type = COLUMN_INTEGER, get_thread_tid, SPREAD_NARROW},
    {"name", .type = COLUMN_STRING, get_name_of_thread, SPREAD_NARROW},
    {"start_ts", .type = COLUMN_TIME, get_thread_start},
    {"end_ts", .type = COLUMN_TIME, get_thread_end},
    {"upid", .type = COLUMN_INTEGER, get_thread_upid, SPREAD_NARROW},
    {"is_main_thread", .type = COLUMN_INTEGER, get_is_main},
};

static void select_threads(struct contents *contents)
{
    SELECT_ROWS(contents, contents->trace->threads.all, false);
}

const struct table *const perfetto_threads = &(const struct table){
    "ftrace_perfetto_thread", "", thread_columns, COUNT_OF(thread_columns), 0.15, select_threads};

GETTER(get_process_pid, const struct process *row, row->pid)
GETTER(get_name_of_process, const struct process *row, id_key(row->name))
GETTER(get_process_start, const struct process *row,
       row->main_thread ? natural_key(row->main_thread->start_ts) : NULL_KEY)
GETTER(get_process_end, const struct process *row,
       row->main_thread ? natural_key(row->main_thread->end_ts) : NULL_KEY)

static const struct column process_columns[] = {
    {"upid", .type = COLUMN_ID},
    {"pid", .type = COLUMN_INTEGER, get_process_pid, SPREAD_NARROW},
    {"name", .type = COLUMN_STRING, get_name_of_process, SPREAD_NARROW},
    {"start_ts", .type = COLUMN_TIME, get_process_start},
    {"end_ts", .type = COLUMN_TIME, get_process_end},
};

static void select_processes(struct contents *contents)
{
    SELECT_ROWS(contents, contents->trace->threads.processes, false);
}

const struct table *const perfetto_processes = &(const struct table){
    "ftrace_perfetto_process", "", process_columns, COUNT_OF(process_columns), 0.15, select_processes};

GETTER(get_trace_start, const struct trace *row, row->event_count ? row->start_ts : NULL_KEY)
GETTER(get_trace_end, const struct trace *row, row->event_count ? row->now : NULL_KEY)

static const struct column bounds_columns[] = {
    {"start_ts", .type = COLUMN_TIME, get_trace_start},
    {"end_ts", .type = COLUMN_TIME, get_trace_end},
};

static void select_bounds(struct contents *contents)
{
    contents->rows = (const char *)contents->trace;
    contents->count = 1;
}

const struct table *const perfetto_bounds = &(const struct table){
    "ftrace_perfetto_bounds", "", bounds_columns, COUNT_OF(bounds_columns), 1e-9, select_bounds};

enum { RUNNING, RUNNABLE, PREEMPTED, KILLABLE, IDLE };

static const char *const letter_labels[] = {"Running", "R", "R+", "DK", "I", "S", "D",
                                            "T",       "t", "P",  "Z",  "X", "x", NULL};

/* From the kernel's letters, as "D|K". */
static int64_t letters_key(const struct contents *contents, string_id id)
{
    struct span letters = strings_text(&contents->trace->strings, id);
    if (!letters.size)
        return NULL_KEY;
    if (letters.at[letters.size - 1] == '+')
        return PREEMPTED;
    if (letters.size > 1 && *letters.at == 'D' && span_find_char(letters, 'N'))
        return IDLE;
    if (letters.size > 1 && *letters.at == 'D' && span_find_char(letters, 'K'))
        return KILLABLE;
    for (int64_t key = IDLE; letter_labels[key]; key++) {
        if (*letter_labels[key] == *letters.at)
            return key;
    }
    return *letters.at == 'R' ? RUNNABLE : NULL_KEY;
}

GETTER(get_sched_dur, const struct cpu_slice *row, perfetto_dur(row->time, !row->end_state))
GETTER(get_sched_cpu, const struct cpu_slice *row, row->cpu)
GETTER(get_end_state, const struct cpu_slice *row, letters_key(contents, row->end_state))
GETTER(get_priority, const struct cpu_slice *row,
       row->priority == UNKNOWN_PRIORITY ? NULL_KEY : row->priority)
GETTER(get_ts_end, const struct cpu_slice *row, row->time.ts + get_sched_dur(contents, row))

static const struct column sched_columns[] = {
    {"id", .type = COLUMN_ID},
    {"ts", .type = COLUMN_TIME, get_ts, .never_null = true},
    {"dur", .type = COLUMN_INTEGER, get_sched_dur, SPREAD_MEDIUM},
    {"cpu", .type = COLUMN_INTEGER, get_sched_cpu},
    {"utid", .type = COLUMN_INTEGER, get_utid, SPREAD_NARROW},
    {"end_state", .type = COLUMN_LABEL, get_end_state, .labels = letter_labels},
    {"priority", .type = COLUMN_INTEGER, get_priority},
    {"ts_end", .type = COLUMN_TIME, get_ts_end},
};

static void select_sched(struct contents *contents)
{
    SELECT_ROWS(contents, contents->trace->sched.cpu_slices, true);
}

const struct table *const perfetto_sched = &(const struct table){"ftrace_perfetto_sched", "", sched_columns,
                                                                 COUNT_OF(sched_columns), 1,  select_sched};

static int64_t state_key(const struct contents *contents, const struct state_row *row)
{
    if (row->state == STATE_RUNNING)
        return RUNNING;
    return row->state == STATE_RUNNABLE && row->reason != REASON_PREEMPTED
               ? RUNNABLE
               : letters_key(contents, row->letters);
}

GETTER(get_state_dur, const struct state_row *row, perfetto_dur(row->time, row->unfinished))
GETTER(get_state_cpu, const struct state_row *row, row->state == STATE_RUNNING ? (int64_t)row->cpu : NULL_KEY)
GETTER(get_state, const struct state_row *row, state_key(contents, row))
GETTER(get_io_wait, const struct state_row *row, row->has_io_wait ? row->io_wait : NULL_KEY)
GETTER(get_function, const struct state_row *row, row->has_io_wait ? id_key(row->blocked_function) : NULL_KEY)
GETTER(get_waker, const struct state_row *row, row->state == STATE_RUNNABLE ? id_key(row->waker) : NULL_KEY)
GETTER(get_irq_context, const struct state_row *row,
       row->waker_context ? row->waker_context != CONTEXT_TASK : NULL_KEY)

static const struct column state_columns[] = {
    {"id", .type = COLUMN_ID},
    {"ts", .type = COLUMN_TIME, get_ts, .never_null = true},
    {"dur", .type = COLUMN_INTEGER, get_state_dur, SPREAD_MEDIUM},
    {"cpu", .type = COLUMN_INTEGER, get_state_cpu},
    {"utid", .type = COLUMN_INTEGER, get_utid, SPREAD_NARROW},
    {"state", .type = COLUMN_LABEL, get_state, .labels = letter_labels},
    {"io_wait", .type = COLUMN_INTEGER, get_io_wait},
    {"blocked_function", .type = COLUMN_STRING, get_function, SPREAD_MEDIUM},
    {"waker_utid", .type = COLUMN_INTEGER, get_waker, SPREAD_NARROW},
    {"irq_context", .type = COLUMN_INTEGER, get_irq_context},
};

static void select_states(struct contents *contents)
{
    SELECT_ROWS(contents, contents->trace->sched.states, true);
}

const struct table *const perfetto_thread_states = &(const struct table){
    "ftrace_perfetto_thread_state", "", state_columns, COUNT_OF(state_columns), 3, select_states};
