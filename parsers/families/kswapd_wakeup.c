/* Allocations that find memory low, and wake kswapd. */
#include "parsers/events/family.h"

static const struct slice_kind wakeup = {"kswapd_wakeup", .args = {{"nid"}, {"order"}, {"gfp", ARG_TEXT}}};

static const struct event_layout layout = {
    .fields = {{"nid", FIELD_INTEGER},
               {"order", FIELD_INTEGER},
               {"gfp_flags", FIELD_LABEL, .optional = true}},
    .spellings = {"nid={nid} order={order} gfp_flags={gfp_flags}"},
};

static bool on_wakeup(const struct scope *scope, const struct event *event)
{
    copy_fields(scope, add_instant(scope, event, &wakeup, SPAN("wake kswapd")), event, 3);
    return true;
}

static const struct event_type events[] = {{"mm_vmscan_wakeup_kswapd", &layout, on_wakeup}, {0}};

const struct event_family kswapd_wakeup_family = {events};
