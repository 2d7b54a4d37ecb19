/* Background reclaim: allocations that wake kswapd, its time awake, and the balancing that is its work. */
#include "parsers/events/family.h"
#include "parsers/events/memory_names.h"

enum { NODE, ORDER, GFP, RECLAIMED = GFP };

static const struct slice_kind wakeup = {"kswapd_wakeup", .args = {{"nid"}, {"order"}, {"gfp", ARG_TEXT}}};
static const struct slice_kind awake = {"memreclaim", .exclusive = true, .args = {{"nid"}, {"order"}}};
static const struct slice_kind balance = {"kswapd_balance", .exclusive = true,
                                          .args = {{"nid"}, {"order"}, {"nr_reclaimed"}}};

static const struct event_layout wake_layout = {
    .fields = {{"nid", FIELD_INTEGER},
               {"order", FIELD_INTEGER},
               {"gfp_flags", FIELD_LABEL, OPTIONAL, .names = &gfp_names},
               {"zid", FIELD_INTEGER, OPTIONAL}},
    .spellings = {"nid={nid} order={order} gfp_flags={gfp_flags}", "nid={nid} order={order}"},
};

static bool on_wakeup(const struct scope *scope, const struct event *event)
{
    copy_fields(scope, add_instant(scope, event, &wakeup, SPAN("wake kswapd")), event, GFP + 1);
    return true;
}

/* For each kswapd thread, its latest slice. */
struct kswapd_slices {
    struct map by_utid;
};

static bool on_wake(const struct scope *scope, const struct event *event)
{
    struct trace *trace = scope->trace;
    struct kswapd_slices *latest = scope->state;
    struct map_key key = {.c = scope->thread->utid};
    int64_t nid = event_number(event, NODE), order = event_number(event, ORDER);
    struct slice *slice = slice_if_open(trace, map_get(&latest->by_utid, key));
    if (slice) {
        if (order > slice_number(trace, slice, ORDER))
            slice_set_number(trace, slice, ORDER, order);
        return true;
    }
    string_id name =
        scope->thread->name ? scope->thread->name : trace_intern_format(trace, "kswapd%d", (int)nid);
    slice = slice_begin(trace, scope->thread, &awake, name, event->ts);
    copy_fields(scope, slice, event, ORDER + 1);
    if (slice_id(trace, slice))
        trace_check(trace, map_put(&latest->by_utid, key, slice_id(trace, slice)));
    return true;
}

static const struct event_layout sleep_layout = {.fields = {{"nid", FIELD_INTEGER}},
                                                 .spellings = {"nid={nid}"}};

static bool on_sleep(const struct scope *scope, const struct event *event)
{
    return slice_end(scope->trace, scope->thread, &awake, event->ts) || unmatched_end(scope, event);
}

/* Which zone has which number depends on the kernel's configuration. */
static const struct event_layout balance_layout = {
    .fields = {{"nid", FIELD_INTEGER},
               {"order", FIELD_INTEGER, OPTIONAL},
               {"nr_reclaimed", FIELD_INTEGER, OPTIONAL},
               {"highest_zoneidx", FIELD_LABEL, OPTIONAL}},
    .spellings = {"nid={nid} order={order} highest_zoneidx={highest_zoneidx}"},
};

static bool on_balance_begin(const struct scope *scope, const struct event *event)
{
    struct slice *slice =
        async_begin(scope->trace, (struct async_key){&balance, scope->thread->utid}, scope->thread,
                    scope->cpu, trace_intern(scope->trace, SPAN("balance")), NO_STRING);
    copy_fields(scope, slice, event, ORDER + 1);
    return true;
}

static bool on_balance_end(const struct scope *scope, const struct event *event)
{
    struct slice *slice =
        async_end(scope->trace, (struct async_key){&balance, scope->thread->utid}, scope->thread, scope->cpu);
    if (slice)
        copy_field(scope, slice, RECLAIMED, event, RECLAIMED);
    return slice || unmatched_end(scope, event);
}

static void release(void *state)
{
    map_free(&((struct kswapd_slices *)state)->by_utid);
}

static const struct event_type events[] = {
    {"mm_vmscan_wakeup_kswapd", &wake_layout, on_wakeup},
    {"mm_vmscan_kswapd_wake", &wake_layout, on_wake},
    {"mm_vmscan_kswapd_sleep", &sleep_layout, on_sleep},
    {"mm_vmscan_balance_pgdat_begin", &balance_layout, on_balance_begin},
    {"mm_vmscan_balance_pgdat_end", &balance_layout, on_balance_end},
    {0},
};

const struct event_family kswapd_family = {events, .state_size = sizeof(struct kswapd_slices),
                                           .release = release};
