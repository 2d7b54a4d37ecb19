#include "parsers/families/births.h"

#include "parsers/events/family.h"

/* The thread gets its row with its first event, unless an earlier one has to give up the number. */
static bool on_birth(const struct scope *scope, const struct event *event)
{
    const struct thread *earlier = thread_find(scope->trace, event->tid);
    /* perf lists the tasks that it finds as of time zero, though it may have seen some of them born. */
    if (!earlier || (earlier->last_cpu == NO_CPU && !earlier->last_ts && earlier->pid == event->pid))
        return true;
    struct thread *thread = thread_create(scope->trace, event->tid);
    thread->start_ts = thread->since_ts = event->ts;
    thread->since_locator = event->locator;
    if (event->pid == event->tid)
        thread_start_process(scope->trace, thread);
    return true;
}

static const struct event_type events[] = {{BIRTH_RECORD, NULL, on_birth}, {0}};

const struct event_family births_family = {events};
