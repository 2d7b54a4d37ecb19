#include "parsers/families/gpuvis.h"

#include "parsers/base/number.h"

static const struct slice_kind paired = {"marker", .exclusive = true, .args = {{"ctx"}}};
static const struct slice_kind timed = {"marker"};

/* A context is its thread's own, but may be ended by another thread if that has none of the number. */
static void pair(const struct scope *scope, const struct event *event, struct span name, bool begins,
                 int64_t context, struct map *beginners)
{
    struct trace *trace = scope->trace;
    struct async_key key = {&paired, (uint64_t)context, scope->thread->utid};
    if (begins) {
        slice_set_number(
            trace, async_begin(trace, key, scope->thread, scope->cpu, trace_intern(trace, name), NO_STRING),
            0, context);
        trace_check(trace, map_put(beginners, (struct map_key){key.a}, scope->thread->utid + 1));
        return;
    }
    if (!async_peek(trace, key, scope->cpu))
        key.b = map_get(beginners, (struct map_key){key.a}) - 1;
    struct slice *slice = async_end(trace, key, scope->thread, scope->cpu);
    if (!slice)
        unmatched_end(scope, event);
    else if (!strings_text(&trace->strings, slice->name).size)
        slice->name = trace_intern(trace, name);
}

/* A negative duration ends at the marker. */
static bool add_timed(const struct scope *scope, const struct event *event, struct span name, double dur)
{
    if (!(dur >= (double)-event->ts && dur < (double)(TIME_LIMIT - event->ts)))
        return false;
    int64_t other = later_of(0, event->ts + (int64_t)(dur + (dur < 0 ? -0.5 : 0.5)));
    struct interval time = {dur < 0 ? other : event->ts, dur < 0 ? event->ts : other};
    async_add(scope->trace, &timed, scope->thread, trace_intern(scope->trace, name), time);
    return true;
}

bool take_gpuvis_marker(const struct scope *scope, const struct event *event, struct span text,
                        struct map *beginners)
{
    text = span_trim(text);
    bool bracketed = span_ends_with(text, SPAN(")"));
    const char *equals = span_find_last(text, '=');
    const char *before = equals ? span_find_last(span_between(text.at, equals), bracketed ? '(' : ' ') : NULL;
    if (!equals || (bracketed && !before))
        return false;
    struct span name = span_trim(span_between(text.at, before ? before : text.at));
    struct span key = span_between(before ? before + 1 : text.at, equals);
    struct span value = span_between(equals + 1, span_end(text) - bracketed);
    int64_t number;
    double ms;
    if (bracketed && span_equals(key, SPAN("duration"))) {
        value.size -= span_ends_with(value, SPAN("ms")) ? 2 : 0;
        return parse_real(span_trim(value), &ms) && add_timed(scope, event, name, ms * 1e6);
    }
    if (!parse_integer(value, &number))
        return false;
    if (bracketed && span_equals(key, SPAN("lduration")))
        return add_timed(scope, event, name, (double)number);
    bool begins = span_take(&key, SPAN("begin_"));
    if (!(begins || span_take(&key, SPAN("end_"))) ||
        !(span_equals(key, SPAN("ctx")) || span_equals(key, SPAN("gctx"))))
        return false;
    pair(scope, event, name, begins, number, beginners);
    return true;
}
