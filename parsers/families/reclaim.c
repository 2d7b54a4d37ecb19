/* Reclaim that stalls the thread that wants memory: in the whole system, in a memory cgroup that is over its
 * limit, or in one NUMA node. */
#include "parsers/events/family.h"
#include "parsers/events/memory_names.h"

enum { DIRECT, MEMCG, MEMCG_SOFT_LIMIT, NODE_RECLAIM };
enum { ARG_ORDER, ARG_GFP, ARG_NODE, ARG_RECLAIMED, ARG_MEMCG };

/* clang-format off */
#define ARGS {{"order"}, {"gfp", ARG_TEXT}, {"nid"}, {"nr_reclaimed"}, {"memcg_id"}}
/* clang-format on */

static const struct {
    struct slice_kind kind;
    const char *name;
} reclaims[] = {
    [DIRECT] = {{"memreclaim", true, ARGS}, "direct reclaim"},
    [MEMCG] = {{"memcg_reclaim", true, ARGS}, "memcg reclaim"},
    [MEMCG_SOFT_LIMIT] = {{"memcg_reclaim", true, ARGS}, "memcg soft limit reclaim"},
    [NODE_RECLAIM] = {{"node_reclaim", true, ARGS}, "node reclaim"},
};

enum { BEGIN_MEMCG = ARG_NODE + 1 };

static const struct event_layout begin_layout = {
    .fields = {{"order", FIELD_INTEGER},
               {"gfp_flags", FIELD_LABEL, OPTIONAL, .names = &gfp_names},
               {"nid", FIELD_INTEGER, OPTIONAL},
               {"memcg_id", FIELD_INTEGER, OPTIONAL},
               {"pid", FIELD_INTEGER, OPTIONAL, .raw = NO_MEMBER},
               {"may_writepage", FIELD_INTEGER, OPTIONAL},
               {"classzone_idx", FIELD_INTEGER, OPTIONAL}},
    .spellings = {"order={order} gfp_flags={gfp_flags}",
                  "order={order} gfp_flags={gfp_flags} pid={pid} memcg_id={memcg_id}",
                  "nid={nid} order={order} gfp_flags={gfp_flags}"},
};

static bool on_begin(const struct scope *scope, const struct event *event)
{
    string_id name = trace_intern(scope->trace, span_of(reclaims[scope->variant].name));
    struct slice *slice =
        slice_begin(scope->trace, scope->thread, &reclaims[scope->variant].kind, name, event->ts);
    copy_fields(scope, slice, event, ARG_NODE + 1);
    copy_field(scope, slice, ARG_MEMCG, event, BEGIN_MEMCG);
    return true;
}

enum { END_RECLAIMED, END_MEMCG };

static const struct event_layout end_layout = {
    .fields = {{"nr_reclaimed", FIELD_INTEGER},
               {"memcg_id", FIELD_INTEGER, OPTIONAL},
               {"pid", FIELD_INTEGER, OPTIONAL, .raw = NO_MEMBER}},
    .spellings = {"nr_reclaimed={nr_reclaimed}", "nr_reclaimed={nr_reclaimed} pid={pid} memcg_id={memcg_id}"},
};

static bool on_end(const struct scope *scope, const struct event *event)
{
    struct slice *slice = slice_end(scope->trace, scope->thread, &reclaims[scope->variant].kind, event->ts);
    if (!slice)
        return unmatched_end(scope, event);
    copy_field(scope, slice, ARG_RECLAIMED, event, END_RECLAIMED);
    copy_field(scope, slice, ARG_MEMCG, event, END_MEMCG);
    return true;
}

static const struct event_type events[] = {
    {"mm_vmscan_direct_reclaim_begin", &begin_layout, on_begin, DIRECT},
    {"mm_vmscan_direct_reclaim_end", &end_layout, on_end, DIRECT},
    {"mm_vmscan_memcg_reclaim_begin", &begin_layout, on_begin, MEMCG},
    {"mm_vmscan_memcg_reclaim_end", &end_layout, on_end, MEMCG},
    {"mm_vmscan_memcg_softlimit_reclaim_begin", &begin_layout, on_begin, MEMCG_SOFT_LIMIT},
    {"mm_vmscan_memcg_softlimit_reclaim_end", &end_layout, on_end, MEMCG_SOFT_LIMIT},
    {"mm_vmscan_node_reclaim_begin", &begin_layout, on_begin, NODE_RECLAIM},
    {"mm_vmscan_node_reclaim_end", &end_layout, on_end, NODE_RECLAIM},
    {0},
};

const struct event_family reclaim_family = {events};
