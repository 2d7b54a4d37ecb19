/* Compaction, which moves a zone's pages to make larger free blocks. */
#include "parsers/base/number.h"
#include "parsers/events/family.h"

enum { MODE, STATUS };

static const struct slice_kind compaction = {"compaction", .exclusive = true,
                                             .args = {{"mode", ARG_TEXT}, {"status", ARG_TEXT}}};

static const struct event_layout layout = {
    .fields = {{"mode", FIELD_LABEL, .optional = true, .raw = "sync"},
               {"status", FIELD_LABEL, .optional = true}},
};

static bool on_begin(const struct scope *scope, const struct event *event)
{
    struct trace *trace = scope->trace;
    struct slice *slice =
        slice_begin(trace, scope->thread, &compaction, trace_intern(trace, SPAN("compaction")), event->ts);
    if (event_has(event, MODE))
        slice_set_text(trace, slice, MODE,
                       label_is_set(event_text(event, MODE), SPAN("sync")) ? SPAN("sync") : SPAN("async"));
    return true;
}

static bool on_end(const struct scope *scope, const struct event *event)
{
    /* For `trace-cmd report -R`, as today's kernels number them. The oldest, which give no mode, differ. */
    static const char *const statuses[] = {"not_suitable_zone", "skipped",   "deferred",
                                           "no_suitable_page",  "continue",  "complete",
                                           "partial_skipped",   "contended", "success"};
    struct slice *slice = slice_end(scope->trace, scope->thread, &compaction, event->ts);
    if (!slice)
        return unmatched_end(scope, event);
    struct span status = event_has(event, STATUS) ? event_text(event, STATUS) : SPAN("");
    int64_t number;
    if (event_has(event, MODE) && parse_integer(status, &number) && (uint64_t)number < COUNT_OF(statuses))
        status = span_of(statuses[number]);
    slice_set_text(scope->trace, slice, STATUS, status);
    return true;
}

static const struct event_type events[] = {
    {"mm_compaction_begin", &layout, on_begin},
    {"mm_compaction_end", &layout, on_end},
    {0},
};

const struct event_family compaction_family = {events};
