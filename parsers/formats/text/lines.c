#include "parsers/formats/text/lines.h"

#include "parsers/base/hash.h"
#include "parsers/events/data_records.h"
#include "parsers/events/perf_names.h"
#include "parsers/families/marker.h"
#include "parsers/formats/text/graph.h"
#include "parsers/formats/text/log_columns.h"
#include "parsers/formats/text/notice.h"
#include "parsers/formats/text/parse.h"
#include "parsers/formats/text/perf_script.h"

#include <stdlib.h>

#define BYTE_ORDER_MARK SPAN("\xEF\xBB\xBF")

static const struct schema *schema_named(struct parse *parse, struct span name)
{
    const struct schema *schema = schemas_get_recent(parse->parser->schemas, &parse->parser->recent, name);
    parse->out_of_memory |= !schema;
    return schema;
}

NEVER_INLINE void decode_as_marker(struct parse *parse, struct event *event)
{
    const struct schema *marker = schema_named(parse, SPAN(MARKER_EVENT));
    if (marker)
        decode(parse, event, marker->known);
    event->regular = false;
}

/* Completes a record that is no event, if memory did not run out before it was added. */
static void accept_notice(struct parse *parse, struct event *record, struct span line)
{
    parse->further = FURTHER_NONE;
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

static inline struct event *start_event(const struct parse *parse, struct span line, struct task_columns task,
                                        int64_t ts, struct span payload)
{
    struct event *event = next_slot(parse);
    *event = blank_record;
    event->ts = ts;
    event->payload = payload;
    event->comm = line.at + task.comm_start;
    event->tid = task.tid;
    event->pid = task.pid;
    event->cpu = task.cpu;
    event->comm_size = task.comm_size;
    event->context = task.context;
    event->instance = task.instance;
    return event;
}

/* Old systrace appends its clock marker at time zero, which makes it no event. */
NEVER_INLINE bool accept_clock_marker(struct parse *parse, struct event *record)
{
    if (record->untimed || !span_equals(record->schema->name, SPAN(MARKER_EVENT)) ||
        !span_starts_with(record->payload, SPAN("trace_event_clock_sync:")))
        return false;
    const struct schema *handled_as = schema_named(parse, SPAN(CLOCK_MARKER_RECORD));
    record->kind = RECORD_DATA;
    record->untimed = true;
    parse->out_of_memory |= !handled_as || !batch_set_type(parse->batch, record, handled_as->known);
    parse->further = FURTHER_NONE;
    return true;
}

/* Completes the event in the next slot. `schema` is NULL if memory ran out. */
ALWAYS_INLINE void accept_event(struct parse *parse, struct event *event, const struct schema *schema,
                                struct span line, enum further_lines further)
{
    parse->further = schema ? further : FURTHER_NONE;
    if (!schema)
        return;
    event->schema = schema;
    event->line = parse->facts->lines;
    event->locator = locator_of(parse, line);
    set_text(event, line);
    parse->batch->events.count++;
    if (!event->ts && accept_clock_marker(parse, event))
        return;
    parse->facts->events++;
    if (!parse->with_fields)
        return;
    if (schema->known)
        decode(parse, event, schema->known);
    else if (payload_is_driver_marker(event->payload) || holds_another_event(event->payload))
        decode_as_marker(parse, event);
}

/* A sample is an event, and is also handled as the record that fills the `samples` table. */
static void decode_as_sample(struct parse *parse, struct event *event, struct span name, uint64_t period)
{
    const struct schema *sample = schema_named(parse, SPAN(SAMPLE_RECORD));
    if (!sample || !batch_set_type(parse->batch, event, sample->known) ||
        !perf_fold_address(event->payload, &parse->batch->scratch, &event->stack)) {
        parse->out_of_memory = true;
        return;
    }
    event->malformed = event->regular = false;
    event->fields[SAMPLE_NAME].text = name;
    event->fields[SAMPLE_PERIOD].number = (int64_t)period;
    event->present = 1U << SAMPLE_NAME | (unsigned)(period && period <= INT64_MAX) << SAMPLE_PERIOD;
}

/* One of perf's records that is no event. NULL if memory ran out. */
static struct event *accept_data(struct parse *parse, struct span line, struct task_columns task, int64_t ts,
                                 const struct body *body, struct span type)
{
    const struct schema *schema = schema_named(parse, type);
    struct event *record = start_event(parse, line, task, ts, body->payload);
    if (!schema || !batch_set_type(parse->batch, record, schema->known)) {
        parse->out_of_memory = true;
        return NULL;
    }
    record->kind = RECORD_DATA;
    record->schema = schema;
    record->line = parse->facts->lines;
    record->locator = locator_of(parse, line);
    set_text(record, line);
    parse->batch->events.count++;
    parse->facts->header = true;
    return record;
}

static void accept_switch(struct parse *parse, struct span line, struct task_columns task, int64_t ts,
                          const struct body *body)
{
    struct event *record = accept_data(parse, line, task, ts, body, SPAN(SWITCH_RECORD));
    if (record) {
        record->fields[SWITCH_KIND].number = (int64_t)body->number;
        record->present = 1U << SWITCH_KIND;
    }
}

static void accept_total(struct parse *parse, struct span line, struct task_columns task,
                         const struct body *body)
{
    struct event *record = accept_data(parse, line, task, AFTER_ALL_EVENTS, body, SPAN(SAMPLE_RECORD));
    if (!record)
        return;
    record->untimed = true;
    record->cpu = NO_CPU;
    decode_as_sample(parse, record, SPAN(OFF_CPU_EVENT), body->number);
    parse->further = FURTHER_CALL_CHAIN;
}

/* Gives the event's schema; NULL if the line is no event, or memory ran out. */
static const struct schema *accept_body(struct parse *parse, struct span line, struct task_columns task,
                                        int64_t ts, const struct body *body)
{
    parse->further = FURTHER_NONE;
    if (body->kind == BODY_LOSS)
        accept_notice(parse, batch_add_loss(parse->batch, 0, task.cpu, body->number), line);
    else if (body->kind == BODY_SWITCH)
        accept_switch(parse, line, task, ts, body);
    else if (ts == AFTER_ALL_EVENTS)
        accept_total(parse, line, task, body);
    if (body->kind >= BODY_LOSS || ts == AFTER_ALL_EVENTS)
        return NULL;
    parse->facts->unprinted |= body->kind == BODY_UNPRINTED;
    const struct schema *schema = schema_named(parse, body->name);
    struct event *event = start_event(parse, line, task, ts, body->payload);
    bool has_chain = task.perf && !span_equals(body->name, SPAN(MARKER_EVENT));
    accept_event(parse, event, schema, line, has_chain ? FURTHER_CALL_CHAIN : FURTHER_BY_NAME);
    if (body->kind == BODY_SAMPLE && schema && parse->with_fields)
        decode_as_sample(parse, event, schema->name, body->number);
    return schema;
}

NEVER_INLINE bool parse_new_body(struct parse *parse, struct span line, struct task_columns task, int64_t ts,
                                 struct span text)
{
    struct body body;
    if (!body_parse(text, &task, &body))
        return false;
    const struct schema *schema = accept_body(parse, line, task, ts, &body);
    if (schema && !task.perf)
        line_cache_add_name(&parse->parser->cache, text, schema);
    return true;
}

/* A line whose task columns are cached, and whose body is not, though its name may be. */
static bool parse_half_known_line(struct parse *parse, struct span line, const struct split_line *split)
{
    const struct task_columns *task = &split->likely_task->task;
    struct span body = span_between(split->body.at, span_end(line));
    const struct cached_name *name = task->perf ? NULL : line_cache_name(&parse->parser->cache, body);
    if (!name)
        return parse_new_body(parse, line, *task, split->ts, body);
    struct span payload = span_trim_left(span_skip(body, name->size + 2));
    struct event *event = start_event(parse, line, *task, split->ts, payload);
    accept_event(parse, event, name->schema, line, FURTHER_BY_NAME);
    if (split->body.size && !parse->out_of_memory)
        parse->out_of_memory = !body_cache_offer(parse->bodies, &split->body, event);
    return true;
}

static bool split_event_line(unsigned joined_flags, struct span line, struct prefix *prefix,
                             struct body *body)
{
    return !is_comment(line) && prefix_parse(line, joined_flags, prefix) &&
           body_parse(prefix->body, &prefix->task, body);
}

/* What stands before the task's name is an instance, a file such as "guest.dat:", or both. */
static void note_file_column(struct parse *parse, struct span column)
{
    const char *suffix = span_find(column, SPAN(".dat"));
    if (suffix)
        note_merged_file(parse->facts, hash_span(span_trim_left(span_between(column.at, suffix))) | 1);
}

static bool parse_event_line(struct parse *parse, struct span line)
{
    struct prefix prefix;
    struct body body;
    if (!split_event_line(parse->parser->joined_flags, line, &prefix, &body))
        return false;
    if (prefix.task.cpu == CPU_LIMIT) {
        add_problem(parse, PROBLEM_LIMIT_EXCEEDED, "the CPU number is above 16383", line);
        return true;
    }
    line_cache_add_prefix(&parse->parser->cache, line, &prefix);
    note_file_column(parse, span_front(line, prefix.task.comm_start));
    parse->facts->ticks |= prefix.ticks && prefix.ts;
    parse->facts->lines_without_seconds += prefix.ticks;
    accept_body(parse, line, prefix.task, prefix.ts, &body);
    return true;
}

static bool parse_graph_line(struct parse *parse, struct span line)
{
    struct event *event = next_slot(parse);
    struct body body;
    bool ticks = false;
    if (!graph_parse(line, event, &body, &ticks))
        return false;
    parse->further = FURTHER_NONE;
    if (event->kind == RECORD_GRAPH_DECORATION)
        return true;
    parse->facts->graph = true;
    parse->facts->ticks |= ticks;
    parse->facts->lines_without_seconds += event->kind == RECORD_EVENT && (ticks || event->untimed);
    if (event->kind == RECORD_EVENT) {
        accept_event(parse, event, schema_named(parse, body.name), line,
                     span_ends_with(line, SPAN("*/")) ? FURTHER_NONE : FURTHER_IN_COMMENT);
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
    parse->further = FURTHER_NONE;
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

static bool starts_record(const struct line_parser *parser, struct span line)
{
    struct prefix prefix;
    struct body body;
    struct event event;
    bool ticks;
    return split_event_line(parser->joined_flags, line, &prefix, &body) ||
           notice_parse(line).kind != NOTICE_NONE || graph_parse(line, &event, &body, &ticks);
}

/* It takes with it the event that it is part of. */
static void drop_long_line(struct parse *parse, struct span line, struct span whole)
{
    if (!holds_part_of_prefix(line) && continue_last_event(parse, whole))
        return;
    add_problem(parse, PROBLEM_LINE_TOO_LONG, "the line is longer than 1 MiB", line);
    parse->further = holds_part_of_prefix(line) ? FURTHER_DROPPED : FURTHER_NONE;
}

/* Whether the line can only be a frame of a stack, so that nothing else needs to be tried. */
static bool is_plain_frame(const struct parse *parse, struct span line)
{
    return parse->further == FURTHER_CALL_CHAIN
               ? perf_is_plain_frame(line)
               : span_starts_with(line, SPAN(" => ")) && !span_find_char(line, ':');
}

NEVER_INLINE void parse_other_line(struct parse *parse, struct span whole)
{
    span_take(&whole, BYTE_ORDER_MARK); /* each of several joined files may have a byte-order mark */
    if (is_plain_frame(parse, whole) && continue_last_event(parse, whole))
        return;
    struct span line = without_log_columns(whole);
    if (!span_trim_left(line).size)
        return;
    if (parse->grown_to) {
        if (!starts_record(parse->parser, line) && continue_last_event(parse, whole))
            return;
        close_grown_event(parse);
    }
    struct text_facts *facts = parse->facts;
    if (!facts->events && !facts->header) {
        facts->lines_before_trace = facts->lines - 1;
        facts->offset_of_trace = locator_of(parse, span_front(line, 0)) >> LOCATOR_SIZE_BITS;
    }
    if (line.size > MAX_LINE_SIZE)
        drop_long_line(parse, line, whole);
    else if (!parse_event_line(parse, line) && !parse_notice(parse, line) && !parse_graph_line(parse, line) &&
             !continue_last_event(parse, whole))
        add_problem(parse, PROBLEM_UNRECOGNIZED_LINE, "the line is no event, header or notice", whole);
}

/* A file that lacks its last newline runs into the header of one that is joined to it. False if this is no
 * such line. */
NEVER_INLINE bool parse_as_two_lines(struct parse *parse, struct span line)
{
    const char *header = span_find(line, SPAN("# tracer: "));
    if (!header || header == line.at)
        return false;
    struct span first = span_between(line.at, header);
    first.size -= span_ends_with(first, BYTE_ORDER_MARK) ? BYTE_ORDER_MARK.size : 0;
    parse_other_line(parse, without_line_ending(first));
    if (parse->grown_to)
        close_grown_event(parse);
    return parse_notice(parse, span_between(header, span_end(line)));
}

/* Returns where the next line starts. `split` is NULL unless the line's task is known. */
static const char *parse_line(struct parse *parse, const char *at, const struct split_line *split)
{
    struct span rest = span_between(at, parse->end), line;
    if (split && split->body.size) {
        line = span_between(at, split->body.at + split->body.size - 1);
        rest = span_skip(rest, line.size + 1);
    } else {
        line = span_take_until(&rest, '\n');
    }
    line = without_line_ending(line);
    parse->facts->lines++;
    if (span_starts_with(rest, SPAN("#")) && parse_as_two_lines(parse, line))
        return rest.at;
    if (!split || line.size > MAX_LINE_SIZE || !parse_half_known_line(parse, line, split))
        parse_other_line(parse, line);
    return rest.at;
}

bool parse_lines(struct line_parser *parser, struct span text, uint64_t offset, struct wanted wanted,
                 struct batch *batch, struct text_facts *facts)
{
    struct parse parse = {parser,
                          batch,
                          facts,
                          text.at,
                          span_end(text),
                          offset,
                          batch->events.count,
                          wanted.fields,
                          .bodies = &parser->bodies[wanted.fields]};
    if (!body_cache_serve(parse.bodies, batch))
        return false;
    struct lines_ahead ahead;
    ahead.next = ahead.end = ahead.lines;
    ahead.task_size = parser->cache.task_size;
    ahead.reach = 1;
    for (ahead.at = text.at; ahead.at < parse.end;) {
        const struct split_line *split;
        if (!take_cached_lines(&parse, &ahead, &split))
            return false;
        if (ahead.at < parse.end)
            ahead.at = parse_line(&parse, ahead.at, split);
    }
    if (parse.grown_to)
        close_grown_event(&parse);
    facts->ends_dropping = parse.further == FURTHER_DROPPED;
    return !parse.out_of_memory;
}

bool line_starts_event(unsigned joined_flags, struct span line, int64_t *ts)
{
    struct prefix prefix;
    struct body body;
    line = without_log_columns(without_line_ending(line));
    if (line.size > MAX_LINE_SIZE)
        return false;
    if (split_event_line(joined_flags, line, &prefix, &body)) {
        bool has_time = body.kind < BODY_LOSS || body.kind == BODY_SWITCH;
        if (has_time)
            *ts = prefix.ts;
        return has_time;
    }
    struct event event;
    bool ticks;
    if (!graph_parse(line, &event, &body, &ticks) || event.kind != RECORD_EVENT)
        return false;
    *ts = event.ts;
    return true;
}

void line_parser_free(struct line_parser *parser)
{
    for (size_t i = 0; parser && i < COUNT_OF(parser->bodies); i++)
        body_cache_free(&parser->bodies[i]);
    free(parser);
}
