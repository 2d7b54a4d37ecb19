/* The markers that relate the trace's clock to others. */
#include "parsers/base/number.h"
#include "parsers/events/family.h"
#include "parsers/events/pairs.h"

static bool set_clock(struct trace *trace, enum trace_clock clock, struct span value, int64_t marker_ts)
{
    int64_t ts;
    if (!take_scaled(&value, clock == CLOCK_OF_PARENT ? 9 : 6, &ts) || (value.size && *value.at > ' '))
        return false;
    if (!trace->clocks[clock].known) {
        trace->clocks[clock].known = true;
        trace->clocks[clock].shift = clock == CLOCK_OF_PARENT && ts == 0 ? 0 : ts - marker_ts;
    }
    return true;
}

static bool on_clock_sync(const struct scope *scope, const struct event *event, struct span rest)
{
    int64_t ts = event->kind == RECORD_EVENT ? event->ts : 0;
    bool valid = true;
    const struct span text = rest;
    for (struct pair pair; take_pair(&rest, text, &pair);) {
        if (span_equals(pair.key, SPAN("parent_ts")))
            valid &= set_clock(scope->trace, CLOCK_OF_PARENT, pair.value, ts);
        else if (span_equals(pair.key, SPAN("realtime_ts")))
            valid &= set_clock(scope->trace, CLOCK_OF_WALL, pair.value, ts);
    }
    return valid;
}

static bool on_marker_at_zero(const struct scope *scope, const struct event *record)
{
    return offer_marker(scope, record, record->payload);
}

static const struct event_type events[] = {{CLOCK_MARKER_RECORD, NULL, on_marker_at_zero}, {0}};
static const struct marker_claim markers[] = {{"trace_event_clock_sync", on_clock_sync}, {0}};

const struct event_family clock_sync_family = {events, .markers = markers};
