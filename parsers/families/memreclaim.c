/* Direct reclaim, which stalls the thread that wants memory, and kswapd's background reclaim. */
#include "parsers/events/family.h"

enum { DIRECT_ORDER, DIRECT_GFP, DIRECT_RECLAIMED };

static const struct slice_kind direct_reclaim = {"memreclaim", .exclusive = true,
                                                 .args = {{"order"}, {"gfp", ARG_TEXT}, {"nr_reclaimed"}}};

enum { KSWAPD_NID, KSWAPD_ORDER };

static const struct slice_kind kswapd = {"memreclaim", .exclusive = true, .args = {{"nid"}, {"order"}}};

static const struct event_layout begin_layout = {
    .fields = {{"order", FIELD_INTEGER}, {"gfp_flags", FIELD_LABEL}},
    .spellings = {"order={order} gfp_flags={gfp_flags}"},
};

static bool on_direct_begin(const struct scope *scope, const struct event *event)
{
    struct trace *trace = scope->trace;
    string_id name = trace_intern(trace, SPAN("direct reclaim"));
    struct slice *slice = slice_begin(trace, scope->thread, &direct_reclaim, name, event->ts);
    slice_set_number(trace, slice, DIRECT_ORDER, event_number(event, DIRECT_ORDER));
    slice_set_text(trace, slice, DIRECT_GFP, event_text(event, DIRECT_GFP));
    return true;
}

static const struct event_layout end_layout = {
    .fields = {{"nr_reclaimed", FIELD_INTEGER}},
    .spellings = {"nr_reclaimed={nr_reclaimed}"},
};

static bool on_direct_end(const struct scope *scope, const struct event *event)
{
    struct slice *slice = slice_end(scope->trace, scope->thread, &direct_reclaim, event->ts);
    if (!slice)
        return unmatched_end(scope, event);
    slice_set_number(scope->trace, slice, DIRECT_RECLAIMED, event_number(event, 0));
    return true;
}

/* For each kswapd thread, its latest slice. */
struct kswapd_slices {
    struct map by_utid;
};

static const struct event_layout wake_layout = {.fields = {{"nid", FIELD_INTEGER}, {"order", FIELD_INTEGER}}};

static bool on_kswapd_wake(const struct scope *scope, const struct event *event)
{
    struct trace *trace = scope->trace;
    struct kswapd_slices *latest = scope->state;
    struct map_key key = {.c = scope->thread->utid};
    int64_t nid = event_number(event, KSWAPD_NID), order = event_number(event, KSWAPD_ORDER);
    struct slice *slice = slice_if_open(trace, map_get(&latest->by_utid, key));
    if (slice) {
        if (order > slice_number(trace, slice, KSWAPD_ORDER))
            slice_set_number(trace, slice, KSWAPD_ORDER, order);
        return true;
    }
    string_id name =
        scope->thread->name ? scope->thread->name : trace_intern_format(trace, "kswapd%d", (int)nid);
    slice = slice_begin(trace, scope->thread, &kswapd, name, event->ts);
    slice_set_number(trace, slice, KSWAPD_NID, nid);
    slice_set_number(trace, slice, KSWAPD_ORDER, order);
    if (slice_id(trace, slice))
        trace_check(trace, map_put(&latest->by_utid, key, slice_id(trace, slice)));
    return true;
}

static const struct event_layout sleep_layout = {.fields = {{"nid", FIELD_INTEGER}}};

static bool on_kswapd_sleep(const struct scope *scope, const struct event *event)
{
    return slice_end(scope->trace, scope->thread, &kswapd, event->ts) || unmatched_end(scope, event);
}

static void release(void *state)
{
    map_free(&((struct kswapd_slices *)state)->by_utid);
}

static const struct event_type events[] = {
    {"mm_vmscan_direct_reclaim_begin", &begin_layout, on_direct_begin},
    {"mm_vmscan_direct_reclaim_end", &end_layout, on_direct_end},
    {"mm_vmscan_kswapd_wake", &wake_layout, on_kswapd_wake},
    {"mm_vmscan_kswapd_sleep", &sleep_layout, on_kswapd_sleep},
    {0},
};

const struct event_family memreclaim_family = {events, .state_size = sizeof(struct kswapd_slices),
                                               .release = release};
