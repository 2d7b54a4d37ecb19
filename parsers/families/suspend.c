/* The phases of suspend and resume. */
#include "parsers/events/family.h"

enum { VALUE, ACTION, BEGINS };

static const struct slice_kind phase = {"suspend", .exclusive = true, .args = {{"value"}}};

static const struct event_layout layout = {
    .fields = {{"val", FIELD_INTEGER}, {"action", FIELD_PHRASE}, {"start", FIELD_LABEL}},
    .spellings = {"{action}[{val}] {start}"},
};

/* Paired by name alone: timekeeping_freeze's value is a CPU, and another CPU may end it. */
static bool on_phase(const struct scope *scope, const struct event *event)
{
    struct trace *trace = scope->trace;
    string_id action = trace_intern(trace, event_text(event, ACTION));
    struct async_key key = {&phase, action};
    if (!label_is_set(event_text(event, BEGINS), SPAN("begin")))
        return async_end(trace, key, scope->thread, scope->cpu) || unmatched_end(scope, event);
    slice_set_number(trace, async_begin(trace, key, scope->thread, scope->cpu, action, NO_STRING), VALUE,
                     (int32_t)event_number(event, VALUE));
    return true;
}

static const struct event_type events[] = {{"suspend_resume", &layout, on_phase}, {0}};

const struct event_family suspend_family = {events};
