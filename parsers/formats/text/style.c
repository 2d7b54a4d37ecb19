#include "parsers/formats/text/style.h"

#include "parsers/events/pairs.h"
#include "parsers/formats/text/body.h"
#include "parsers/formats/text/lines.h"

#include <inttypes.h>
#include <stdio.h>

#define ESCAPED_END SPAN("\\n\\")

struct text_style style_of(struct span head)
{
    struct text_style style = {.joined_flags = 4};
    style.converted = span_find(head, SPAN("entries-written: 30624/30624   #P:4"));
    size_t lines = 0, escaped = 0;
    while (span_find_char(head, '\n')) {
        struct span line = without_line_ending(span_take_until(&head, '\n'));
        struct prefix prefix;
        lines += line.size != 0;
        escaped += span_ends_with(line, ESCAPED_END);
        bool has_prefix = prefix_parse(line, style.joined_flags, &prefix);
        /* Most lines of function_graph have no task. */
        style.met_event |= !span_starts_with(line, SPAN("#")) && (has_prefix || span_find_char(line, '|'));
        if (!has_prefix)
            continue;
        style.joined_flags = prefix.joined_flags ? prefix.joined_flags : style.joined_flags;
        style.converted &= span_find(span_between(line.at, prefix.body.at), SPAN("] .... ")) != NULL;
    }
    style.escaped_ends = 2 * escaped >= lines && escaped;
    return style;
}

void blank_escaped_ends(char *text, size_t size)
{
    for (struct span rest = {text, size}; rest.size;) {
        struct span line = without_line_ending(span_take_until(&rest, '\n'));
        struct span end = span_ends_with(line, ESCAPED_END) ? ESCAPED_END : SPAN("\\n\";");
        if (span_ends_with(line, end))
            memset(text + (span_end(line) - text) - end.size, '\r', end.size);
    }
}

enum { RESPELLING_SIZE = 32 };

/* traceconv prints every number in decimal, and a device as the C library encodes it. 0 to leave it. */
static int respell(struct pair pair, char out[RESPELLING_SIZE])
{
    uint64_t number;
    if (!take_decimal(&pair.value, &number) || pair.value.size)
        return 0;
    if (span_equals(pair.key, SPAN("clone_flags")))
        return snprintf(out, RESPELLING_SIZE, "%" PRIx64, number);
    if (!span_equals(pair.key, SPAN("dev")) && !span_ends_with(pair.key, SPAN("_dev")))
        return 0;
    return snprintf(out, RESPELLING_SIZE, "%" PRIu64 ",%" PRIu64, number >> 8 & 0xFFF,
                    (number & 0xFF) | (number >> 12 & 0xFFF00));
}

/* Writes the line to `out`, unless that is NULL, and gives its size; 0 if nothing changes. */
static size_t respell_line(const struct event *event, char *out)
{
    const char *done = event_line(event).at;
    size_t size = 0;
    struct pair pair;
    for (struct span rest = event->payload; take_pair(&rest, event->payload, &pair);) {
        char spelling[RESPELLING_SIZE];
        size_t kept = (size_t)(pair.value.at - done), added = (size_t)respell(pair, spelling);
        if (!added)
            continue;
        if (out)
            memcpy(platform_copy(out + size, done, kept), spelling, added);
        size += kept + added;
        done = span_end(pair.value);
    }
    size_t kept = (size_t)(span_end(event->payload) - done);
    if (out)
        memcpy(out + size, done, kept);
    return size ? size + kept : 0;
}

bool amend_converted_event(struct event *event, struct batch *batch)
{
    event->context = CONTEXT_UNKNOWN;
    size_t size = span_equals(event_name(event), SPAN(MARKER_EVENT)) ? 0 : respell_line(event, NULL);
    if (!size)
        return true;
    char *line = arena_alloc(&batch->scratch, size);
    if (!line)
        return false;
    respell_line(event, line);
    event->payload = span_skip((struct span){line, size}, event->text_before);
    event->text_after = 0;
    if (!event->type)
        return true;
    /* The fields that it had may be shared with other events. */
    if (!batch_set_type(batch, event, event->type))
        return false;
    event->regular = decode_payload(event, event->payload);
    return finish_printed_fields(event, &batch->scratch);
}
