/* Android's sync framework, which came before dma_fence: timelines, waits, and the points waited for. */
#include "parsers/events/labels.h"
#include "parsers/events/rules.h"

enum { NAME, VALUE, STATE = VALUE, BEGINS };

static const struct slice_kind timeline_value = {"sync_timeline"};
static const struct slice_kind wait = {"sync_wait", .exclusive = true, .args = {{"state"}}};

static const struct event_layout value_layout = {
    .fields = {{"name", FIELD_TEXT, .verbatim = true}, {"value", FIELD_PHRASE}},
    .spellings = {"name={name} value={value}"},
};

static bool on_timeline(const struct scope *scope, const struct event *event)
{
    struct trace *trace = scope->trace;
    struct span value = event_text(event, VALUE);
    string_id timeline = trace_intern(trace, event_text(event, NAME));
    struct async_key key = {&timeline_value, timeline, .ambiguous = true};
    async_end(trace, key, acting_thread(scope, event), scope->cpu);
    async_begin(trace, key, scope->thread, scope->cpu, trace_intern_or_none(trace, value), timeline);
    return true;
}

static const struct event_layout point_layout = {
    .fields = {{"name", FIELD_TEXT, .raw = "timeline|name", .verbatim = true}, {"value", FIELD_PHRASE}},
    .spellings = {"name={name} value={value}"},
};

static const struct slice_rule point = {
    {"sync_pt", .args = {{"value", ARG_TEXT}}}, {{"value"}}, .name = "{name}"};

static const struct label_names directions = {NAMES_OF_TRUTH("end", "begin")};

static const struct event_layout wait_layout = {
    .fields = {{"name", FIELD_TEXT, .verbatim = true},
               {"state", FIELD_INTEGER, .raw = "status"},
               {"begin", FIELD_LABEL, .names = &directions}},
    .spellings = {"{begin} name={name} state={state}"},
};

static bool on_wait(const struct scope *scope, const struct event *event)
{
    struct trace *trace = scope->trace;
    if (span_equals(event_text(event, BEGINS), SPAN("begin"))) {
        slice_begin(trace, scope->thread, &wait, trace_intern(trace, event_text(event, NAME)), event->ts)
            ->identity = identity_of(event, NAME, NAME);
        return true;
    }
    struct slice *slice =
        slice_end_of(trace, scope->thread, &wait, identity_of(event, NAME, NAME), event->ts);
    if (slice)
        slice_set_number(trace, slice, 0, (int32_t)event_number(event, STATE));
    return slice || unmatched_end(scope, event);
}

static const struct event_type events[] = {
    {"sync_timeline", &value_layout, on_timeline},
    {"sync_pt", &point_layout, RULE(.instant = &point)},
    {"sync_wait", &wait_layout, on_wait},
    {0},
};

const struct event_family android_sync_family = {events};
