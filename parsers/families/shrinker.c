/* Slab shrinkers, which reclaim asks to free cached objects. */
#include "parsers/events/family.h"

enum { NODE, CACHE_ITEMS, TOTAL_SCAN, PRIORITY, FUNCTION, FREED = FUNCTION };

/* Not exclusive: one that runs for drop_caches can allocate, and so meet another in direct reclaim. */
static const struct slice_kind shrinker = {
    "shrinker", .args = {{"nid"}, {"cache_items"}, {"total_scan"}, {"priority"}, {"freed"}}};

#define COUNTS "objects to shrink {*} cache items {cache_items} delta {_} total_scan {total_scan}"

static const struct event_layout start_layout = {
    .fields = {{"nid", FIELD_INTEGER, .optional = true},
               {"cache_items", FIELD_INTEGER},
               {"total_scan", FIELD_INTEGER},
               {"priority", FIELD_INTEGER, .optional = true},
               {"shrink", FIELD_LABEL}},
    .spellings = {"{shrink} {*} nid: {nid} " COUNTS " priority {priority}", "{shrink} {*} nid: {nid} " COUNTS,
                  "{shrink} {*} " COUNTS},
};

static bool on_start(const struct scope *scope, const struct event *event)
{
    string_id name = trace_intern(scope->trace, symbol_name(event_text(event, FUNCTION)));
    copy_fields(scope, slice_begin(scope->trace, scope->thread, &shrinker, name, event->ts), event, FUNCTION);
    return true;
}

static const struct event_layout end_layout = {
    .fields = {{"retval", FIELD_INTEGER}},
    .spellings = {"{*} last shrinker return val {retval}"},
};

static bool on_end(const struct scope *scope, const struct event *event)
{
    struct slice *slice = slice_end(scope->trace, scope->thread, &shrinker, event->ts);
    if (slice)
        slice_set_number(scope->trace, slice, FREED, (int32_t)event_number(event, 0));
    return slice || unmatched_end(scope, event);
}

static const struct event_type events[] = {
    {"mm_shrink_slab_start", &start_layout, on_start},
    {"mm_shrink_slab_end", &end_layout, on_end},
    {0},
};

const struct event_family shrinker_family = {events};
