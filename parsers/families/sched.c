/* Context switches and wakeups. */
#include "parsers/events/family.h"
#include "parsers/events/task_state.h"

struct sched_state {
    struct task_states states;
    bool warned_of_shifted_states;
};

enum { PREV_COMM, PREV_PID, PREV_STATE, NEXT_COMM, NEXT_PID, NEXT_PRIO, SHORT_FORM_PRIO };

static const struct event_layout switch_layout = {
    .fields = {{"prev_comm", FIELD_TEXT},
               {"prev_pid", FIELD_INTEGER},
               {"prev_state", FIELD_LABEL},
               {"next_comm", FIELD_TEXT},
               {"next_pid", FIELD_INTEGER},
               {"next_prio", FIELD_INTEGER},
               /* Only trace-cmd's short form sets this, which tells that its letters need correcting. */
               {"prio", FIELD_INTEGER, .optional = true}},
    .spellings = {"prev_comm={prev_comm} prev_pid={prev_pid} prev_prio={_} prev_state={prev_state}"
                  " ==> next_comm={next_comm} next_pid={next_pid} next_prio={next_prio}",
                  "prev_comm={prev_comm} prev_pid={prev_pid} prev_prio={_} prev_state={prev_state}"
                  " next_comm={next_comm} next_pid={next_pid} next_prio={next_prio}",
                  "task {prev_comm}:{prev_pid} [{_}] ({prev_state}) ==> {next_comm}:{next_pid} [{next_prio}]",
                  "{prev_comm}:{prev_pid} [{prio}] {prev_state} ==> {next_comm}:{next_pid} [{next_prio}]"},
};

static void check_state(const struct scope *scope, const struct event *event, const struct thread *prev,
                        enum thread_state state)
{
    struct sched_state *sched = scope->state;
    if (state == STATE_UNKNOWN) {
        problem_add(scope->trace, PROBLEM_UNSUPPORTED_VALUE, site_of(event), "unknown task state");
    } else if (!prev->tid && state == STATE_SLEEPING && !sched->warned_of_shifted_states) {
        sched->warned_of_shifted_states = true;
        problem_add(scope->trace, PROBLEM_UNSUPPORTED_VALUE, site_of(event),
                    "the idle task cannot sleep: kernels 4.14 to 4.19.8 can record every state wrongly");
    }
}

/* The plugin prints a parked thread as x, which an old kernel means as dead. The dead do not come back. */
static void check_for_return(const struct scope *scope, int64_t tid, struct span name)
{
    struct sched_state *sched = scope->state;
    const struct thread *thread =
        sched->states.lone_x_matters ? thread_find(scope->trace, (int32_t)tid) : NULL;
    if (thread && thread->dead && !thread->freed && span_equals(name, thread->name_text))
        task_state_note_return(&sched->states);
}

static bool on_switch(const struct scope *scope, const struct event *event)
{
    struct sched_state *sched = scope->state;
    /* The plugin prints a deadline task's -1 unsigned. */
    int32_t priority = (int32_t)event_number(event, NEXT_PRIO);
    if (!event_text(event, PREV_STATE).size || priority != (int16_t)priority)
        return false;
    check_for_return(scope, event_number(event, NEXT_PID), event_text(event, NEXT_COMM));
    struct thread *prev = named_thread(scope, event_number(event, PREV_PID), event_text(event, PREV_COMM));
    struct thread *next = named_thread(scope, event_number(event, NEXT_PID), event_text(event, NEXT_COMM));
    if (!prev || !next)
        return false;
    struct task_state state = task_state_read(scope->trace, &sched->states, event_text(event, PREV_STATE),
                                              event_has(event, SHORT_FORM_PRIO), prev->end_ts != NO_TIME);
    check_state(scope, event, prev, state.state);
    sched_switch(scope->trace, scope->cpu, prev, state, next, (int16_t)priority);
    return true;
}

enum { WAKE_COMM, WAKE_PID };

static const struct event_layout wakeup_layout = {
    .fields = {{"comm", FIELD_TEXT}, {"pid", FIELD_INTEGER}},
    .spellings = {"comm={comm} pid={pid} prio={_} target_cpu={_}",
                  "comm={comm} pid={pid} prio={_} success={_} target_cpu={_}",
                  "task {comm}:{pid} [{_}] success={_} [{_}]", "{comm}:{pid} [{_}] CPU:{_}",
                  "{comm}:{pid} [{_}]{*} CPU:{_}", "task {comm}:{pid} [{_}] success={_}"},
};

static bool on_wakeup(const struct scope *scope, const struct event *event)
{
    check_for_return(scope, event_number(event, WAKE_PID), event_text(event, WAKE_COMM));
    struct thread *thread = named_thread(scope, event_number(event, WAKE_PID), event_text(event, WAKE_COMM));
    if (thread)
        sched_wake(scope->trace, thread, scope->variant, event->context, acting_thread(scope, event));
    return thread != NULL;
}

enum { BLOCKED_PID, BLOCKED_IO_WAIT, BLOCKED_CALLER };

static const struct event_layout blocked_layout = {
    .fields = {{"pid", FIELD_INTEGER}, {"iowait", FIELD_INTEGER, .raw = "io_wait"}, {"caller", FIELD_LABEL}},
    .spellings = {"pid={pid} iowait={iowait} caller={caller}"},
};

static bool on_blocked_reason(const struct scope *scope, const struct event *event)
{
    int64_t tid = event_number(event, BLOCKED_PID);
    if (tid < 0 || tid > INT32_MAX)
        return false;
    const struct thread *thread = thread_find(scope->trace, (int32_t)tid);
    struct span function = symbol_name(event_text(event, BLOCKED_CALLER));
    if (thread)
        sched_explain_block(scope->trace, thread, event_number(event, BLOCKED_IO_WAIT) != 0,
                            trace_intern_or_none(scope->trace, function));
    return true;
}

static void finish(struct trace *trace, void *state)
{
    task_states_finish(trace, &((struct sched_state *)state)->states);
}

static const struct event_type events[] = {
    {"sched_switch", &switch_layout, on_switch},
    {"sched_waking", &wakeup_layout, on_wakeup, REASON_WAKEUP},
    {"sched_wakeup", &wakeup_layout, on_wakeup, REASON_WAKEUP},
    {"sched_wakeup_new", &wakeup_layout, on_wakeup, REASON_NEW},
    {"sched_blocked_reason", &blocked_layout, on_blocked_reason},
    {0},
};

const struct event_family sched_family = {events, .state_size = sizeof(struct sched_state), .finish = finish};
