/* Tasks that move to another cgroup. */
#include "parsers/families/cgroup.h"

#include "parsers/events/family.h"

string_id thread_cgroup(const struct trace *trace, const struct thread *thread)
{
    const struct thread *leader =
        thread->upid ? ROW(trace->threads.processes, thread->upid)->main_thread : NULL;
    bool moved_along = leader && leader->cgroup_is_of_process && leader->cgroup_ts > thread->cgroup_ts &&
                       (thread->end_ts == NO_TIME || thread->end_ts >= leader->cgroup_ts);
    return moved_along ? leader->cgroup : thread->cgroup;
}

enum { PID, COMM, ROOT, PATH };

static const struct event_layout layout = {
    .fields = {{"pid", FIELD_INTEGER},
               {"comm", FIELD_TEXT},
               {"dst_root", FIELD_INTEGER},
               {"dst_path", FIELD_TEXT, OPTIONAL, .verbatim = true}},
    .spellings = {"dst_root={dst_root} {*} dst_path={dst_path} pid={pid} comm={comm}"},
    .partial = true,
};

static bool on_attach(const struct scope *scope, const struct event *event)
{
    struct thread *thread = named_thread(scope, event_number(event, PID), event_text(event, COMM));
    if (!thread)
        return false;
    thread->cgroup = intern_field(scope, event, PATH);
    thread->cgroup_ts = event->ts;
    /* Root 0 is cgroup v2, where a process moves as a whole and the event names its main thread. */
    thread->cgroup_is_of_process = event_number(event, ROOT) == 0;
    return true;
}

static const struct event_type events[] = {
    {"cgroup_attach_task", &layout, on_attach},
    {"cgroup_transfer_tasks", &layout, on_attach},
    {0},
};

const struct event_family cgroup_family = {events};
