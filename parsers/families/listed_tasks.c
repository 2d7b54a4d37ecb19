/* Threads and processes as a recorder found them in /proc, or as a program described its own. */
#include "parsers/families/listed_tasks.h"

#include "parsers/events/data_records.h"

struct thread *listed_thread(struct trace *trace, int32_t tid, int32_t pid)
{
    if (tid <= 0)
        return NULL;
    struct thread *thread = thread_find(trace, tid);
    /* A thread never changes its process, so another process means that the number has been used again. */
    if (!thread || (pid > 0 && pid != thread->pid && thread->pid_source >= PID_FROM_DUMP &&
                    !thread->running_on && (thread->dead || thread->pid_source == PID_FROM_DUMP)))
        thread = thread_create(trace, tid);
    thread_set_pid(trace, thread, pid, PID_FROM_DUMP);
    return thread;
}

static const struct event_layout layout = {
    .fields = {[TASK_THREAD_NAME] = {"thread_name", FIELD_TEXT, OPTIONAL},
               [TASK_PROCESS_NAME] = {"process_name", FIELD_TEXT, OPTIONAL}},
};

static bool on_task(const struct scope *scope, const struct event *event)
{
    struct thread *thread = listed_thread(scope->trace, event->tid, event->pid);
    if (thread && event_has(event, TASK_THREAD_NAME))
        thread_set_name(scope->trace, thread, event_text(event, TASK_THREAD_NAME), NAME_FROM_DUMP);
    if (event_has(event, TASK_PROCESS_NAME))
        process_set_name(scope->trace, event->pid, event_text(event, TASK_PROCESS_NAME));
    return true;
}

static const struct event_type events[] = {{TASK_RECORD, &layout, on_task}, {0}};

const struct event_family listed_tasks_family = {events};
