#include "parsers/order/clipping.h"

#include "parsers/events/data_records.h"
#include "parsers/formats/format.h"

enum { RECORD_OUTSIDE = UINT8_MAX };

static bool outlasts_its_time(struct span name)
{
    return span_equals(name, SPAN(TASK_RECORD)) || span_equals(name, SPAN(CLOCKS_RECORD)) ||
           span_equals(name, SPAN(CLOCK_MARKER_RECORD));
}

static bool is_kept_outside(const struct event *record, struct window window)
{
    switch (record->kind) {
    case RECORD_EVENT:
        return false;
    case RECORD_DATA:
        return record->type && outlasts_its_time(record->type->name);
    case RECORD_LOST:
        return record->ts >= window.to;
    case RECORD_PROBLEM: /* of the whole file */
        return record->ts == AT_ONCE || record->ts == AFTER_ALL_EVENTS;
    default: /* its format still needs it */
        return true;
    }
}

void clip_batch(struct batch *batch, struct window window)
{
    for (size_t i = 0; !window_equals(window, WHOLE_TRACE) && i < batch->events.count; i++) {
        struct event *record = &batch->events.items[i];
        if (!window_holds(window, record->ts) && !is_kept_outside(record, window))
            record->kind = RECORD_OUTSIDE;
    }
}

bool counts_after_window(struct window_end *end, const struct event *record)
{
    if (record->kind == RECORD_LOST && record->cpu == NO_CPU)
        return record->ts == AFTER_ALL_EVENTS; /* nobody knows when it was */
    if (record->cpu == NO_CPU || record->kind == RECORD_DATA || record->kind == RECORD_PROBLEM)
        return record->kind != RECORD_NEW_CAPTURE;
    bool is_first = !end->was_passed_by[record->cpu];
    end->was_passed_by[record->cpu] = true;
    return is_first;
}
