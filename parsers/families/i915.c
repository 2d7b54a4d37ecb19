/* Intel graphics: writes to buffer objects, and page flips. */
#include "parsers/events/rules.h"

#include <inttypes.h>

enum { OBJECT, PLANE };

static const struct slice_kind flip_slice = {"i915", .args = {{"obj", ARG_TEXT}, {"plane"}}};

enum { MAX_PLANES = 64 };

struct i915_state {
    row_id pending_flips[MAX_PLANES];
};

static const struct event_layout pwrite_layout = {
    .fields = {{"obj", FIELD_POINTER}, {"offset", FIELD_INTEGER}, {"len", FIELD_INTEGER}},
    .spellings = {"obj={obj}, offset={offset}, len={len}"},
};

static const struct slice_rule gem_write = {
    {"i915", .args = {{"obj", ARG_TEXT}, {"offset"}, {"len"}}},
    {{"obj"}, {"offset"}, {"len"}},
    .name = "pwrite:{obj}",
    .track = "i915_gem",
};

static const struct event_layout flip_layout = {
    .fields = {{"obj", FIELD_POINTER}, {"plane", FIELD_INTEGER}},
    .spellings = {"plane={plane}, obj={obj}"},
};

static bool end_flip(struct trace *trace, row_id *pending, int64_t ts, bool unfinished)
{
    if (!*pending)
        return false;
    struct slice *slice = ROW(trace->slices.rows, *pending);
    slice->time.end = later_of(ts, slice->time.ts);
    slice->unfinished = unfinished;
    *pending = 0;
    return true;
}

/* NULL if the plane is out of range. */
static row_id *pending_flip(const struct scope *scope, const struct event *event)
{
    uint64_t plane = (uint64_t)event_number(event, PLANE);
    return plane < MAX_PLANES ? &((struct i915_state *)scope->state)->pending_flips[plane] : NULL;
}

static bool on_flip_request(const struct scope *scope, const struct event *event)
{
    struct trace *trace = scope->trace;
    row_id *pending = pending_flip(scope, event);
    if (!pending)
        return false;
    end_flip(trace, pending, 0, true);
    struct span object = event_text(event, OBJECT);
    int64_t plane = event_number(event, PLANE);
    string_id track = trace_intern(trace, SPAN("i915_flip"));
    string_id name = trace_intern_format(trace, "flip:%.*s/%" PRId64, (int)object.size, object.at, plane);
    struct slice *slice = slice_add_to_track(trace, &flip_slice, track, name,
                                             (struct interval){event->ts, STILL_OPEN}, event->cpu);
    slice_set_text(trace, slice, OBJECT, object);
    slice_set_number(trace, slice, PLANE, plane);
    *pending = (row_id)trace->slices.rows.count;
    return true;
}

static bool on_flip_complete(const struct scope *scope, const struct event *event)
{
    row_id *pending = pending_flip(scope, event);
    if (pending && *pending &&
        slice_number(scope->trace, ROW(scope->trace->slices.rows, *pending), OBJECT) !=
            intern_field(scope, event, OBJECT))
        end_flip(scope->trace, pending, 0, true); /* this is the end of another object's flip */
    return pending && (end_flip(scope->trace, pending, event->ts, false) || unmatched_end(scope, event));
}

static void cut_flips(struct trace *trace, struct i915_state *state, int64_t ts)
{
    for (size_t plane = 0; plane < MAX_PLANES; plane++)
        end_flip(trace, &state->pending_flips[plane], ts, true);
}

static void gap(struct trace *trace, void *state, struct cpu *cpu)
{
    cut_flips(trace, state, cpu->last_ts);
}

static void finish(struct trace *trace, void *state)
{
    cut_flips(trace, state, trace->now);
}

static const struct event_type events[] = {
    {"i915_gem_object_pwrite", &pwrite_layout, RULE(.instant = &gem_write)},
    {"i915_flip_request", &flip_layout, on_flip_request},
    {"i915_flip_complete", &flip_layout, on_flip_complete},
    {0},
};

const struct event_family i915_family = {events, .state_size = sizeof(struct i915_state), .gap = gap,
                                         .finish = finish};
