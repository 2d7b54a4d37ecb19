/* What programs write to trace_marker, in the form that Android's atrace defined: "B|pid|name". */
#include "parsers/families/marker.h"

#include "parsers/base/number.h"
#include "parsers/families/gpuvis.h"

static const struct slice_kind nested = {"marker"};
static const struct slice_kind on_track = {"marker", .args = {{"pid"}}};
static const struct slice_kind by_name = {"marker", .args = {{"cookie"}}};
static const struct slice_kind by_track = {"marker", .args = {{"cookie"}}};

struct marker {
    char letter;
    int64_t pid;
    struct span rest; /* what follows the pid and its bar */
};

/* True if what follows the last separator is a number. */
static bool split_at_last(struct span text, char separator, struct span *name, struct span *number)
{
    double real;
    int64_t integer;
    const char *last = span_find_last(text, separator);
    if (!last)
        return false;
    *name = span_between(text.at, last);
    *number = span_trim(span_between(last + 1, span_end(text)));
    return parse_integer(*number, &integer) || parse_real(*number, &real);
}

/* A name may hold bars, so the number is the last field if that is one. OpenHarmony, whose names start with
 * "H:", may put a blank before it. Otherwise it is Chrome's layout, in which the number is second and more
 * fields follow. */
static bool split_number(struct span text, struct span *name, struct span *number)
{
    if (split_at_last(text, '|', name, number) ||
        (span_starts_with(text, SPAN("H:")) && split_at_last(span_trim_right(text), ' ', name, number)))
        return true;
    if (!span_find_char(text, '|'))
        return false;
    *name = span_take_until(&text, '|');
    *number = span_trim(span_take_until(&text, '|'));
    return true;
}

static bool on_counter(const struct scope *scope, struct marker marker)
{
    struct trace *trace = scope->trace;
    struct span name, number;
    int64_t integer;
    double real = 0;
    if (!split_number(marker.rest, &name, &number))
        return false;
    bool exact = parse_integer(number, &integer);
    if (!exact && !parse_real(number, &real))
        return false;
    row_id upid = marker.pid == scope->thread->pid ? scope->thread->upid : process_get(trace, marker.pid);
    row_id counter = counter_get(trace, "marker", name, NO_CPU, upid);
    if (exact)
        counter_set(trace, counter, integer);
    else
        counter_set_real(trace, counter, real);
    return true;
}

static bool parse_cookie(struct span text, int64_t *cookie)
{
    struct span rest = text;
    uint64_t hex;
    if (take_integer(&rest, cookie) && !rest.size)
        return true;
    /* Chrome prints its ids in bare hex. */
    bool is_hex = take_hex(&text, &hex) && !text.size;
    *cookie = is_hex ? (int64_t)hex : 0;
    return is_hex;
}

/* S|name|cookie, F|name|cookie, G|track|name|cookie, H|track|cookie and H|track|name|cookie. */
static bool on_async(const struct scope *scope, const struct event *event, struct marker marker)
{
    struct trace *trace = scope->trace;
    bool has_track = marker.letter == 'G' || marker.letter == 'H';
    struct span name, number;
    int64_t cookie;
    if (!split_number(marker.rest, &name, &number) || !parse_cookie(number, &cookie))
        return false;
    string_id track = has_track ? trace_intern(trace, span_take_until(&name, '|')) : NO_STRING;
    string_id name_id = marker.letter == 'H' ? NO_STRING : trace_intern(trace, name);
    struct async_key key = {has_track ? &by_track : &by_name,
                            (uint64_t)marker.pid << 32 | (has_track ? track : name_id), (uint64_t)cookie,
                            .nests = has_track};
    if (marker.letter == 'F' || marker.letter == 'H')
        return async_end(trace, key, scope->thread, scope->cpu) || unmatched_end(scope, event);
    /* A slice without a track may be begun again while it is open, and is still ended only once. */
    key.ambiguous = true;
    if (!has_track && async_peek(trace, key, scope->cpu))
        return true;
    slice_set_number(trace, async_begin(trace, key, scope->thread, scope->cpu, name_id, track), 0, cookie);
    return true;
}

static bool on_track_instant(const struct scope *scope, const struct event *event, struct marker marker)
{
    struct span text = marker.rest;
    if (!span_find_char(text, '|'))
        return false;
    string_id track = trace_intern(scope->trace, span_take_until(&text, '|'));
    slice_set_number(scope->trace, add_track_instant(scope, event, &on_track, track, text), 0, marker.pid);
    return true;
}

static bool apply(const struct scope *scope, const struct event *event, struct marker marker)
{
    struct trace *trace = scope->trace;
    switch (marker.letter) {
    case 'B':
        slice_begin(trace, scope->thread, &nested, trace_intern(trace, marker.rest), event->ts);
        return true;
    case 'I':
        slice_begin(trace, scope->thread, &nested, trace_intern(trace, marker.rest), event->ts);
        slice_end(trace, scope->thread, &nested, event->ts);
        return true;
    case 'E':
        return slice_end(trace, scope->thread, &nested, event->ts) || unmatched_end(scope, event);
    case 'C':
        return on_counter(scope, marker);
    case 'N':
        return on_track_instant(scope, event, marker);
    default:
        return on_async(scope, event, marker);
    }
}

static bool has_atrace_form(struct span text)
{
    if (text.size > 1 && text.at[1] == '|')
        return span_find_char(SPAN("BECSFINGH"), text.at[0]) != NULL;
    return text.size && text.at[0] == 'E' && (text.size == 1 || text.at[1] == '\n');
}

bool marker_has_pid(struct span text)
{
    uint64_t pid;
    struct span rest = span_skip(text, 2);
    if (!span_find_char(SPAN("BECSFINGH"), text.at[0]) || !take_decimal(&rest, &pid) || pid > INT32_MAX)
        return false;
    return span_take_char(&rest, '|') || (text.at[0] == 'E' && (!rest.size || *rest.at <= ' '));
}

static const struct event_layout layout = {.fields = {{"buf", FIELD_TEXT, .verbatim = true}},
                                           .spellings = {"{buf}"}};

static bool on_marker(const struct scope *scope, const struct event *event)
{
    struct span text = event_text(event, 0);
    if (text.size > MAX_MARKER_SIZE) {
        problem_add(scope->trace, PROBLEM_LINE_TOO_LONG, site_of(event), "the marker is longer than 1 MiB");
        return true;
    }
    announce_marker(scope);
    if (event->untimed)
        return true;
    if (!has_atrace_form(text))
        return take_gpuvis_marker(scope, event, text, scope->state) || offer_marker(scope, event, text);

    struct marker marker = {.letter = *text.at, .rest = span_skip(text, text.size > 1 ? 2 : 1)};
    bool has_pid = take_integer(&marker.rest, &marker.pid) && marker.pid == (int32_t)marker.pid;
    if (marker.letter != 'E' && !(has_pid && span_take_char(&marker.rest, '|')))
        return false;
    bool on_own_thread = marker.letter == 'B' || marker.letter == 'E' || marker.letter == 'I';
    if (has_pid)
        thread_set_pid(scope->trace, scope->thread, marker.pid,
                       on_own_thread ? PID_FROM_MARKER : PID_FROM_ASYNC_MARKER);
    if (apply(scope, event, marker))
        return true;
    /* Further lines may be a note after a whole marker, rather than part of its name. */
    const char *newline = span_find_char(marker.rest, '\n');
    marker.rest = span_between(marker.rest.at, newline ? newline : marker.rest.at);
    return newline && apply(scope, event, marker);
}

static void release(void *state)
{
    map_free(state);
}

static const struct event_type events[] = {{MARKER_EVENT, &layout, on_marker}, {0}};

const struct event_family marker_family = {events, .state_size = sizeof(struct map), .release = release};
