/* Each display's vertical blanks. */
#include "parsers/events/family.h"

enum { CRTC, SEQUENCE, TIME, FIELD_COUNT };

static const struct slice_kind vblank = {"vblank", .args = {{"crtc"}, {"seq"}, {"time"}}};

static const struct event_layout layout = {
    .fields = {{"crtc", FIELD_INTEGER}, {"seq", FIELD_INTEGER}, {"time", FIELD_INTEGER, .optional = true}},
};

static bool on_vblank(const struct scope *scope, const struct event *event)
{
    string_id track = trace_intern_format(scope->trace, "crtc %d", (int)event_number(event, CRTC));
    copy_fields(scope, add_track_instant(scope, event, &vblank, track, SPAN("vblank")), event, FIELD_COUNT);
    return true;
}

static const struct event_type events[] = {{"drm_vblank_event", &layout, on_vblank}, {0}};

const struct event_family vblank_family = {events};
