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
               {"comm", FIELD_TEXT, .optional = true},
               {"total_vm", FIELD_INTEGER, .optional = true},
               {"anon_rss", FIELD_INTEGER, .optional = true},
               {"file_rss", FIELD_INTEGER, .optional = true},
               {"shmem_rss", FIELD_INTEGER, .optional = true},
               {"uid", FIELD_INTEGER, .optional = true},
               {"oom_score_adj", FIELD_INTEGER, .optional = true}},
    .spellings = {"pid={pid} comm={comm} total-vm={total_vm}kB anon-rss={anon_rss}kB file-rss:{file_rss}kB "
                  "shmem-rss:{shmem_rss}kB uid={uid} pgtables={_} oom_score_adj={oom_score_adj}"},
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

static const struct event_type events[] = {
    {"mark_victim", &victim_layout, on_victim},
    {"lowmemory_kill", &lowmemory_layout, on_lowmemory},
    {0},
};

const struct event_family oom_family = {events};
