/* Reclaim within one memory cgroup that is over its limit, or within one NUMA node. */
#include "parsers/events/family.h"

enum { ORDER, GFP, NODE, RECLAIMED };
enum { MEMCG, MEMCG_SOFT_LIMIT, NODE_RECLAIM };

/* clang-format off */
#define ARGS {{"order"}, {"gfp", ARG_TEXT}, {"nid"}, {"nr_reclaimed"}}
/* clang-format on */

static const struct {
    struct slice_kind kind;
    const char *name;
} reclaims[] = {
    [MEMCG] = {{"memcg_reclaim", true, ARGS}, "memcg reclaim"},
    [MEMCG_SOFT_LIMIT] = {{"memcg_reclaim", true, ARGS}, "memcg soft limit reclaim"},
    [NODE_RECLAIM] = {{"node_reclaim", true, ARGS}, "node reclaim"},
};

static const struct event_layout begin_layout = {
    .fields = {{"order", FIELD_INTEGER},
               {"gfp_flags", FIELD_LABEL},
               {"nid", FIELD_INTEGER, .optional = true}},
};

static bool on_begin(const struct scope *scope, const struct event *event)
{
    string_id name = trace_intern(scope->trace, span_of(reclaims[scope->variant].name));
    struct slice *slice =
        slice_begin(scope->trace, scope->thread, &reclaims[scope->variant].kind, name, event->ts);
    copy_fields(scope, slice, event, RECLAIMED);
    return true;
}

static const struct event_layout end_layout = {.fields = {{"nr_reclaimed", FIELD_INTEGER}}};

static bool on_end(const struct scope *scope, const struct event *event)
{
    struct slice *slice = slice_end(scope->trace, scope->thread, &reclaims[scope->variant].kind, event->ts);
    if (slice)
        copy_field(scope, slice, RECLAIMED, event, 0);
    return slice || unmatched_end(scope, event);
}

static const struct event_type events[] = {
    {"mm_vmscan_memcg_reclaim_begin", &begin_layout, on_begin, MEMCG},
    {"mm_vmscan_memcg_reclaim_end", &end_layout, on_end, MEMCG},
    {"mm_vmscan_memcg_softlimit_reclaim_begin", &begin_layout, on_begin, MEMCG_SOFT_LIMIT},
    {"mm_vmscan_memcg_softlimit_reclaim_end", &end_layout, on_end, MEMCG_SOFT_LIMIT},
    {"mm_vmscan_node_reclaim_begin", &begin_layout, on_begin, NODE_RECLAIM},
    {"mm_vmscan_node_reclaim_end", &end_layout, on_end, NODE_RECLAIM},
    {0},
};

const struct event_family local_reclaim_family = {events};
