#include "parsers/formats/text/lines.h"

#include "parsers/families/marker.h"
#include "parsers/formats/text/body.h"
#include "parsers/formats/text/graph.h"
#include "parsers/formats/text/notice.h"

/* One call of parse_lines. */
struct parse {
    struct line_parser *parser;
    struct batch *batch;
    struct text_facts *facts;
    const char *start;
    uint64_t offset;
    size_t first_record;
    bool with_fields, out_of_memory;
    bool last_is_open; /* the last record is an event, and nothing but its own lines has followed */
    bool last_is_perf;
    const char *grown_to; /* the end of that event, if it has more than one line; else NULL */
};

static inline struct span without_line_ending(struct span line)
{
    while (line.size && (line.at[line.size - 1] == '\r' || line.at[line.size - 1] == '\0'))
        line.size--;
    return line;
}

static inline uint64_t locator_of(const struct parse *parse, struct span text)
{
    return (parse->offset + (uint64_t)(text.at - parse->start)) << LOCATOR_SIZE_BITS | text.size;
}

/* The payload lies within `text`. */
static inline void set_text(struct event *event, struct span text)
{
    size_t before = (size_t)(event->payload.at - text.at), after = text.size - before - event->payload.size;
    event->text_before = before < UINT16_MAX ? (uint16_t)before : UINT16_MAX;
    event->text_after = after < UINT8_MAX ? (uint8_t)after : UINT8_MAX;
}

static const struct schema *schema_named(struct parse *parse, struct span name)
{
    const struct schema *schema = schemas_get_recent(parse->parser->schemas, &parse->parser->recent, name);
    parse->out_of_memory |= !schema;
    return schema;
}

static inline void decode(struct parse *parse, struct event *event, const struct known_event *type)
{
    if (!batch_set_type(parse->batch, event, type)) {
        parse->out_of_memory = true;
        return;
    }
    event->regular = decode_payload(event, event->payload);
    parse->out_of_memory |= !finish_printed_fields(event, &parse->batch->scratch);
}

static __attribute__((noinline)) void decode_as_marker(struct parse *parse, struct event *event)
{
    const struct schema *marker = schema_named(parse, SPAN(MARKER_EVENT));
    if (marker)
        decode(parse, event, marker->known);
    event->regular = false;
}

static struct event *last_record(const struct parse *parse)
{
    return &parse->batch->events.items[parse->batch->events.count - 1];
}

static struct span text_of_last(const struct parse *parse, const char *end)
{
    return span_between(parse->start + ((last_record(parse)->locator >> LOCATOR_SIZE_BITS) - parse->offset),
                        end);
}

static struct span without_carriage_returns(struct parse *parse, struct span text, struct span *payload)
{
    char *copy = arena_alloc(&parse->batch->scratch, text.size), *end = copy;
    parse->out_of_memory |= !copy;
    if (!copy)
        return text;
    const char *payload_start = end = platform_copy(end, text.at, (size_t)(payload->at - text.at));
    for (struct span rest = *payload; rest.size;) {
        struct span line = without_line_ending(span_take_until(&rest, '\n'));
        end = platform_copy(end, line.at, line.size);
        if (rest.size)
            *end++ = '\n';
    }
    *payload = span_between(payload_start, end);
    return span_between(copy, end);
}

/* A multi-line event is decoded again once all its lines are in. */
static void close_grown_event(struct parse *parse)
{
    struct event *event = last_record(parse);
    struct span text = text_of_last(parse, parse->grown_to);
    parse->grown_to = NULL;
    event->locator = locator_of(parse, text);
    if (span_find_char(event->payload, '\r'))
        text = without_carriage_returns(parse, text, &event->payload);
    set_text(event, text);
    if (event->type)
        decode(parse, event, event->type);
}

/* Completes a record that is no event, if memory did not run out before it was added. */
static void accept_notice(struct parse *parse, struct event *record, struct span line)
{
    parse->last_is_open = false;
    parse->out_of_memory |= !record;
    if (!record)
        return;
    record->line = parse->facts->lines;
    record->payload = line;
    record->locator = locator_of(parse, span_front(line, 0));
}

static void add_problem(struct parse *parse, enum problem_kind problem, const char *message, struct span line)
{
    accept_notice(parse, batch_add_problem(parse->batch, 0, problem, message), line);
    parse->facts->junk_lines++;
}

static bool is_comment(struct span line)
{
    return line.size && line.at[0] == '#' && (line.size == 1 || line.at[1] == ' ' || line.at[1] == '#');
}

/* The next slot of the batch, which has been reserved. */
static inline struct event *next_slot(const struct parse *parse)
{
    return &parse->batch->events.items[parse->batch->events.count];
}

static inline struct event *start_event(const struct parse *parse, struct span line, struct task_columns task,
                                        int64_t ts, struct span payload)
{
    struct event *event = next_slot(parse);
    *event = (struct event){
        .ts = ts,
        .payload = payload,
        .comm = line.at + task.comm_start,
        .tid = task.tid,
        .pid = task.pid,
        .cpu = (uint16_t)task.cpu,
        .comm_size = task.comm_size,
        .kind = RECORD_EVENT,
        .context = task.context,
    };
    return event;
}

/* Old systrace appends its clock marker at time zero, which makes it no event. */
static __attribute__((noinline)) bool accept_clock_marker(struct parse *parse, struct event *record)
{
    if (record->untimed || !span_equals(record->schema->name, SPAN(MARKER_EVENT)) ||
        !span_starts_with(record->payload, SPAN("trace_event_clock_sync:")))
        return false;
    const struct schema *handled_as = schema_named(parse, SPAN(CLOCK_MARKER_RECORD));
    record->kind = RECORD_DATA;
    record->untimed = true;
    parse->out_of_memory |= !handled_as || !batch_set_type(parse->batch, record, handled_as->known);
    parse->last_is_open = false;
    return true;
}

/* Completes the event in the next slot. `schema` is NULL if memory ran out. */
static inline __attribute__((always_inline)) void accept_event(struct parse *parse, struct event *event,
                                                               const struct schema *schema, struct span line,
                                                               bool perf)
{
    parse->last_is_open = schema != NULL;
    if (!schema)
        return;
    event->schema = schema;
    event->line = parse->facts->lines;
    event->locator = locator_of(parse, line);
    set_text(event, line);
    parse->batch->events.count++;
    parse->last_is_perf = perf;
    if (!event->ts && accept_clock_marker(parse, event))
        return;
    parse->facts->events++;
    if (!parse->with_fields)
        return;
    if (schema->known)
        decode(parse, event, schema->known);
    else if (payload_is_driver_marker(event->payload))
        decode_as_marker(parse, event);
}

static __attribute__((noinline)) bool parse_new_body(struct parse *parse, struct span line,
                                                     struct task_columns task, int64_t ts, struct span text)
{
    struct body body;
    if (!body_parse(text, task.perf, &body))
        return false;
    const struct schema *schema = schema_named(parse, body.name);
    if (schema && !task.perf)
        line_cache_add_name(&parse->parser->cache, text, schema);
    accept_event(parse, start_event(parse, line, task, ts, body.payload), schema, line, task.perf);
    return true;
}

/* A line whose task columns have been seen before. */
static inline bool parse_familiar_line(struct parse *parse, struct span line)
{
    const struct line_cache *cache = &parse->parser->cache;
    struct span body;
    int64_t ts;
    const struct task_columns *task = line_cache_prefix(cache, line, &ts, &body);
    if (!task)
        return false;
    const struct cached_name *name = task->perf ? NULL : line_cache_name(cache, body);
    if (!name)
        return parse_new_body(parse, line, *task, ts, body);
    struct span payload = span_trim_left(span_skip(body, name->size + 2));
    accept_event(parse, start_event(parse, line, *task, ts, payload), name->schema, line, false);
    return true;
}

static bool parse_event_line(struct parse *parse, struct span line)
{
    struct prefix prefix;
    struct body body;
    if (is_comment(line) || !prefix_parse(line, parse->parser->joined_flags, &prefix) ||
        !body_parse(prefix.body, prefix.task.perf, &body))
        return false;
    if (prefix.task.cpu >= CPU_LIMIT) {
        add_problem(parse, PROBLEM_LIMIT_EXCEEDED, "the CPU number is above 16383", line);
        return true;
    }
    line_cache_add_prefix(&parse->parser->cache, line, &prefix);
    parse->facts->ticks |= prefix.ticks && prefix.ts;
    accept_event(parse, start_event(parse, line, prefix.task, prefix.ts, body.payload),
                 schema_named(parse, body.name), line, prefix.task.perf);
    return true;
}

static bool parse_graph_line(struct parse *parse, struct span line)
{
    struct event *event = next_slot(parse);
    struct span name;
    bool ticks = false;
    if (!graph_parse(line, event, &name, &ticks))
        return false;
    parse->last_is_open = false;
    if (event->kind == RECORD_GRAPH_DECORATION)
        return true;
    parse->facts->graph = true;
    parse->facts->ticks |= ticks;
    if (event->kind == RECORD_EVENT) {
        accept_event(parse, event, schema_named(parse, name), line, false);
        parse->last_is_open &= !span_ends_with(line, SPAN("*/"));
    } else {
        event->locator = locator_of(parse, line);
        parse->batch->events.count++;
    }
    return true;
}

/* Whatever a shell printed just above a header is not part of any trace, unless it is the torn last line of
 * the trace before. */
static void drop_chatter(struct parse *parse)
{
    for (size_t *count = &parse->batch->events.count; *count > parse->first_record; --*count) {
        const struct event *last = last_record(parse);
        if (last->kind != RECORD_PROBLEM || last->notice->problem != PROBLEM_UNRECOGNIZED_LINE ||
            (parse->facts->events && span_find(last->payload, SPAN(" [0"))))
            return;
    }
}

static bool parse_notice(struct parse *parse, struct span line)
{
    struct notice_line notice = notice_parse(line);
    struct text_facts *facts = parse->facts;
    if (notice.kind == NOTICE_NONE || notice.cpu >= CPU_LIMIT)
        return false;
    parse->last_is_open = false;
    if (notice.cpus > facts->cpus && notice.cpus <= CPU_LIMIT)
        facts->cpus = (uint32_t)notice.cpus;
    facts->announced_events += notice.events;
    /* trace-cmd's header, "cpus=4", could be a line of any settings file. */
    facts->header |= notice.kind == NOTICE_COUNTS || (notice.kind == NOTICE_HEADER && !notice.cpus);
    if (notice.kind == NOTICE_HEADER) {
        drop_chatter(parse);
        accept_notice(parse, batch_add(parse->batch, RECORD_NEW_CAPTURE, 0, NO_CPU), line);
    } else if (notice.kind == NOTICE_LOST || notice.lost) {
        uint16_t cpu = notice.kind == NOTICE_LOST ? (uint16_t)notice.cpu : NO_CPU;
        accept_notice(parse, batch_add_loss(parse->batch, 0, cpu, notice.lost), line);
    } else if (notice.kind == NOTICE_TOO_BIG) {
        add_problem(parse, PROBLEM_LOST_EVENTS, "the kernel could not print an event", line);
    }
    return true;
}

static bool is_frame(struct span line)
{
    return line.at[0] == '\t' || span_starts_with(span_trim_left(line), SPAN("=> "));
}

/* Markers and trace_printk keep their newlines, and a stack trace has a line for each frame. */
static bool continue_last_event(struct parse *parse, struct span line)
{
    if (!parse->last_is_open)
        return false;
    struct event *event = last_record(parse);
    if (parse->last_is_perf && line.at[0] == '\t')
        return true; /* perf's call chain, which is not part of the payload */
    struct span name = event->schema->name;
    bool is_text = span_equals(name, SPAN(MARKER_EVENT)) || is_print_event(name);
    if (!(is_text || (is_stack_event(name) && is_frame(line))) ||
        text_of_last(parse, span_end(line)).size > MAX_LINE_SIZE)
        return false;
    event->payload = span_between(event->payload.size ? event->payload.at : line.at, span_end(line));
    parse->grown_to = span_end(line);
    return true;
}

static bool starts_record(const struct line_parser *parser, struct span line)
{
    struct event event;
    struct span name;
    bool ticks;
    return line_starts_event(parser->joined_flags, line, &event.ts) ||
           notice_parse(line).kind != NOTICE_NONE || graph_parse(line, &event, &name, &ticks);
}

static __attribute__((noinline)) void parse_other_line(struct parse *parse, struct span line)
{
    span_take(&line, SPAN("\xEF\xBB\xBF")); /* each of several joined files may have a byte-order mark */
    if (!span_trim_left(line).size)
        return;
    if (parse->grown_to) {
        if (!starts_record(parse->parser, line) && continue_last_event(parse, line))
            return;
        close_grown_event(parse);
        parse->last_is_open = false;
    }
    if (line.size > MAX_LINE_SIZE)
        add_problem(parse, PROBLEM_LINE_TOO_LONG, "the line is longer than 1 MiB", line);
    else if (!parse_event_line(parse, line) && !parse_notice(parse, line) && !parse_graph_line(parse, line) &&
             !continue_last_event(parse, line))
        add_problem(parse, PROBLEM_UNRECOGNIZED_LINE, "the line is no event, header or notice", line);
}

static inline void parse_line(struct parse *parse, struct span line)
{
    parse->facts->lines++;
    if (parse->grown_to || line.size > MAX_LINE_SIZE || !parse_familiar_line(parse, line))
        parse_other_line(parse, line);
}

bool parse_lines(struct line_parser *parser, struct span text, uint64_t offset, struct wanted wanted,
                 struct batch *batch, struct text_facts *facts)
{
    struct parse parse = {parser, batch, facts, text.at, offset, batch->events.count, wanted.fields};
    /* Finding a stride's newlines first lets the processor work on several lines at once. */
    enum { STRIDE = 4096 };
    uint16_t newlines[STRIDE + SCAN_BLOCK];
    const char *line = text.at;
    for (size_t done = 0; done < text.size; done += STRIDE) {
        struct span stride = span_front(span_skip(text, done), STRIDE);
        size_t count = scan_newlines(stride, newlines);
        if (span_end(stride) == span_end(text) && span_end(text)[-1] != '\n')
            newlines[count++] = (uint16_t)stride.size;
        if (!VEC_RESERVE(&batch->events, batch->events.count + count))
            return false;
        for (size_t i = 0; i < count; i++) {
            parse_line(&parse, without_line_ending(span_between(line, stride.at + newlines[i])));
            line = stride.at + newlines[i] + 1;
        }
    }
    if (parse.grown_to)
        close_grown_event(&parse);
    return !parse.out_of_memory;
}

bool line_starts_event(unsigned joined_flags, struct span line, int64_t *ts)
{
    struct prefix prefix;
    struct body body;
    line = without_line_ending(line);
    if (is_comment(line) || line.size > MAX_LINE_SIZE)
        return false;
    if (prefix_parse(line, joined_flags, &prefix) && body_parse(prefix.body, prefix.task.perf, &body)) {
        *ts = prefix.ts;
        return true;
    }
    struct event event;
    bool ticks;
    if (!graph_parse(line, &event, &body.name, &ticks) || event.kind != RECORD_EVENT)
        return false;
    *ts = event.ts;
    return true;
}
