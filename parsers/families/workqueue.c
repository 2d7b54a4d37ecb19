/* Work items. Most run in kworkers. Those of a BH workqueue run in a softirq, on whichever task that
 * interrupted, which may be a kworker in the middle of another item. */
#include "parsers/events/family.h"

static const struct slice_kind work = {"workqueue", .exclusive = true};
static const struct slice_kind softirq_work = {"workqueue", .exclusive = true};

enum { FUNCTION, WORK };

static const struct event_layout layout = {
    .fields = {{"function", FIELD_FUNCTION, OPTIONAL}, {"work", FIELD_POINTER}},
    .spellings = {"work struct {work}: function {function}", "work struct {work}"},
};

/* Without the flags column, an item within another is in a softirq, unless the other lost its end. */
static bool is_in_softirq(const struct scope *scope, const struct event *event, const struct slice_kind *sign)
{
    if (event->context == CONTEXT_UNKNOWN)
        return slice_is_open(scope->trace, scope->thread, sign);
    return event->context != CONTEXT_TASK;
}

static bool on_start(const struct scope *scope, const struct event *event)
{
    bool in_softirq = is_in_softirq(scope, event, &work);
    if (event->context == CONTEXT_UNKNOWN && slice_innermost(scope->trace, scope->thread, &work))
        slice_may_have_ended(scope->trace, scope->thread, scope->thread->innermost);
    slice_begin(scope->trace, scope->thread, in_softirq ? &softirq_work : &work,
                intern_field(scope, event, FUNCTION), event->ts)
        ->identity = identity_of_object(event, WORK, FUNCTION);
    return true;
}

static bool on_end(const struct scope *scope, const struct event *event)
{
    const struct slice_kind *kind = is_in_softirq(scope, event, &softirq_work) ? &softirq_work : &work;
    return slice_end_of(scope->trace, scope->thread, kind, identity_of_object(event, WORK, FUNCTION),
                        event->ts) ||
           unmatched_end(scope, event);
}

static const struct event_type events[] = {
    {"workqueue_execute_start", &layout, on_start},
    {"workqueue_execute_end", &layout, on_end},
    {0},
};

const struct event_family workqueue_family = {events};
