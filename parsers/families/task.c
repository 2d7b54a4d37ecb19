/* A task's birth, renaming, exec and exit. */
#include "parsers/events/family.h"
#include "parsers/families/cgroup.h"

enum { PID, COMM };

static bool is_tid(int64_t number)
{
    return number > 0 && number <= INT32_MAX;
}

static struct thread *give_birth(const struct scope *scope, const struct event *event)
{
    struct thread *child = thread_create(scope->trace, (int32_t)event_number(event, PID));
    child->start_ts = event->ts;
    child->cgroup = thread_cgroup(scope->trace, scope->thread);
    child->cgroup_ts = child->cgroup ? event->ts : 0;
    sched_born(scope->trace, child, scope->thread);
    thread_set_name(scope->trace, child, event_text(event, COMM), NAME_FROM_PAYLOAD);
    return child;
}

enum { CLONE_FLAGS = COMM + 1, CLONE_PARENT_FLAG = 0x8000, CLONE_THREAD_FLAG = 0x10000 };
#define CLONE_INTO_CGROUP_FLAG INT64_C(0x200000000)

static const struct event_layout newtask_layout = {
    .fields = {{"pid", FIELD_INTEGER},
               {"comm", FIELD_TEXT},
               {"clone_flags", FIELD_HEX},
               {"oom_score_adj", FIELD_SHORT, OPTIONAL}},
    .spellings = {"pid={pid} comm={comm} clone_flags={clone_flags} oom_score_adj={oom_score_adj}"},
};

static bool on_newtask(const struct scope *scope, const struct event *event)
{
    if (!is_tid(event_number(event, PID)))
        return false;
    struct thread *child = give_birth(scope, event);
    child->fork_expected = true;
    if (event_number(event, CLONE_FLAGS) & CLONE_INTO_CGROUP_FLAG)
        child->cgroup = NO_STRING;
    if (!(event_number(event, CLONE_FLAGS) & CLONE_THREAD_FLAG)) {
        thread_start_process(scope->trace, child);
        if (child->upid && !(event_number(event, CLONE_FLAGS) & CLONE_PARENT_FLAG))
            ROW(scope->trace->threads.processes, child->upid)->parent = scope->thread->upid;
    } else if (scope->thread->tid > 0) {
        child->cloned_from = scope->thread;
    }
    if (child->cloned_from)
        thread_set_pid(scope->trace, child, scope->thread->pid, scope->thread->pid_source);
    return true;
}

enum { PARENT_PID = COMM + 1, PARENT_COMM };

static const struct event_layout fork_layout = {
    .fields = {{"child_pid", FIELD_INTEGER},
               {"child_comm", FIELD_TEXT},
               {"pid", FIELD_INTEGER, .raw = "parent_pid"},
               {"comm", FIELD_TEXT, .raw = "parent_comm"}},
    .spellings = {"comm={comm} pid={pid} child_comm={child_comm} child_pid={child_pid}",
                  "parent_comm={comm} parent_pid={pid} child_comm={child_comm} child_pid={child_pid}",
                  "parent {comm}:{pid}  child {child_comm}:{child_pid}"},
};

static bool on_fork(const struct scope *scope, const struct event *event)
{
    if (!is_tid(event_number(event, PID)) ||
        !named_thread(scope, event_number(event, PARENT_PID), event_text(event, PARENT_COMM)))
        return false;
    struct thread *child = thread_find(scope->trace, (int32_t)event_number(event, PID));
    if (child && child->fork_expected && !child->state_row && !child->dead)
        child->fork_expected = false;
    else
        give_birth(scope, event);
    return true;
}

enum { OLD_COMM = COMM + 1 };

static const struct event_layout rename_layout = {
    .fields = {{"pid", FIELD_INTEGER, OPTIONAL},
               {"newcomm", FIELD_TEXT},
               {"oldcomm", FIELD_TEXT},
               {"oom_score_adj", FIELD_SHORT, OPTIONAL}},
    .spellings = {"pid={pid} oldcomm={oldcomm} newcomm={newcomm} oom_score_adj={oom_score_adj}",
                  "oldcomm={oldcomm} newcomm={newcomm} oom_score_adj={oom_score_adj}"},
};

static bool on_rename(const struct scope *scope, const struct event *event)
{
    if (event_has(event, PID))
        return named_thread(scope, event_number(event, PID), event_text(event, OLD_COMM)) &&
               named_thread(scope, event_number(event, PID), event_text(event, COMM));
    /* Some kernels leave the pid out. A task mostly renames itself; its old name tells when it did not. */
    struct thread *thread = scope->thread;
    bool itself = thread->name_source == NAME_FROM_PAYLOAD
                      ? span_equals(thread->name_text, event_text(event, OLD_COMM))
                      : !thread->name || span_starts_with(event_text(event, OLD_COMM), thread->name_text) ||
                            span_starts_with(event_text(event, COMM), thread->name_text);
    if (itself) {
        thread_check_process_name(scope->trace, thread, event_text(event, COMM));
        thread_set_name(scope->trace, thread, event_text(event, COMM), NAME_FROM_PAYLOAD);
    }
    return true;
}

enum { OLD_PID = PID + 1, FILENAME };

static const struct event_layout exec_layout = {
    .fields = {{"pid", FIELD_INTEGER},
               {"old_pid", FIELD_INTEGER},
               {"filename", FIELD_TEXT, OPTIONAL, .verbatim = true}},
    .spellings = {"filename={filename} pid={pid} old_pid={old_pid}"},
};

/* A thread that execs becomes its process's main thread, under that one's number. */
static bool on_exec(const struct scope *scope, const struct event *event)
{
    int64_t pid = event_number(event, PID), old_pid = event_number(event, OLD_PID);
    if (!is_tid(pid) || !is_tid(old_pid))
        return false;
    struct thread *former = pid != old_pid ? thread_find(scope->trace, (int32_t)old_pid) : NULL;
    if (former && !former->dead) {
        if (former->running_on == scope->cpu)
            former->last_ts = event->ts;
        former->end_ts = event->ts;
        sched_thread_gone(scope->trace, former);
    }
    struct thread *thread = thread_get(scope->trace, (int32_t)pid, scope->cpu);
    thread_set_pid(scope->trace, thread, pid, PID_FROM_CLONE);
    if (event_has(event, FILENAME))
        thread_check_process_name(scope->trace, thread, event_text(event, FILENAME));
    return true;
}

static const struct label_names truth_names = {NAMES_OF_TRUTH("false", "true")};

static const struct event_layout exit_layout = {
    .fields = {{"pid", FIELD_INTEGER},
               {"comm", FIELD_TEXT},
               {"prio", FIELD_INTEGER, OPTIONAL},
               {"group_dead", FIELD_LABEL, OPTIONAL, .names = &truth_names}},
    .spellings = {"comm={comm} pid={pid} prio={prio}",
                  "comm={comm} pid={pid} prio={prio} group_dead={group_dead}", "task {comm}:{pid} [{prio}]"},
};

static bool on_exit_event(const struct scope *scope, const struct event *event)
{
    struct thread *thread = named_thread(scope, event_number(event, PID), event_text(event, COMM));
    if (thread)
        thread->end_ts = event->ts;
    return thread != NULL;
}

static bool on_free(const struct scope *scope, const struct event *event)
{
    int64_t tid = event_number(event, PID);
    if (!is_tid(tid))
        return tid == 0;
    struct thread *thread = thread_find(scope->trace, (int32_t)tid);
    if (!thread || thread->freed)
        thread = thread_create(scope->trace, (int32_t)tid);
    /* Freeing waits for RCU, so the number may already be another's. */
    if (!thread->dead && thread->end_ts == NO_TIME && thread->predecessor && !thread->predecessor->freed)
        thread = thread->predecessor;
    else if (thread->end_ts == NO_TIME)
        thread->end_ts = event->ts;
    thread_set_name(scope->trace, thread, event_text(event, COMM), NAME_FROM_PAYLOAD);
    sched_thread_gone(scope->trace, thread);
    thread->freed = true;
    return true;
}

static const struct event_type events[] = {
    {"task_newtask", &newtask_layout, on_newtask},
    {"sched_process_fork", &fork_layout, on_fork},
    {"task_rename", &rename_layout, on_rename},
    {"sched_process_exec", &exec_layout, on_exec},
    {"sched_process_exit", &exit_layout, on_exit_event},
    {"sched_process_free", &exit_layout, on_free},
    {0},
};

const struct event_family task_family = {events};
