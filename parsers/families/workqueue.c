/* Work items that kworkers run. */
#include "parsers/events/family.h"

static const struct slice_kind work = {"workqueue", .exclusive = true};

static const struct event_layout start_layout = {
    .fields = {{"function", FIELD_LABEL}},
    .spellings = {"work struct {_} function {function}"},
};

static bool on_start(const struct scope *scope, const struct event *event)
{
    struct span function = symbol_name(event_text(event, 0));
    if (function.size)
        slice_begin(scope->trace, scope->thread, &work, trace_intern(scope->trace, function), event->ts);
    return function.size != 0;
}

static bool on_end(const struct scope *scope, const struct event *event)
{
    return slice_end(scope->trace, scope->thread, &work, event->ts) || unmatched_end(scope, event);
}

static const struct event_type events[] = {
    {"workqueue_execute_start", &start_layout, on_start},
    {"workqueue_execute_end", NULL, on_end},
    {0},
};

const struct event_family workqueue_family = {events};
