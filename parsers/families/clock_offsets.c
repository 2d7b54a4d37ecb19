/* How the trace's clock relates to others, where the file itself tells. */
#include "parsers/events/data_records.h"
#include "parsers/events/family.h"

static const struct event_layout layout = {
    .fields = {[CLOCKS_PARENT] = {"parent", FIELD_INTEGER, OPTIONAL},
               [CLOCKS_REALTIME] = {"realtime", FIELD_INTEGER, OPTIONAL}},
};

/* It outranks any marker, which a program wrote some time after it read the clock. */
static void set_clock(struct trace *trace, enum trace_clock clock, const struct event *event, int field)
{
    if (event_has(event, field)) {
        trace->clocks[clock].known = true;
        trace->clocks[clock].shift = event_number(event, field);
    }
}

static bool on_offsets(const struct scope *scope, const struct event *event)
{
    set_clock(scope->trace, CLOCK_OF_PARENT, event, CLOCKS_PARENT);
    set_clock(scope->trace, CLOCK_OF_WALL, event, CLOCKS_REALTIME);
    return true;
}

static const struct event_type events[] = {{CLOCKS_RECORD, &layout, on_offsets}, {0}};

const struct event_family clock_offsets_family = {events};
