/* Counters that a recorder read from /proc every so often. */
#include "parsers/events/data_records.h"
#include "parsers/events/family.h"

enum { MEMINFO, VMSTAT, PRESSURE, PROCESS_STATS };

static const char *const categories[] = {"meminfo", "vmstat", "psi", "process_stats"};

static const struct event_layout layout = {
    .fields = {[READING_NAME] = {"name", FIELD_TEXT}, [READING_VALUE] = {"value", FIELD_INTEGER}},
};

static bool on_reading(const struct scope *scope, const struct event *event)
{
    struct trace *trace = scope->trace;
    if (scope->variant == PROCESS_STATS && event->pid <= 0)
        return false;
    row_id counter = counter_get(trace, categories[scope->variant], event_text(event, READING_NAME), NO_CPU,
                                 process_get(trace, event->pid));
    counter_set(trace, counter, event_number(event, READING_VALUE));
    return true;
}

static const struct event_type events[] = {
    {MEMINFO_RECORD, &layout, on_reading, MEMINFO},
    {VMSTAT_RECORD, &layout, on_reading, VMSTAT},
    {PRESSURE_RECORD, &layout, on_reading, PRESSURE},
    {PROCESS_STAT_RECORD, &layout, on_reading, PROCESS_STATS},
    {0},
};

const struct event_family polled_counters_family = {events};
