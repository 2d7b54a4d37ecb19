/* DMA fences: their lives, their timelines, and waits on them. */
#include "parsers/base/number.h"
#include "parsers/events/family.h"
#include "parsers/families/i915_request.h"
#include "parsers/model/fence_identities.h"

enum { DRIVER, TIMELINE, CONTEXT, SEQNO };

static const struct event_layout layout = {
    .fields = {{"driver", FIELD_PHRASE},
               {"timeline", FIELD_PHRASE},
               {"context", FIELD_INTEGER},
               {"seqno", FIELD_INTEGER}},
    .spellings = {"driver={driver} timeline={timeline} context={context} seqno={seqno}"},
};

enum { ARG_DRIVER, ARG_CONTEXT, ARG_SEQNO, ARG_FENCE_ID };

static const struct slice_kind timeline_slice = {
    "fence_timeline", .args = {{"driver", ARG_TEXT}, {"context"}, {"seqno"}, {"fence_id"}}};

/* Waits nest: waiting on an array or a chain of fences waits on its members. */
static const struct slice_kind wait_slice = {
    "fence_wait", .args = {{"driver", ARG_TEXT}, {"context"}, {"seqno"}, {"fence_id"}}};

/* i915 also waits for its own requests without going through their fences. */
static const struct slice_kind request_wait_slice = {
    "fence_wait", .exclusive = true, .args = {{"driver", ARG_TEXT}, {"context"}, {"seqno"}, {"fence_id"}}};

struct timeline {
    int64_t ts; /* of its latest event */
    uint16_t cpu;
    size_t gaps; /* how many the trace had had by then */
};

struct fence_state {
    struct fence_identities identities;
    struct map timeline_ids;
    VEC(struct timeline) timelines;
};

static struct fence_identities *identities_of(const struct scope *scope)
{
    return &((struct fence_state *)scope->state)->identities;
}

static struct fence_mention mention_of(const struct scope *scope, const struct event *event)
{
    return (struct fence_mention){{event_number(event, CONTEXT), event_number(event, SEQNO)},
                                  event_text(event, DRIVER),
                                  event_text(event, TIMELINE),
                                  scope->thread};
}

/* Perfetto leaves out a field whose type it does not expect. */
static bool tells_its_fence(const struct event *event)
{
    return event_has(event, CONTEXT) && event_has(event, SEQNO);
}

static void set_args(struct trace *trace, struct slice *slice, row_id id)
{
    const struct fence *fence = ROW(trace->fences, id);
    if (fence->driver)
        slice_set_number(trace, slice, ARG_DRIVER, fence->driver);
    slice_set_number(trace, slice, ARG_CONTEXT, fence->context);
    slice_set_number(trace, slice, ARG_SEQNO, fence->seqno);
    slice_set_number(trace, slice, ARG_FENCE_ID, id);
}

static void set_told_args(struct trace *trace, struct slice *slice, const struct event *event)
{
    if (event_text(event, DRIVER).size)
        slice_set_text(trace, slice, ARG_DRIVER, event_text(event, DRIVER));
    if (event_has(event, CONTEXT))
        slice_set_number(trace, slice, ARG_CONTEXT, event_number(event, CONTEXT));
    if (event_has(event, SEQNO))
        slice_set_number(trace, slice, ARG_SEQNO, event_number(event, SEQNO));
}

static string_id stage_name(struct trace *trace, enum fence_stage stage, int64_t seqno)
{
    struct span word = stage == FENCE_ENABLE   ? SPAN("fence_enable(")
                       : stage == FENCE_SIGNAL ? SPAN("fence_signal(")
                                               : SPAN("fence_destroy(");
    char text[48], *end = text + sizeof text;
    end[-1] = ')';
    char *at = print_decimal_backward(end - 1, (uint64_t)seqno) - word.size;
    memcpy(at, word.at, word.size);
    return trace_intern(trace, span_between(at, end));
}

static void advance_timeline(const struct scope *scope, const struct event *event, row_id id)
{
    struct trace *trace = scope->trace;
    struct fence_state *state = scope->state;
    const struct fence *fence = ROW(trace->fences, id);
    struct timeline now = {event->ts, event->cpu, trace->gaps.count};
    struct map_key key = {.c = fence->timeline};
    row_id known = map_get(&state->timeline_ids, key);
    if (!known) {
        trace_check(trace, VEC_PUSH(&state->timelines, now) &&
                               map_put(&state->timeline_ids, key, (row_id)state->timelines.count));
        return;
    }
    struct timeline *timeline = ROW(state->timelines, known);
    if (scope->variant >= FENCE_ENABLE) {
        bool cut = timeline->gaps != now.gaps;
        int64_t end = cut ? later_of(timeline->ts, trace->gaps.items[timeline->gaps].ts) : now.ts;
        struct slice *slice = slice_add_to_track(
            trace, &timeline_slice, fence->timeline ? fence->timeline : trace_intern(trace, SPAN("")),
            stage_name(trace, scope->variant, fence->seqno), (struct interval){timeline->ts, end},
            timeline->cpu);
        slice->unfinished = cut;
        set_args(trace, slice, id);
    }
    *timeline = now;
}

static bool on_stage(const struct scope *scope, const struct event *event)
{
    enum fence_stage stage = scope->variant;
    if (!tells_its_fence(event))
        return false;
    struct fence_mention mention = mention_of(scope, event);
    row_id id = fence_at_stage(scope->trace, identities_of(scope), &mention, stage);
    if (!id)
        return true;
    struct fence *fence = ROW(scope->trace->fences, id);
    if (fence->stage_ts[stage] == NO_TIME) {
        const struct thread *actor = acting_thread(scope, event);
        if (stage == FENCE_INIT || (stage == FENCE_EMIT && fence->stage_ts[FENCE_INIT] == NO_TIME))
            fence->utid = scope->thread->utid;
        if (stage == FENCE_SIGNAL && actor)
            fence->signal_utid = actor->utid;
        fence->stage_ts[stage] = event->ts;
    }
    advance_timeline(scope, event, id);
    return true;
}

/* 0 if the thread's innermost slice is no wait of this kind, or its fence is not known. */
static row_id fence_being_waited_on(const struct scope *scope, const struct slice_kind *kind)
{
    const struct slice *open = slice_innermost(scope->trace, scope->thread, kind);
    return open ? (row_id)slice_number(scope->trace, open, ARG_FENCE_ID) : 0;
}

static bool on_wait_start(const struct scope *scope, const struct event *event)
{
    struct trace *trace = scope->trace;
    struct fence_mention mention = mention_of(scope, event);
    row_id id = tells_its_fence(event) ? fence_of_wait(trace, identities_of(scope), &mention) : 0;
    /* An open wait on this same fence, or on one that has signalled, lost its end. */
    row_id outer = fence_being_waited_on(scope, &wait_slice);
    if (outer && (outer == id || ROW(trace->fences, outer)->stage_ts[FENCE_SIGNAL] != NO_TIME))
        slice_end(trace, scope->thread, &wait_slice, 0)->unfinished = true;
    string_id name = id ? ROW(trace->fences, id)->timeline : trace_intern_or_none(trace, mention.timeline);
    struct slice *slice = slice_begin(trace, scope->thread, &wait_slice, name, event->ts);
    slice->identity = identity_of(event, CONTEXT, SEQNO);
    if (id)
        set_args(trace, slice, id);
    else if (!tells_its_fence(event))
        set_told_args(trace, slice, event);
    return true;
}

static bool on_wait_end(const struct scope *scope, const struct event *event)
{
    struct fence_mention mention = mention_of(scope, event);
    if (tells_its_fence(event) && (mention.number.context || mention.number.seqno))
        fence_of_wait(scope->trace, identities_of(scope), &mention);
    return slice_end_of(scope->trace, scope->thread, &wait_slice, identity_of(event, CONTEXT, SEQNO),
                        event->ts) ||
           unmatched_end(scope, event);
}

static const struct event_layout request_begin_layout = {
    .fields = {I915_REQUEST_FIELDS, {"flags", FIELD_INTEGER, OPTIONAL}},
    .spellings = I915_REQUEST_SPELLINGS(", flags={flags}"),
};

static const struct event_layout request_end_layout = {
    .fields = {I915_REQUEST_FIELDS, {"tail", FIELD_INTEGER, OPTIONAL}},
    .spellings = I915_REQUEST_SPELLINGS(", tail={tail}"),
};

static bool on_request_wait(const struct scope *scope, const struct event *event)
{
    struct trace *trace = scope->trace;
    struct fence_mention mention = {
        {(uint32_t)event_number(event, I915_CONTEXT), event_number(event, I915_SEQNO)},
        SPAN("i915"),
        SPAN(""),
        scope->thread};
    row_id id = fence_of_wait(trace, identities_of(scope), &mention);
    if (!id || id == fence_being_waited_on(scope, &wait_slice))
        return true;
    /* These events do not name the timeline, but one of the fence's own may have by the end. */
    string_id timeline = fence_true_timeline(trace, id);
    uint32_t identity = identity_of(event, I915_CONTEXT, I915_SEQNO);
    bool begins = scope->variant;
    if (begins) {
        string_id name = timeline ? timeline : i915_engine_name(trace, event);
        struct slice *slice = slice_begin(trace, scope->thread, &request_wait_slice, name, event->ts);
        slice->identity = identity;
        set_args(trace, slice, id);
        return true;
    }
    struct slice *slice = slice_end_of(trace, scope->thread, &request_wait_slice, identity, event->ts);
    if (slice && timeline)
        slice->name = timeline;
    return slice || unmatched_end(scope, event);
}

static void gap(struct trace *trace, void *state, struct cpu *cpu)
{
    (void)trace, (void)cpu;
    fence_identities_gap(&((struct fence_state *)state)->identities);
}

static void release(void *opaque)
{
    struct fence_state *state = opaque;
    fence_identities_free(&state->identities);
    map_free(&state->timeline_ids);
    VEC_FREE(&state->timelines);
}

static const struct event_type events[] = {
    {"dma_fence_init", &layout, on_stage, FENCE_INIT},
    {"dma_fence_emit", &layout, on_stage, FENCE_EMIT},
    {"dma_fence_enable_signal", &layout, on_stage, FENCE_ENABLE},
    {"dma_fence_signaled", &layout, on_stage, FENCE_SIGNAL},
    {"dma_fence_destroy", &layout, on_stage, FENCE_DESTROY},
    {"dma_fence_wait_start", &layout, on_wait_start},
    {"dma_fence_wait_end", &layout, on_wait_end},
    {"fence_init", &layout, on_stage, FENCE_INIT},
    {"fence_emit", &layout, on_stage, FENCE_EMIT},
    {"fence_enable_signal", &layout, on_stage, FENCE_ENABLE},
    {"fence_signaled", &layout, on_stage, FENCE_SIGNAL},
    {"fence_destroy", &layout, on_stage, FENCE_DESTROY},
    {"fence_wait_start", &layout, on_wait_start},
    {"fence_wait_end", &layout, on_wait_end},
    {"i915_request_wait_begin", &request_begin_layout, on_request_wait, true},
    {"i915_request_wait_end", &request_end_layout, on_request_wait, false},
    {0},
};

const struct event_family fence_family = {events, .state_size = sizeof(struct fence_state), .gap = gap,
                                          .release = release};
