/* Counters that a recorder read from /proc or the hardware every so often. */
#include "parsers/events/data_records.h"
#include "parsers/events/family.h"

enum { MEMINFO, VMSTAT, PRESSURE, PROCESS_STATS, POWER_RAIL, BATTERY };

static const char *const categories[] = {"meminfo",       "vmstat",     "psi",
                                         "process_stats", "power_rail", "battery"};

static const struct event_layout layout = {
    .fields = {[READING_NAME] = {"name", FIELD_TEXT},
               [READING_VALUE] = {"value", FIELD_INTEGER, OPTIONAL},
               [READING_REAL] = {"real", FIELD_INTEGER, OPTIONAL}},
};

struct polling {
    string_id category_ids[COUNT_OF(categories)];
    row_id last_counter;
};

/* Each poll reads the same counters in the same order, which is also the order in which they were made. */
static bool is_next_in_poll(const struct trace *trace, const struct polling *polling, int category,
                            struct span name, row_id upid)
{
    if (polling->last_counter >= trace->counters.all.count)
        return false;
    const struct counter *next = ROW(trace->counters.all, polling->last_counter + 1);
    return next->category == polling->category_ids[category] && next->upid == upid &&
           span_equals(name, strings_text(&trace->strings, next->name));
}

static bool on_reading(const struct scope *scope, const struct event *event)
{
    struct trace *trace = scope->trace;
    struct polling *polling = scope->state;
    if (scope->variant == PROCESS_STATS && event->pid <= 0)
        return false;
    struct span name = event_text(event, READING_NAME);
    row_id upid = process_get(trace, event->pid);
    if (is_next_in_poll(trace, polling, scope->variant, name, upid)) {
        polling->last_counter++;
    } else {
        polling->last_counter = counter_get(trace, categories[scope->variant], name, NO_CPU, upid);
        polling->category_ids[scope->variant] = trace_intern(trace, span_of(categories[scope->variant]));
    }
    if (event_has(event, READING_REAL))
        counter_set_real(trace, polling->last_counter, real_of_bits(event_number(event, READING_REAL)));
    else
        counter_set(trace, polling->last_counter, event_number(event, READING_VALUE));
    return true;
}

static const struct event_type events[] = {
    {MEMINFO_RECORD, &layout, on_reading, MEMINFO},
    {VMSTAT_RECORD, &layout, on_reading, VMSTAT},
    {PRESSURE_RECORD, &layout, on_reading, PRESSURE},
    {PROCESS_STAT_RECORD, &layout, on_reading, PROCESS_STATS},
    {POWER_RAIL_RECORD, &layout, on_reading, POWER_RAIL},
    {BATTERY_RECORD, &layout, on_reading, BATTERY},
    {0},
};

const struct event_family polled_counters_family = {events, .state_size = sizeof(struct polling)};
