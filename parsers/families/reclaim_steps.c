/* What a reclaimer does: it scans pages, writes dirty ones out, and is made to wait. */
#include "parsers/model/reclaim_steps.h"
#include "parsers/events/family.h"

const struct row_type reclaim_steps = {sizeof(struct reclaim_step)};

static bool add_step(const struct scope *scope, const struct event *event, int64_t amount, int64_t reclaimed)
{
    /* The kernel counts in batches, so more than this is no count, and sums of it could overflow. */
    const uint64_t most = UINT64_C(1) << 42;
    if ((uint64_t)amount > most || (uint64_t)reclaimed > most)
        return false;
    struct reclaim_step *step = row_set_add(scope->trace, &reclaim_steps);
    if (step)
        *step =
            (struct reclaim_step){event->ts, amount, reclaimed, scope->thread->utid, (uint8_t)scope->variant};
    return true;
}

static const struct label_names lru_names = {
    NAMES_BY_NUMBER("inactive_anon", "active_anon", "inactive_file", "active_file", "unevictable")};

enum { EXAMINED = 3, LRU = 6 };

static const struct event_layout isolate_layout = {
    .fields = {{"classzone", FIELD_INTEGER, OPTIONAL, .raw = "highest_zoneidx|classzone_idx"},
               {"order", FIELD_INTEGER, OPTIONAL},
               {"nr_requested", FIELD_INTEGER, OPTIONAL},
               {"nr_scanned", FIELD_INTEGER},
               {"nr_skipped", FIELD_INTEGER, OPTIONAL},
               {"nr_taken", FIELD_INTEGER, OPTIONAL},
               {"lru", FIELD_LABEL, OPTIONAL, .names = &lru_names}},
    .spellings = {"classzone={classzone} order={order} nr_requested={nr_requested} nr_scanned={nr_scanned} "
                  "nr_skipped={nr_skipped} nr_taken={nr_taken} lru={lru}"},
};

/* The active lists are only aged, and an old kernel does not say which list it was. */
static bool on_isolate(const struct scope *scope, const struct event *event)
{
    bool inactive = event_has(event, LRU) && span_starts_with(event_text(event, LRU), SPAN("inactive_"));
    return !inactive || add_step(scope, event, event_number(event, EXAMINED), 0);
}

static const struct flag_name writeback_flags[] = {
    {1, "RECLAIM_WB_ANON"}, {2, "RECLAIM_WB_FILE"},  {16, "RECLAIM_WB_MIXED"},
    {4, "RECLAIM_WB_SYNC"}, {8, "RECLAIM_WB_ASYNC"}, {0, "RECLAIM_WB_NONE"},
};
static const struct label_names writeback_names = {.flags = writeback_flags};

enum { SCANNED = 1, RECLAIMED };

static const struct event_layout scan_layout = {
    .fields = {{"nid", FIELD_INTEGER, OPTIONAL},
               {"nr_scanned", FIELD_INTEGER},
               {"nr_reclaimed", FIELD_INTEGER},
               {"nr_dirty", FIELD_INTEGER, OPTIONAL},
               {"nr_writeback", FIELD_INTEGER, OPTIONAL},
               {"nr_congested", FIELD_INTEGER, OPTIONAL},
               {"nr_immediate", FIELD_INTEGER, OPTIONAL},
               {"nr_activate_anon", FIELD_INTEGER, OPTIONAL, .raw = "nr_activate0"},
               {"nr_activate_file", FIELD_INTEGER, OPTIONAL, .raw = "nr_activate1"},
               {"nr_ref_keep", FIELD_INTEGER, OPTIONAL},
               {"nr_unmap_fail", FIELD_INTEGER, OPTIONAL},
               {"priority", FIELD_INTEGER, OPTIONAL},
               {"flags", FIELD_LABEL, OPTIONAL, .raw = "reclaim_flags", &writeback_names},
               {"nr_activate", FIELD_INTEGER, OPTIONAL},
               {"zid", FIELD_INTEGER, OPTIONAL}},
    .spellings =
        {"nid={nid} nr_scanned={nr_scanned} nr_reclaimed={nr_reclaimed} nr_dirty={nr_dirty} "
         "nr_writeback={nr_writeback} nr_congested={nr_congested} nr_immediate={nr_immediate} "
         "nr_activate_anon={nr_activate_anon} nr_activate_file={nr_activate_file} "
         "nr_ref_keep={nr_ref_keep} nr_unmap_fail={nr_unmap_fail} priority={priority} flags={flags}"},
};

static bool on_scan(const struct scope *scope, const struct event *event)
{
    return add_step(scope, event, event_number(event, SCANNED), event_number(event, RECLAIMED));
}

static const struct event_layout write_layout = {
    .fields = {{"page", FIELD_POINTER, OPTIONAL, .raw = NO_MEMBER},
               {"pfn", FIELD_INTEGER, OPTIONAL},
               {"flags", FIELD_LABEL, OPTIONAL, .raw = "reclaim_flags", &writeback_names}},
    .spellings = {"page={page} pfn={pfn} flags={flags}"},
};

static bool on_write(const struct scope *scope, const struct event *event)
{
    return add_step(scope, event, 1, 0);
}

static const struct flag_name throttle_flags[] = {
    {1, "VMSCAN_THROTTLE_WRITEBACK"}, {2, "VMSCAN_THROTTLE_ISOLATED"}, {4, "VMSCAN_THROTTLE_NOPROGRESS"},
    {8, "VMSCAN_THROTTLE_CONGESTED"}, {0, "VMSCAN_THROTTLE_NONE"},
};
static const struct label_names throttle_names = {.flags = throttle_flags};

enum { DELAYED = 2 };

static const struct event_layout throttled_layout = {
    .fields = {{"nid", FIELD_INTEGER, OPTIONAL},
               {"usec_timeout", FIELD_INTEGER, OPTIONAL},
               {"usect_delayed", FIELD_INTEGER, .raw = "usec_delayed"},
               {"reason", FIELD_LABEL, OPTIONAL, .names = &throttle_names}},
    .spellings = {"nid={nid} usec_timeout={usec_timeout} usect_delayed={usect_delayed} reason={reason}"},
};

static bool on_throttled(const struct scope *scope, const struct event *event)
{
    int64_t microseconds = event_number(event, DELAYED);
    return microseconds == (int32_t)microseconds && add_step(scope, event, microseconds * 1000, 0);
}

static const struct event_type events[] = {
    {"mm_vmscan_lru_isolate", &isolate_layout, on_isolate, RECLAIM_EXAMINE},
    {"mm_vmscan_lru_shrink_inactive", &scan_layout, on_scan, RECLAIM_SCAN},
    {"mm_vmscan_writepage", &write_layout, on_write, RECLAIM_WRITE},
    {"mm_vmscan_write_folio", &write_layout, on_write, RECLAIM_WRITE},
    {"mm_vmscan_throttled", &throttled_layout, on_throttled, RECLAIM_THROTTLE},
    {0},
};

const struct event_family reclaim_steps_family = {events};
