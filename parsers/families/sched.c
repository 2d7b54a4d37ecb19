/* Context switches, wakeups and migrations. */
#include "parsers/events/family.h"
#include "parsers/events/misprinted_states.h"

struct sched_state {
    struct task_states states;
    struct misprints misprints;
};

enum { PREV_COMM, PREV_PID, PREV_PRIO, PREV_STATE, NEXT_COMM, NEXT_PID, NEXT_PRIO };

static const struct event_layout switch_layout = {
    .fields = {{"prev_comm", FIELD_TEXT},
               {"prev_pid", FIELD_INTEGER},
               {"prev_prio", FIELD_INTEGER, OPTIONAL, .args_key = "prio"},
               {"prev_state", FIELD_LABEL, .names = &task_state_names},
               {"next_comm", FIELD_TEXT},
               {"next_pid", FIELD_INTEGER},
               {"next_prio", FIELD_INTEGER}},
    .spellings = {"prev_comm={prev_comm} prev_pid={prev_pid} prev_prio={prev_prio} prev_state={prev_state}"
                  " ==> next_comm={next_comm} next_pid={next_pid} next_prio={next_prio}",
                  "prev_comm={prev_comm} prev_pid={prev_pid} prev_prio={prev_prio} prev_state={prev_state}"
                  " next_comm={next_comm} next_pid={next_pid} next_prio={next_prio}",
                  "task {prev_comm}:{prev_pid} [{prev_prio}] ({prev_state})"
                  " ==> {next_comm}:{next_pid} [{next_prio}]"},
    .short_form =
        "{prev_comm}:{prev_pid} [{prev_prio}] {prev_state} ==> {next_comm}:{next_pid} [{next_prio}]",
};

/* The thread that an event wakes or runs. */
ALWAYS_INLINE struct thread *returning_thread(const struct scope *scope, int64_t tid, struct span name)
{
    struct task_states *states = &((struct sched_state *)scope->state)->states;
    if (UNLIKELY(states->maybe_dead.count))
        task_states_note_return(scope->trace, states, (int32_t)tid, name);
    return named_thread(scope, tid, name);
}

static bool on_switch(const struct scope *scope, const struct event *event)
{
    struct sched_state *sched = scope->state;
    /* The plugin prints a deadline task's -1 unsigned. */
    int32_t priority =
        event_has(event, NEXT_PRIO) ? (int32_t)event_number(event, NEXT_PRIO) : UNKNOWN_PRIORITY;
    if (!event_text(event, PREV_STATE).size || priority != (int16_t)priority)
        return false;
    /* Perfetto may not know who ran before. Like the idle task, an unknown one has no state to record. */
    bool has_prev = event_has(event, PREV_PID);
    struct thread *prev =
        named_thread(scope, has_prev ? event_number(event, PREV_PID) : 0, event_text(event, PREV_COMM));
    struct thread *next =
        returning_thread(scope, event_number(event, NEXT_PID), event_text(event, NEXT_COMM));
    if (!prev || !next)
        return false;
    struct span letters = event_text(event, PREV_STATE);
    if (UNLIKELY(!is_plainly_right(&sched->misprints, prev, letters)) && has_prev)
        letters = misprints_correct(scope->trace, &sched->misprints, &sched->states, prev, letters);
    enum dialect dialect = sched->misprints.table ? DIALECT_KERNEL : event->dialect;
    enum thread_state state = task_states_switch(scope->trace, &sched->states, scope->cpu, prev, letters,
                                                 dialect, next, (int16_t)priority);
    if (UNLIKELY(state == STATE_UNKNOWN) && has_prev && !sched->misprints.table)
        problem_add(scope->trace, PROBLEM_UNSUPPORTED_VALUE, site_of(event), "unknown task state");
    return true;
}

static uint16_t cpu_in(const struct event *event, int field)
{
    bool valid = event_has(event, field) && (uint64_t)event_number(event, field) < CPU_LIMIT;
    return valid ? (uint16_t)event_number(event, field) : NO_CPU;
}

enum { COMM, PID, PRIO, TARGET_CPU };
enum { WAKING, WOKEN, WOKEN_NEW };

static const struct event_layout wakeup_layout = {
    .fields = {{"comm", FIELD_TEXT},
               {"pid", FIELD_INTEGER},
               {"prio", FIELD_INTEGER, OPTIONAL},
               {"target_cpu", FIELD_INTEGER, OPTIONAL, .raw = "target_cpu|cpu"},
               {"success", FIELD_INTEGER, OPTIONAL}},
    .spellings = {"comm={comm} pid={pid} prio={prio} target_cpu={target_cpu}",
                  "comm={comm} pid={pid} prio={prio} success={success} target_cpu={target_cpu}",
                  "task {comm}:{pid} [{prio}] success={success} [{target_cpu}]",
                  "{comm}:{pid} [{prio}] CPU:{target_cpu}",
                  "{comm}:{pid} [{prio}] success={success} CPU:{target_cpu}",
                  "{comm}:{pid} [{prio}]<CANT FIND FIELD success> CPU:{target_cpu}",
                  "task {comm}:{pid} [{prio}] success={success}"},
};

/* A thread named "irq/21-touch" sleeps until its interrupt comes, on whichever task. */
static const struct thread *waker_of(const struct scope *scope, const struct event *event,
                                     const struct thread *thread)
{
    struct span name = thread->name_text;
    bool by_interrupt = event->context == CONTEXT_UNKNOWN && scope->variant != WOKEN_NEW &&
                        thread->state != STATE_UNINTERRUPTIBLE && span_take(&name, SPAN("irq/")) &&
                        name.size && is_digit(*name.at);
    return by_interrupt ? NULL : acting_thread(scope, event);
}

static bool on_wakeup(const struct scope *scope, const struct event *event)
{
    struct thread *thread = returning_thread(scope, event_number(event, PID), event_text(event, COMM));
    if (!thread)
        return false;
    if (UNLIKELY(((struct sched_state *)scope->state)->misprints.table))
        misprints_note_wakeup(scope->trace, thread);
    const struct thread *waker = waker_of(scope, event, thread);
    struct wakeup wakeup = {waker ? waker->utid : 0, cpu_in(event, TARGET_CPU), event->context,
                            scope->variant == WOKEN_NEW ? REASON_NEW : REASON_WAKEUP};
    /* A wakeup of the task that is running here is done at once. */
    if (scope->variant == WAKING && thread != scope->thread)
        sched_waking(scope->trace, thread, wakeup);
    else
        sched_woken(scope->trace, thread, wakeup);
    return true;
}

enum { ORIG_CPU = PRIO + 1, DEST_CPU };

static const struct event_layout migrate_layout = {
    .fields = {{"comm", FIELD_TEXT, OPTIONAL},
               {"pid", FIELD_INTEGER},
               {"prio", FIELD_INTEGER, OPTIONAL},
               {"orig_cpu", FIELD_INTEGER},
               {"dest_cpu", FIELD_INTEGER}},
    .spellings = {"comm={comm} pid={pid} prio={prio} orig_cpu={orig_cpu} dest_cpu={dest_cpu}",
                  "task {comm}:{pid} [{prio}] from: {orig_cpu}  to: {dest_cpu}"},
};

static bool on_migrate(const struct scope *scope, const struct event *event)
{
    int64_t tid = event_number(event, PID);
    uint16_t from = cpu_in(event, ORIG_CPU), to = cpu_in(event, DEST_CPU);
    if (tid < 0 || tid > INT32_MAX || from == NO_CPU || to == NO_CPU)
        return false;
    struct thread *thread = thread_find(scope->trace, (int32_t)tid);
    if (thread)
        sched_migrate(scope->trace, thread, from, to);
    return true;
}

enum { BLOCKED_PID, BLOCKED_IO_WAIT, BLOCKED_CALLER };

static const struct event_layout blocked_layout = {
    .fields = {{"pid", FIELD_INTEGER},
               {"iowait", FIELD_INTEGER, .raw = "io_wait"},
               {"caller", FIELD_FUNCTION, OPTIONAL}},
    .spellings = {"pid={pid} iowait={iowait} caller={caller}"},
};

static bool on_blocked_reason(const struct scope *scope, const struct event *event)
{
    int64_t tid = event_number(event, BLOCKED_PID);
    if (tid < 0 || tid > INT32_MAX)
        return false;
    const struct thread *thread = thread_find(scope->trace, (int32_t)tid);
    if (thread)
        sched_explain_block(scope->trace, thread, event_number(event, BLOCKED_IO_WAIT) != 0,
                            intern_field(scope, event, BLOCKED_CALLER));
    return true;
}

static void finish(struct trace *trace, void *state)
{
    task_states_finish(trace, &((struct sched_state *)state)->states);
}

static void release(void *state)
{
    task_states_free(&((struct sched_state *)state)->states);
}

static const struct event_type events[] = {
    {"sched_switch", &switch_layout, on_switch, NEEDS_CPU},
    {"sched_waking", &wakeup_layout, on_wakeup, WAKING, NEEDS_CPU},
    {"sched_wakeup", &wakeup_layout, on_wakeup, WOKEN, NEEDS_CPU},
    {"sched_wakeup_new", &wakeup_layout, on_wakeup, WOKEN_NEW, NEEDS_CPU},
    {"sched_migrate_task", &migrate_layout, on_migrate},
    {"sched_blocked_reason", &blocked_layout, on_blocked_reason},
    {0},
};

const struct event_family sched_family = {events, .state_size = sizeof(struct sched_state), .finish = finish,
                                          .release = release};
