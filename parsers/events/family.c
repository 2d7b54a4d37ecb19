#include "parsers/events/family.h"

#include "parsers/base/hash.h"
#include "parsers/base/number.h"
#include "parsers/events/decoder.h"

bool unmatched_end(const struct scope *scope, const struct event *event)
{
    problem_add(scope->trace, PROBLEM_UNMATCHED_END, site_of(event), "its beginning is not in the trace");
    return true;
}

struct slice *add_instant(const struct scope *scope, const struct event *event, const struct slice_kind *kind,
                          struct span name)
{
    struct trace *trace = scope->trace;
    if (!acting_thread(scope, event))
        return add_track_instant(scope, event, kind, trace_intern(trace, span_of(kind->category)), name);
    struct slice *slice = slice_begin(trace, scope->thread, kind, trace_intern(trace, name), event->ts);
    slice_return(trace, scope->thread, slice_id(trace, slice), event->ts);
    return slice;
}

struct slice *add_track_instant(const struct scope *scope, const struct event *event,
                                const struct slice_kind *kind, string_id track, struct span name)
{
    return slice_add_to_track(scope->trace, kind, track, trace_intern(scope->trace, name),
                              (struct interval){event->ts, event->ts}, event->cpu);
}

static uint64_t hash_field(const struct event *event, int field)
{
    if (!event_has(event, field))
        return 0;
    return field_is_number(event->type->layout->fields[field].type) ? (uint64_t)event_number(event, field)
                                                                    : hash_span(event_text(event, field));
}

uint32_t identity_of(const struct event *event, int first, int second)
{
    if (!event_has(event, first) && !event_has(event, second))
        return 0;
    return (uint32_t)hash_mix(hash_mix(0, hash_field(event, first)), hash_field(event, second)) | 1;
}

struct slice *slice_end_of(struct trace *trace, struct thread *thread, const struct slice_kind *kind,
                           uint32_t identity, int64_t ts)
{
    enum { MAX_SEARCHED = 64 }; /* which keeps the time linear */
    if (!identity || thread->refused_begins || !slice_is_open(trace, thread, kind))
        return slice_end(trace, thread, kind, ts);
    row_id id = thread->innermost;
    for (int searched = 0; id && searched < MAX_SEARCHED; searched++) {
        struct slice *slice = ROW(trace->slices.rows, id);
        if (trace->kinds.kinds[slice->kind] == kind && (!slice->identity || slice->identity == identity)) {
            for (struct slice *inner; (inner = slice_end(trace, thread, kind, ts)) != slice;)
                inner->unfinished = true;
            return slice;
        }
        id = slice->parent;
    }
    if (kind->exclusive)
        slice_end(trace, thread, kind, 0)->unfinished = true;
    else if (slice_innermost(trace, thread, kind))
        slice_may_have_ended(trace, thread, thread->innermost);
    return NULL;
}

void copy_field(const struct scope *scope, struct slice *slice, int arg, const struct event *event, int field)
{
    if (!event_has(event, field))
        return;
    if (field_is_number(event->type->layout->fields[field].type))
        slice_set_number(scope->trace, slice, arg, event_number(event, field));
    else
        slice_set_text(scope->trace, slice, arg, event_text(event, field));
}

void copy_fields(const struct scope *scope, struct slice *slice, const struct event *event, int count)
{
    for (int i = 0; i < count; i++)
        copy_field(scope, slice, i, event, i);
}

string_id device_name(struct trace *trace, int64_t device)
{
    char text[48], *end = text + sizeof text;
    char *at = print_decimal_backward(end, (uint64_t)device & ((1U << DEVICE_MINOR_BITS) - 1));
    *--at = ',';
    at = print_decimal_backward(at, (uint64_t)device >> DEVICE_MINOR_BITS);
    return trace_intern(trace, span_between(at, end));
}
