/* Android's frame timeline: when each frame was expected, and when it really came. */
#include "parsers/model/frames.h"

#include "parsers/base/bisect.h"
#include "parsers/base/number.h"
#include "parsers/events/data_records.h"
#include "parsers/events/family.h"

const struct row_type app_frames = {sizeof(struct timeline_frame)};
const struct row_type display_frames = {sizeof(struct timeline_frame)};

enum { OF_APP, OF_DISPLAY, EXPECTED };

static const struct row_type *const row_types[] = {[OF_APP] = &app_frames, [OF_DISPLAY] = &display_frames};

struct frames_state {
    VEC(struct interval) expected;
    struct map expected_by_token;
    struct map open; /* by cookie, and whether it is OF_APP, OF_DISPLAY or EXPECTED */
};

static const struct label_names present_names = {
    NAMES_BY_NUMBER("unspecified", "on time", "late", "early", "dropped", "unknown")};

static const struct flag_name jank_flags[] = {
    {1 << 1, "surfaceflinger scheduling"},
    {1 << 2, "prediction error"},
    {1 << 3, "display hal"},
    {1 << 4, "surfaceflinger cpu deadline"},
    {1 << 5, "surfaceflinger gpu deadline"},
    {1 << 6, "app deadline"},
    {1 << 7, "buffer stuffing"},
    {1 << 8, "unknown"},
    {1 << 9, "surfaceflinger stuffing"},
    {1 << 10, "dropped"},
    {1 << 11, "not animating"},
    {1 << 12, "app resynced"},
    {1 << 13, "display off"},
    {1 << 14, "display mode change"},
    {1 << 15, "display power change"},
    {0},
};

/* The other reasons miss no deadline. A stuffed queue, say, shows each frame late but at an even pace. */
enum { APP_JANK = 1 << 6 | 1 << 12, SYSTEM_JANK = 1 << 1 | 1 << 3 | 1 << 4 | 1 << 5 };

static const struct label_names jank_names = {.flags = jank_flags};

static const struct event_layout layout = {
    .fields = {[FRAME_COOKIE] = {"cookie", FIELD_INTEGER},
               [FRAME_TOKEN] = {"token", FIELD_INTEGER, OPTIONAL},
               [FRAME_DISPLAY_TOKEN] = {"display_token", FIELD_INTEGER, OPTIONAL},
               [FRAME_LAYER] = {"layer", FIELD_TEXT, OPTIONAL},
               [FRAME_PRESENT] = {"present", FIELD_LABEL, OPTIONAL, .names = &present_names},
               [FRAME_JANK] = {"jank", FIELD_PHRASE, OPTIONAL, .names = &jank_names},
               [FRAME_JANK_BITS] = {"jank_bits", FIELD_INTEGER, OPTIONAL},
               [FRAME_ON_TIME] = {"on_time", FIELD_INTEGER, OPTIONAL},
               [FRAME_GPU_COMPOSITION] = {"gpu_composition", FIELD_INTEGER, OPTIONAL}},
};

static struct map_key cookie_key(const struct event *event, int which)
{
    return (struct map_key){(uint64_t)event_number(event, FRAME_COOKIE), 0, (uint32_t)which};
}

static int64_t number_or(const struct event *event, int field, int64_t otherwise)
{
    return event_has(event, field) ? event_number(event, field) : otherwise;
}

/* Each of an app's layers repeats it. */
static bool on_expected(const struct scope *scope, const struct event *event)
{
    struct frames_state *state = scope->state;
    struct map_key key = {(uint64_t)number_or(event, FRAME_TOKEN, -1), process_get(scope->trace, event->pid)};
    row_id id = (row_id)state->expected.count + 1;
    if (!map_get(&state->expected_by_token, key))
        trace_check(scope->trace, VEC_PUSH(&state->expected, (struct interval){event->ts, STILL_OPEN}) &&
                                      map_put(&state->expected_by_token, key, id) &&
                                      map_put(&state->open, cookie_key(event, EXPECTED), id));
    return true;
}

static bool on_actual(const struct scope *scope, const struct event *event)
{
    struct trace *trace = scope->trace;
    struct frames_state *state = scope->state;
    const struct row_type *type = row_types[scope->variant];
    struct timeline_frame *frame = row_set_add(trace, type);
    if (!frame)
        return true;
    int64_t jank = number_or(event, FRAME_JANK_BITS, 0);
    *frame = (struct timeline_frame){
        .time = {event->ts, event->ts},
        .token = number_or(event, FRAME_TOKEN, -1),
        .display_token = number_or(event, FRAME_DISPLAY_TOKEN, -1),
        .expected_ts = -1,
        .expected_dur = -1,
        .upid = process_get(trace, event->pid),
        .layer = intern_field(scope, event, FRAME_LAYER),
        .present = intern_field(scope, event, FRAME_PRESENT),
        .jank = intern_field(scope, event, FRAME_JANK),
        .jank_by = jank & APP_JANK      ? JANK_BY_APP
                   : jank & SYSTEM_JANK ? JANK_BY_SYSTEM
                                        : JANK_BY_NOBODY,
        .on_time = number_or(event, FRAME_ON_TIME, 0),
        .gpu_composition = number_or(event, FRAME_GPU_COMPOSITION, 0),
        .unfinished = true,
    };
    trace_check(trace, map_put(&state->open, cookie_key(event, scope->variant),
                               (row_id)row_set_of(trace, type).count));
    return true;
}

/* The start may lie before the trace. */
static bool on_end(const struct scope *scope, const struct event *event)
{
    struct frames_state *state = scope->state;
    for (int which = OF_APP; which <= EXPECTED; which++) {
        row_id id = map_get(&state->open, cookie_key(event, which));
        if (!id)
            continue;
        map_remove(&state->open, cookie_key(event, which));
        if (which == EXPECTED) {
            ROW(state->expected, id)->end = event->ts;
        } else {
            struct timeline_frame *frames = row_set_of(scope->trace, row_types[which]).items;
            frames[id - 1].time.end = event->ts;
            frames[id - 1].unfinished = false;
        }
    }
    return true;
}

/* The slices "Choreographer#doFrame N", by N and their process. */
static bool list_drawing_slices(const struct trace *trace, struct map *slices)
{
    for (size_t i = 0; i < trace->slices.rows.count; i++) {
        const struct slice *slice = &trace->slices.rows.items[i];
        struct span name = strings_text(&trace->strings, slice->name);
        uint64_t token;
        if (!slice->utid || !span_take(&name, SPAN("Choreographer#doFrame ")) || !take_decimal(&name, &token))
            continue;
        struct map_key key = {token, (*ROW(trace->threads.all, slice->utid))->upid};
        if (!map_get(slices, key) && !map_put(slices, key, (row_id)i + 1))
            return false;
    }
    return true;
}

static void finish_frame(const struct trace *trace, const struct frames_state *state,
                         const struct map *slices, struct timeline_frame *frame)
{
    struct map_key key = {(uint64_t)frame->token, frame->upid};
    row_id id = frame->token < 0 ? 0 : map_get(&state->expected_by_token, key);
    if (id) {
        struct interval expected = *ROW(state->expected, id);
        frame->expected_ts = expected.ts;
        frame->expected_dur = expected.end == STILL_OPEN ? -1 : expected.end - expected.ts;
    }
    if (frame->unfinished)
        frame->time.end = later_of(frame->time.ts, trace->now);
    row_id drawing = map_get(slices, key);
    if (drawing) {
        const struct slice *slice = ROW(trace->slices.rows, drawing);
        frame->drawing.ts = slice->time.ts;
        frame->drawing.utid = slice->utid;
        frame->drawing.name = slice->name;
    }
}

static void finish(struct trace *trace, void *state)
{
    struct map slices = {0};
    trace_check(trace, !row_set_of(trace, &app_frames).count || list_drawing_slices(trace, &slices));
    for (size_t which = 0; which < COUNT_OF(row_types); which++) {
        struct row_set frames = row_set_of(trace, row_types[which]);
        for (size_t i = 0; i < frames.count; i++)
            finish_frame(trace, state, &slices, (struct timeline_frame *)frames.items + i);
    }
    map_free(&slices);
}

row_id frame_drawing_slice(const struct trace *trace, const struct timeline_frame *frame)
{
    const struct slice *slices = trace->slices.rows.items;
    size_t count = frame->drawing.utid ? trace->slices.rows.count : 0;
    size_t low = BISECT(i, 0, count, slices[i].time.ts < frame->drawing.ts);
    while (low < count &&
           (slices[low].utid != frame->drawing.utid || slices[low].name != frame->drawing.name))
        low++;
    return low < count ? (row_id)low + 1 : 0;
}

static void release(void *opaque)
{
    struct frames_state *state = opaque;
    VEC_FREE(&state->expected);
    map_free(&state->expected_by_token);
    map_free(&state->open);
}

static const struct event_type events[] = {
    {EXPECTED_FRAME_RECORD, &layout, on_expected},
    {APP_FRAME_RECORD, &layout, on_actual, OF_APP},
    {DISPLAY_FRAME_RECORD, &layout, on_actual, OF_DISPLAY},
    {FRAME_END_RECORD, &layout, on_end},
    {0},
};

const struct event_family frames_family = {events, .state_size = sizeof(struct frames_state),
                                           .finish = finish, .release = release};
