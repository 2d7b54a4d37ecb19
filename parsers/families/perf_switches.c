/* perf's own records of a task coming onto a CPU or leaving it, from --switch-events. Where sched_switch was
 * recorded too, it comes first and tells more, so a record that changes nothing is passed over. */
#include "parsers/events/data_records.h"
#include "parsers/families/listed_tasks.h"

static const struct event_layout layout = {.fields = {[SWITCH_KIND] = {"kind", FIELD_INTEGER}}};

static bool on_switch(const struct scope *scope, const struct event *event)
{
    struct trace *trace = scope->trace;
    struct thread *thread = recorded_thread(trace, event);
    struct cpu *cpu = event->cpu == NO_CPU ? NULL : trace_cpu(trace, event->cpu);
    enum switch_kind kind = (enum switch_kind)event_number(event, SWITCH_KIND);
    /* A task that has exited has no number any more. */
    if (!thread && cpu && event->tid == NO_TASK && kind != SWITCH_IN)
        thread = cpu->running;
    if (!thread || thread->dead)
        return true;
    thread->last_ts = event->ts;
    if (cpu)
        cpu->last_ts = event->ts;
    if (kind == SWITCH_IN) {
        if (!cpu || cpu->running != thread)
            sched_come_on(trace, cpu, thread);
    } else if (thread->state == STATE_RUNNING || !thread->state_row) {
        /* The record does not say how it sleeps, nor when it is woken. */
        bool preempted = kind == SWITCH_PREEMPTED;
        sched_go_off(trace, cpu, thread,
                     (struct task_state){preempted ? STATE_RUNNABLE : STATE_UNKNOWN,
                                         trace_intern(trace, preempted ? SPAN("R") : SPAN("?"))});
    }
    return true;
}

static const struct event_type events[] = {{SWITCH_RECORD, &layout, on_switch}, {0}};

const struct event_family perf_switches_family = {events};
