/* Compaction, which moves a zone's pages to make larger free blocks, and kcompactd, which does so in the
 * background. */
#include "parsers/events/family.h"

enum { MODE, STATUS };

static const struct slice_kind compaction = {"compaction", .exclusive = true,
                                             .args = {{"mode", ARG_TEXT}, {"status", ARG_TEXT}}};

static const struct label_names mode_names = {NAMES_OF_TRUTH("async", "sync")};

static const struct label_names status_names = {
    NAMES_BY_NUMBER("not_suitable_zone", "skipped", "deferred", "no_suitable_page", "continue", "complete",
                    "partial_skipped", "contended", "success"),
    /* The oldest kernels, which give no mode, number the results differently. */
    .only_with = 1U << MODE};

#define ZONE "zone_start={zone_start} migrate_pfn={migrate_pfn} free_pfn={free_pfn} zone_end={zone_end}"

static const struct event_layout layout = {
    .fields = {{"mode", FIELD_LABEL, OPTIONAL, .raw = "sync", &mode_names},
               {"status", FIELD_LABEL, OPTIONAL, .names = &status_names},
               {"zone_start", FIELD_INTEGER, OPTIONAL},
               {"migrate_pfn", FIELD_INTEGER, OPTIONAL, .raw = "migrate_pfn|migrate_start"},
               {"free_pfn", FIELD_INTEGER, OPTIONAL, .raw = "free_pfn|free_start"},
               {"zone_end", FIELD_INTEGER, OPTIONAL}},
    .spellings = {ZONE ", mode={mode} status={status}", ZONE ", mode={mode}"},
};

static bool on_begin(const struct scope *scope, const struct event *event)
{
    string_id name = trace_intern(scope->trace, SPAN("compaction"));
    copy_field(scope, slice_begin(scope->trace, scope->thread, &compaction, name, event->ts), MODE, event,
               MODE);
    return true;
}

static bool on_end(const struct scope *scope, const struct event *event)
{
    struct slice *slice = slice_end(scope->trace, scope->thread, &compaction, event->ts);
    if (slice)
        copy_field(scope, slice, STATUS, event, STATUS);
    return slice || unmatched_end(scope, event);
}

enum { NODE, ORDER };

static const struct slice_kind kcompactd = {"kcompactd", .args = {{"nid"}, {"order"}}};

static const struct event_layout kcompactd_layout = {
    .fields = {{"nid", FIELD_INTEGER},
               {"order", FIELD_INTEGER, OPTIONAL},
               {"classzone_idx", FIELD_LABEL, OPTIONAL, .raw = "highest_zoneidx|classzone_idx"}},
    .spellings = {"nid={nid} order={order} classzone_idx={classzone_idx}", "nid={nid}"},
};

static bool on_kcompactd_wake(const struct scope *scope, const struct event *event)
{
    struct trace *trace = scope->trace;
    struct async_key key = {&kcompactd, scope->thread->utid};
    if (async_peek(trace, key, scope->cpu))
        return true;
    string_id name = scope->thread->name
                         ? scope->thread->name
                         : trace_intern_format(trace, "kcompactd%d", (int)event_number(event, NODE));
    copy_fields(scope, async_begin(trace, key, scope->thread, scope->cpu, name, NO_STRING), event, ORDER + 1);
    return true;
}

/* It also goes to sleep after each of the checks that it wakes itself for. */
static bool on_kcompactd_sleep(const struct scope *scope, const struct event *event)
{
    (void)event;
    async_end(scope->trace, (struct async_key){&kcompactd, scope->thread->utid}, scope->thread, scope->cpu);
    return true;
}

static const struct event_type events[] = {
    {"mm_compaction_begin", &layout, on_begin},
    {"mm_compaction_end", &layout, on_end},
    {"mm_compaction_kcompactd_wake", &kcompactd_layout, on_kcompactd_wake},
    {"mm_compaction_kcompactd_sleep", &kcompactd_layout, on_kcompactd_sleep},
    {0},
};

const struct event_family compaction_family = {events};
