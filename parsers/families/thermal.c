/* Temperatures of thermal zones, and the states of the devices that cool them. */
#include "parsers/events/rules.h"

enum { NAME, VALUE, ZONE_ID };

struct thermal_state {
    struct map first_ids; /* by a zone's name, the first id seen with it, plus one */
};

static const struct event_layout zone_layout = {
    .fields = {{"thermal_zone", FIELD_TEXT},
               {"temp", FIELD_INTEGER},
               {"id", FIELD_INTEGER},
               {"temp_prev", FIELD_INTEGER, OPTIONAL}},
};

static bool on_temperature(const struct scope *scope, const struct event *event)
{
    struct trace *trace = scope->trace;
    struct map *first_ids = &((struct thermal_state *)scope->state)->first_ids;
    struct span name = event_text(event, NAME);
    int64_t id = event_number(event, ZONE_ID);
    if (id < 0 || id > INT32_MAX || !event_has(event, VALUE))
        return false;
    struct map_key key = {trace_intern(trace, name)};
    uint32_t first = map_get(first_ids, key);
    if (!first) {
        trace_check(trace, map_put(first_ids, key, (uint32_t)id + 1));
    } else if (first != id + 1) { /* zones can share a name, as acpitz often does */
        string_id numbered = trace_intern_format(trace, "%.*s #%d", (int)name.size, name.at, (int)id);
        name = numbered ? strings_text(&trace->strings, numbered) : name;
    }
    counter_set(trace, counter_get(trace, "thermal", name, NO_CPU, 0), (int32_t)event_number(event, VALUE));
    return true;
}

static const struct event_layout cooling_layout = {
    .fields = {{"type", FIELD_TEXT}, {"target", FIELD_INTEGER}}};

static void release(void *state)
{
    map_free(&((struct thermal_state *)state)->first_ids);
}

static const struct event_type events[] = {
    {"thermal_temperature", &zone_layout, on_temperature},
    {"cdev_update", &cooling_layout, RULE(.counters = {{"cooling", "{type}", "target"}})},
    {0},
};

const struct event_family thermal_family = {events, .state_size = sizeof(struct thermal_state),
                                            .release = release};
