/* High-resolution timers. One of them is the only sign that the kernel gives of a cgroup's CPU limit. */
#include "parsers/events/family.h"
#include "parsers/model/quota_refills.h"

const struct row_type quota_refills = {sizeof(int64_t)};

enum { TIMER, FUNCTION };

static const struct event_layout layout = {
    .fields = {{"hrtimer", FIELD_POINTER, OPTIONAL},
               {"function", FIELD_FUNCTION, OPTIONAL},
               {"now", FIELD_INTEGER, OPTIONAL}},
    .spellings = {"hrtimer={hrtimer} function={function} now={now}",
                  "hrtimer={hrtimer} now={now} function={function}"},
    .partial = true,
};

static bool on_expiry(const struct scope *scope, const struct event *event)
{
    if (!event_has(event, FUNCTION) ||
        !span_equals(event_text(event, FUNCTION), SPAN("sched_cfs_period_timer")))
        return true;
    int64_t *refill = row_set_add(scope->trace, &quota_refills);
    if (refill)
        *refill = event->ts;
    return true;
}

static const struct event_type events[] = {
    {"hrtimer_expire_entry", &layout, on_expiry},
    {0},
};

const struct event_family hrtimer_family = {events};
