/* The range within which the governor may set a CPU's frequency. */
#include "parsers/events/family.h"

enum { MINIMUM, MAXIMUM, CPU_ID };

static const struct event_layout layout = {
    .fields = {{"min", FIELD_INTEGER, .raw = "min_freq"},
               {"max", FIELD_INTEGER, .raw = "max_freq"},
               {"cpu_id", FIELD_INTEGER}},
};

static bool on_limits(const struct scope *scope, const struct event *event)
{
    static const char *const names[] = {[MINIMUM] = "min_frequency", [MAXIMUM] = "max_frequency"};
    uint64_t cpu = (uint64_t)event_number(event, CPU_ID);
    for (int i = MINIMUM; cpu < CPU_LIMIT && i <= MAXIMUM; i++) {
        row_id counter = counter_get(scope->trace, "frequency_limits", span_of(names[i]), (unsigned)cpu, 0);
        counter_set(scope->trace, counter, event_number(event, i));
    }
    return cpu < CPU_LIMIT;
}

static const struct event_type events[] = {{"cpu_frequency_limits", &layout, on_limits}, {0}};

const struct event_family frequency_limits_family = {events};
