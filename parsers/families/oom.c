/* Tasks killed for memory, by the OOM killer or by Android's in-kernel low memory killer. */
#include "parsers/events/family.h"

static const struct slice_kind oom_kill = {"oom", .args = {{"victim_tid"},
                                                           {"victim_name", ARG_TEXT},
                                                           {"total_vm_kb"},
                                                           {"anon_rss_kb"},
                                                           {"file_rss_kb"},
                                                           {"shmem_rss_kb"},
                                                           {"uid"},
                                                           {"oom_score_adj"}}};

static const struct event_layout victim_layout = {
    .fields = {{"pid", FIELD_INTEGER},
               {"comm", FIELD_TEXT, OPTIONAL},
               {"total-vm", FIELD_INTEGER, OPTIONAL, .raw = "total_vm"},
               {"anon-rss", FIELD_INTEGER, OPTIONAL, .raw = "anon_rss"},
               {"file-rss", FIELD_INTEGER, OPTIONAL, .raw = "file_rss"},
               {"shmem-rss", FIELD_INTEGER, OPTIONAL, .raw = "shmem_rss"},
               {"uid", FIELD_INTEGER, OPTIONAL},
               {"oom_score_adj", FIELD_SHORT, OPTIONAL},
               {"pgtables", FIELD_INTEGER, OPTIONAL}},
    .spellings = {"pid={pid} comm={comm} total-vm={total-vm}kB anon-rss={anon-rss}kB file-rss:{file-rss}kB "
                  "shmem-rss:{shmem-rss}kB uid={uid} pgtables={pgtables}kB oom_score_adj={oom_score_adj}"},
};

static bool on_victim(const struct scope *scope, const struct event *event)
{
    copy_fields(scope, add_instant(scope, event, &oom_kill, SPAN("oom kill")), event,
                (int)kind_arg_count(&oom_kill));
    return true;
}

static const struct slice_kind lowmemory_kill = {
    "oom",
    .args = {{"victim_tid"}, {"victim_name", ARG_TEXT}, {"cache_kb"}, {"cache_limit_kb"}, {"free_kb"}}};

static const struct event_layout lowmemory_layout = {
    .fields = {{"pid", FIELD_INTEGER},
               {"comm", FIELD_TEXT},
               {"pagecache_size", FIELD_INTEGER},
               {"pagecache_limit", FIELD_INTEGER},
               {"free", FIELD_INTEGER}},
    .spellings = {"{comm} ({pid}), page cache {pagecache_size}kB (limit {pagecache_limit}kB), free {free}Kb"},
};

static bool on_lowmemory(const struct scope *scope, const struct event *event)
{
    copy_fields(scope, add_instant(scope, event, &lowmemory_kill, SPAN("lowmemory kill")), event,
                (int)kind_arg_count(&lowmemory_kill));
    return true;
}

enum { PID, COMM, SCORE };

static const struct event_layout score_layout = {
    .fields = {{"pid", FIELD_INTEGER}, {"comm", FIELD_TEXT}, {"oom_score_adj", FIELD_SHORT}},
    .spellings = {"pid={pid} comm={comm} oom_score_adj={oom_score_adj}"},
    .partial = true,
};

/* The score is a process's. It is set through /proc/PID, so a task of no known process is a main thread. */
static bool on_score(const struct scope *scope, const struct event *event)
{
    struct trace *trace = scope->trace;
    const struct thread *thread = named_thread(scope, event_number(event, PID), event_text(event, COMM));
    if (!thread || !event_has(event, SCORE))
        return false;
    row_id upid = thread->upid ? thread->upid : process_get(trace, thread->tid);
    counter_set(trace, counter_get(trace, "oom", SPAN("oom_score_adj"), NO_CPU, upid),
                event_number(event, SCORE));
    return true;
}

static const struct event_type events[] = {
    {"oom_score_adj_update", &score_layout, on_score},
    {"mark_victim", &victim_layout, on_victim},
    {"lowmemory_kill", &lowmemory_layout, on_lowmemory},
    {0},
};

const struct event_family oom_family = {events};
