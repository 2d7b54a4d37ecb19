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

struct thread *recorded_thread(struct trace *trace, const struct event *record)
{
    struct thread *thread = listed_thread(trace, record->tid, record->pid);
    if (thread && record->comm_size)
        thread_set_name(trace, thread, event_comm(record), NAME_FROM_PREFIX);
    return thread;
}

static const struct event_layout layout = {
    .fields = {[TASK_THREAD_NAME] = {"thread_name", FIELD_TEXT, OPTIONAL},
               [TASK_PROCESS_NAME] = {"process_name", FIELD_TEXT, OPTIONAL},
               [TASK_PARENT_PID] = {"parent_pid", FIELD_INTEGER, OPTIONAL},
               [TASK_UID] = {"uid", FIELD_INTEGER, OPTIONAL},
               [TASK_CMDLINE] = {"cmdline", FIELD_TEXT, OPTIONAL}},
};

/* /proc still lists a thread that has died, under its old name, until it is freed. */
static bool lists_successor(const struct trace *trace, const struct thread *thread, const struct event *event)
{
    if (thread->freed || !thread->dead || !event_has(event, TASK_PROCESS_NAME) || event->tid != event->pid)
        return thread->freed;
    struct span name = event_text(event, TASK_PROCESS_NAME);
    string_id listed = thread->upid ? ROW(trace->threads.processes, thread->upid)->name : NO_STRING;
    return listed && !span_equals(name, strings_text(&trace->strings, listed)) &&
           !program_has_comm(name, thread->name_text);
}

static void describe_process(const struct scope *scope, const struct event *event)
{
    struct trace *trace = scope->trace;
    process_set_name(trace, event->pid, event_text(event, TASK_PROCESS_NAME));
    row_id upid = process_get(trace, event->pid);
    row_id parent =
        event_has(event, TASK_PARENT_PID) ? process_get(trace, event_number(event, TASK_PARENT_PID)) : 0;
    if (!upid)
        return;
    struct process *process = ROW(trace->threads.processes, upid);
    process->cmdline = intern_field(scope, event, TASK_CMDLINE);
    process->parent = process->parent ? process->parent : parent; /* an orphan is listed under init */
    if (event_has(event, TASK_UID)) {
        process->has_uid = true;
        process->uid = (uint32_t)event_number(event, TASK_UID);
    }
}

static bool on_task(const struct scope *scope, const struct event *event)
{
    const struct thread *earlier = event->tid > 0 ? thread_find(scope->trace, event->tid) : NULL;
    if (earlier && lists_successor(scope->trace, earlier, event))
        thread_create(scope->trace, event->tid);
    struct thread *thread = listed_thread(scope->trace, event->tid, event->pid);
    if (thread && event_has(event, TASK_THREAD_NAME))
        thread_set_name(scope->trace, thread, event_text(event, TASK_THREAD_NAME), NAME_FROM_DUMP);
    if (event_has(event, TASK_PROCESS_NAME) || event_has(event, TASK_PARENT_PID) ||
        event_has(event, TASK_UID))
        describe_process(scope, event);
    return true;
}

static const struct event_type events[] = {{TASK_RECORD, &layout, on_task}, {0}};

const struct event_family listed_tasks_family = {events};
