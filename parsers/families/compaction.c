/* Compaction, which moves a zone's pages to make larger free blocks, and kcompactd, which does so in the
 * background. */
#include "parsers/events/family.h"
#include "parsers/events/memory_names.h"

enum { MODE, STATUS, ZONE_START, ARG_ORDER = ZONE_START, ARG_GFP };

static const struct slice_kind compaction = {
    "compaction", .exclusive = true,
    .args = {{"mode", ARG_TEXT}, {"status", ARG_TEXT}, {"order"}, {"gfp", ARG_TEXT}}};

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

/* The allocation for which a thread compacts one zone after another, until it succeeds. */
struct allocation {
    bool known;
    int64_t order;
    string_id gfp;
};

struct allocations {
    VEC(struct allocation) by_utid;
};

/* NULL if memory ran out. */
static struct allocation *allocation_of(const struct scope *scope)
{
    struct allocations *allocations = scope->state;
    row_id utid = scope->thread->utid;
    return trace_check(scope->trace, VEC_EXTEND(&allocations->by_utid, (size_t)utid + 1))
               ? &allocations->by_utid.items[utid]
               : NULL;
}

enum { WANTED_ORDER, WANTED_GFP };

static const struct event_layout try_layout = {
    .fields = {{"order", FIELD_INTEGER}, {"gfp_mask", FIELD_LABEL, OPTIONAL, .names = &gfp_names}},
    .spellings = {"order={order} gfp_mask={gfp_mask} {*}"},
    .partial = true,
};

static bool on_try(const struct scope *scope, const struct event *event)
{
    struct allocation *allocation = allocation_of(scope);
    if (allocation)
        *allocation = (struct allocation){event_has(event, WANTED_ORDER), event_number(event, WANTED_ORDER),
                                          intern_field(scope, event, WANTED_GFP)};
    return true;
}

static bool on_begin(const struct scope *scope, const struct event *event)
{
    struct trace *trace = scope->trace;
    struct slice *slice =
        slice_begin(trace, scope->thread, &compaction, trace_intern(trace, SPAN("compaction")), event->ts);
    slice->identity = identity_of(event, ZONE_START, ZONE_START);
    copy_field(scope, slice, MODE, event, MODE);
    const struct allocation *allocation = allocation_of(scope);
    if (allocation && allocation->known)
        slice_set_number(trace, slice, ARG_ORDER, allocation->order);
    if (allocation && allocation->gfp)
        slice_set_number(trace, slice, ARG_GFP, allocation->gfp);
    return true;
}

static bool on_end(const struct scope *scope, const struct event *event)
{
    struct allocation *allocation = allocation_of(scope);
    if (allocation && event_has(event, STATUS) && span_equals(event_text(event, STATUS), SPAN("success")))
        *allocation = (struct allocation){0};
    struct slice *slice = slice_end_of(scope->trace, scope->thread, &compaction,
                                       identity_of(event, ZONE_START, ZONE_START), event->ts);
    if (slice)
        copy_field(scope, slice, STATUS, event, STATUS);
    return slice || unmatched_end(scope, event);
}

static void release(void *state)
{
    VEC_FREE(&((struct allocations *)state)->by_utid);
}

static void gap(struct trace *trace, void *state, struct cpu *cpu)
{
    (void)trace, (void)cpu;
    release(state);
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
    {"mm_compaction_try_to_compact_pages", &try_layout, on_try},
    {"mm_compaction_begin", &layout, on_begin},
    {"mm_compaction_end", &layout, on_end},
    {"mm_compaction_kcompactd_wake", &kcompactd_layout, on_kcompactd_wake},
    {"mm_compaction_kcompactd_sleep", &kcompactd_layout, on_kcompactd_sleep},
    {0},
};

const struct event_family compaction_family = {events, .state_size = sizeof(struct allocations), .gap = gap,
                                               .release = release};
