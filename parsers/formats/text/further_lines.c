/* Events of several lines. Markers and trace_printk keep their newlines, and a stack has a line for each
 * frame. */
#include "parsers/events/frames.h"
#include "parsers/formats/text/log_columns.h"
#include "parsers/formats/text/parse.h"
#include "parsers/formats/text/perf_script.h"

static struct span text_of_last(const struct parse *parse, const char *end)
{
    return span_between(parse->start + ((last_record(parse)->locator >> LOCATOR_SIZE_BITS) - parse->offset),
                        end);
}

/* Copies the text without the carriage returns in its payload, nor a log's prefix before each frame. */
static struct span without_margins(struct parse *parse, struct span text, struct span *payload, bool frames)
{
    char *copy = arena_alloc(&parse->batch->scratch, text.size);
    parse->out_of_memory |= !copy;
    if (!copy)
        return text;
    char *payload_start = platform_copy(copy, text.at, (size_t)(payload->at - text.at)), *end = payload_start;
    for (struct span rest = *payload; rest.size;) {
        struct span line = without_line_ending(span_take_until(&rest, '\n'));
        line = frames ? without_log_columns(line) : line;
        end = platform_copy(end, line.at, line.size);
        if (rest.size)
            *end++ = '\n';
    }
    *payload = span_between(payload_start, end);
    return span_between(copy, end);
}

static bool is_frame(struct span line)
{
    return span_starts_with(line, SPAN("\t")) || span_starts_with(span_trim_left(line), SPAN("=> "));
}

static void close_payload(struct parse *parse, struct event *event, struct span text)
{
    struct span *payload = &event->payload;
    if (parse->further == FURTHER_IN_COMMENT && span_ends_with(*payload, SPAN(" */"))) {
        payload->size -= strlen(" */");
        *payload = without_line_ending(
            (struct span){payload->at, payload->size - span_ends_with(*payload, SPAN("\n"))});
    }
    bool frames = is_stack_event(event_name(event));
    if (span_find_char(*payload, '\r') || (frames && !is_frame(*payload)))
        text = without_margins(parse, text, payload, frames);
    set_text(event, text);
    if (event->type)
        decode(parse, event, event->type);
    if (frames && parse->with_fields)
        parse->out_of_memory |= !fold_printed_stack(*payload, &parse->batch->scratch, &event->stack);
}

void close_grown_event(struct parse *parse)
{
    struct event *event = last_record(parse);
    struct span text = text_of_last(parse, parse->grown_to);
    event->locator = locator_of(parse, text);
    if (parse->further != FURTHER_CALL_CHAIN) {
        close_payload(parse, event, text);
    } else if (parse->with_fields) {
        const char *chain = NULL;
        span_take_until(&text, '\n');
        parse->out_of_memory |= !perf_fold_chain(text, &parse->batch->scratch, &chain);
        event->stack = chain ? chain : event->stack;
    }
    parse->grown_to = NULL;
    parse->further = FURTHER_NONE;
}

/* Puts a problem in the last event's place. */
static void drop_long_event(struct parse *parse)
{
    struct event event = *last_record(parse);
    parse->batch->events.count--;
    parse->facts->events -= event.kind == RECORD_EVENT;
    parse->grown_to = NULL;
    parse->further = FURTHER_DROPPED;
    struct event *problem =
        batch_add_problem(parse->batch, 0, PROBLEM_LINE_TOO_LONG, "the event's lines are longer than 1 MiB");
    parse->out_of_memory |= !problem;
    if (!problem)
        return;
    problem->line = event.line;
    problem->locator = event.locator;
    problem->payload = span_front(event_line(&event), MAX_LINE_SIZE);
}

/* Any text can continue a marker, except what is left of another event, or the next message of a log. The
 * kernel pads a task's name with blanks, so a torn last line may be little more than those. */
static bool continues_text(const struct parse *parse, struct span line)
{
    struct span before = span_between(parse->start, text_of_last(parse, line.at).at);
    bool is_in_log =
        before.size && !span_ends_with(before, SPAN("\n")) && without_log_columns(line).at != line.at;
    return !is_in_log && !holds_part_of_prefix(line) && !(span_end(line) == parse->end && *line.at == ' ');
}

static bool belongs_to_last(const struct parse *parse, struct span line)
{
    if (parse->further == FURTHER_CALL_CHAIN)
        return perf_is_chain_line(line) && (span_end(line) != parse->end || span_ends_with(line, SPAN(")")));
    struct span name = event_name(last_record(parse));
    if (is_stack_event(name))
        return is_frame(without_log_columns(line)) ||
               (parse->further == FURTHER_IN_COMMENT && span_equals(line, SPAN(" */")));
    return (span_equals(name, SPAN(MARKER_EVENT)) || is_print_event(name)) && continues_text(parse, line);
}

bool continue_last_event(struct parse *parse, struct span line)
{
    if (parse->further == FURTHER_DROPPED)
        return true;
    if (parse->further == FURTHER_NONE || !belongs_to_last(parse, line))
        return false;
    struct event *event = last_record(parse);
    if (text_of_last(parse, span_end(line)).size > MAX_LINE_SIZE) {
        drop_long_event(parse);
        return true;
    }
    if (parse->further != FURTHER_CALL_CHAIN)
        event->payload = span_between(event->payload.size ? event->payload.at : line.at, span_end(line));
    parse->grown_to = span_end(line);
    return true;
}
