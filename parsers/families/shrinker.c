/* Slab shrinkers, which reclaim asks to free cached objects. */
#include "parsers/events/family.h"
#include "parsers/events/memory_names.h"

enum { ARG_FREED = 4, ARG_MEMCG };

/* Not exclusive: one that runs for drop_caches can allocate, and so meet another in direct reclaim. */
static const struct slice_kind shrinker = {
    "shrinker", .args = {{"nid"}, {"cache_items"}, {"total_scan"}, {"priority"}, {"freed"}, {"memcg_id"}}};

#define WHO "{shrink} {shr}: "
#define NODE_AND_CGROUP "nid: {nid} pid: {pid} memcg_id: {memcg_id} "
#define WANTED "objects to shrink {nr_objects_to_shrink} gfp_flags {gfp_flags} "
#define PAGES "pgs_scanned {pgs_scanned} lru_pgs {lru_pgs} "
#define COUNTS "cache items {cache_items} delta {delta} total_scan {total_scan}"

enum { NODE, CACHE_ITEMS, TOTAL_SCAN, PRIORITY, FUNCTION, MEMCG, SHRINKER };

static const struct event_layout start_layout = {
    .fields = {{"nid", FIELD_INTEGER, OPTIONAL},
               {"cache_items", FIELD_INTEGER, OPTIONAL},
               {"total_scan", FIELD_INTEGER},
               {"priority", FIELD_INTEGER, OPTIONAL},
               {"shrink", FIELD_FUNCTION, OPTIONAL},
               {"memcg_id", FIELD_INTEGER, OPTIONAL},
               {"shr", FIELD_POINTER, OPTIONAL},
               {"pid", FIELD_INTEGER, OPTIONAL, .raw = NO_MEMBER},
               {"nr_objects_to_shrink", FIELD_INTEGER, OPTIONAL},
               {"gfp_flags", FIELD_LABEL, OPTIONAL, .names = &gfp_names},
               {"delta", FIELD_INTEGER, OPTIONAL},
               {"pgs_scanned", FIELD_INTEGER, OPTIONAL},
               {"lru_pgs", FIELD_INTEGER, OPTIONAL}},
    .spellings = {WHO "nid: {nid} " WANTED COUNTS " priority {priority}",
                  WHO NODE_AND_CGROUP WANTED COUNTS " priority {priority}",
                  WHO "nid: {nid} " WANTED PAGES COUNTS, WHO WANTED PAGES COUNTS, WHO COUNTS},
};

static bool on_start(const struct scope *scope, const struct event *event)
{
    struct slice *slice =
        slice_begin(scope->trace, scope->thread, &shrinker, intern_field(scope, event, FUNCTION), event->ts);
    slice->identity = identity_of_object(event, SHRINKER, FUNCTION);
    copy_fields(scope, slice, event, PRIORITY + 1);
    copy_field(scope, slice, ARG_MEMCG, event, MEMCG);
    return true;
}

#define RESULTS                                                                                              \
    "unused scan count {unused_scan} new scan count {new_scan} total_scan {total_scan} "                     \
    "last shrinker return val {retval}"

enum { RESULT = NODE + 1, END_FUNCTION, END_SHRINKER };

static const struct event_layout end_layout = {
    .fields = {{"nid", FIELD_INTEGER, OPTIONAL},
               {"retval", FIELD_INTEGER},
               {"shrink", FIELD_FUNCTION, OPTIONAL},
               {"shr", FIELD_POINTER, OPTIONAL},
               {"pid", FIELD_INTEGER, OPTIONAL, .raw = NO_MEMBER},
               {"memcg_id", FIELD_INTEGER, OPTIONAL},
               {"unused_scan", FIELD_INTEGER, OPTIONAL},
               {"new_scan", FIELD_INTEGER, OPTIONAL},
               {"total_scan", FIELD_INTEGER, OPTIONAL}},
    .spellings = {WHO "nid: {nid} " RESULTS, WHO NODE_AND_CGROUP RESULTS, WHO RESULTS,
                  "last shrinker return val {retval}"},
};

static bool on_end(const struct scope *scope, const struct event *event)
{
    struct slice *slice = slice_end_of(scope->trace, scope->thread, &shrinker,
                                       identity_of_object(event, END_SHRINKER, END_FUNCTION), event->ts);
    /* Kernels that give no node may return what is still cached, rather than what was freed. */
    if (slice && event_has(event, NODE) && event_has(event, RESULT))
        slice_set_number(scope->trace, slice, ARG_FREED, (int32_t)event_number(event, RESULT));
    return slice || unmatched_end(scope, event);
}

static const struct event_type events[] = {
    {"mm_shrink_slab_start", &start_layout, on_start},
    {"mm_shrink_slab_end", &end_layout, on_end},
    {0},
};

const struct event_family shrinker_family = {events};
