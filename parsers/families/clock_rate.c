/* The rates of a chip's clocks. */
#include "parsers/events/family.h"

enum { NAME, RATE };

static const struct event_layout layout = {
    .fields = {{"name", FIELD_WORD}, {"rate", FIELD_INTEGER, .raw = "rate|state"}},
    /* The first is trace-cmd's -R, which the second would misread. */
    .spellings = {"name={name} state={rate} cpu_id={_}", "{name} state={rate} cpu_id={_}", "{name} {rate}"},
};

static bool on_rate(const struct scope *scope, const struct event *event)
{
    row_id counter = counter_get(scope->trace, "clock_rate", event_text(event, NAME), NO_CPU, 0);
    counter_set(scope->trace, counter, event_number(event, RATE));
    return true;
}

static const struct event_type events[] = {
    {"clock_set_rate", &layout, on_rate},
    {"clk_set_rate", &layout, on_rate},
    {0},
};

const struct event_family clock_rate_family = {events};
