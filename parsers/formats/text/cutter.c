#include "parsers/formats/text/cutter.h"

#include "parsers/formats/text/body.h"
#include "parsers/formats/text/line_cache.h"
#include "parsers/formats/text/notice.h"

#include <stdlib.h>

struct cutter {
    const struct decoder *decoder;
    unsigned joined_flags;
    struct line_cache cache;
};

/* One call of cutter_cut. */
struct cut {
    struct cutter *cutter;
    struct batch *batch;
    struct text_facts *facts;
    const char *start;
    uint64_t offset;
    size_t first_record;
    bool decode, out_of_memory;
    bool last_is_open; /* the last record is an event, and nothing but its own lines has followed */
    bool last_is_perf, last_has_grown;
};

struct cutter *cutter_create(const struct decoder *decoder, unsigned joined_flags)
{
    struct cutter *cutter = calloc(1, sizeof *cutter);
    if (cutter) {
        cutter->decoder = decoder;
        cutter->joined_flags = joined_flags;
    }
    return cutter;
}

void cutter_free(struct cutter *cutter)
{
    free(cutter);
}

static inline struct span without_line_ending(struct span line)
{
    while (line.size && (line.at[line.size - 1] == '\r' || line.at[line.size - 1] == '\0'))
        line.size--;
    return line;
}

static inline void locate(const struct cut *cut, struct event *event)
{
    event->locator =
        (cut->offset + (uint64_t)(event->text.at - cut->start)) << LOCATOR_SIZE_BITS | event->text.size;
}

static void restore_raw_arrays(struct cut *cut, struct event *event)
{
    for (int i = 0; i < EVENT_MAX_FIELDS; i++) {
        char text[RAW_ARRAY_SIZE];
        size_t size;
        if (event_has(event, i) && event->type->layout->fields[i].type == FIELD_TEXT &&
            raw_array_text(event_text(event, i), text, &size)) {
            struct span copy = arena_copy(&cut->batch->scratch, (struct span){text, size});
            cut->out_of_memory |= !copy.at;
            event->fields[i].text = copy.at ? copy : SPAN("");
        }
    }
}

static inline void decode(struct cut *cut, struct event *event)
{
    if (!event->type)
        return;
    decode_payload(event, event->payload);
    /* Only trace-cmd pads the payload. */
    if (event->payload.at - event->text.at >= 2 && event->payload.at[-2] == ' ' && !event->malformed)
        restore_raw_arrays(cut, event);
    cut->out_of_memory |= !event_name_labels(event, UNKNOWN_RELEASE, &cut->batch->scratch);
}

/* A multi-line event is decoded again once all its lines are in. */
static void close_grown_event(struct cut *cut)
{
    struct event *event = &cut->batch->events.items[cut->batch->events.count - 1];
    cut->last_has_grown = false;
    locate(cut, event);
    if (span_find_char(event->payload, '\r')) {
        char *copy = arena_alloc(&cut->batch->scratch, event->payload.size), *end = copy;
        cut->out_of_memory |= !copy;
        for (struct span rest = event->payload; copy && rest.size;) {
            struct span line = without_line_ending(span_take_until(&rest, '\n'));
            end = mempcpy(end, line.at, line.size);
            if (rest.size)
                *end++ = '\n';
        }
        if (copy)
            event->payload = span_between(copy, end);
    }
    if (!event->type)
        return;
    decode_payload(event, event->payload);
    cut->out_of_memory |= !event_name_labels(event, UNKNOWN_RELEASE, &cut->batch->scratch);
}

static struct event *add_record(struct cut *cut, enum record_kind kind, struct span line)
{
    struct event *record = &cut->batch->events.items[cut->batch->events.count++];
    *record = (struct event){.kind = kind, .line = cut->facts->lines, .text = line};
    cut->last_is_open = false;
    return record;
}

static void add_problem(struct cut *cut, enum problem_kind problem, const char *message, struct span line)
{
    struct event *record = add_record(cut, RECORD_PROBLEM, line);
    record->notice.problem = problem;
    record->notice.message = span_of(message);
    cut->facts->junk_lines++;
}

static bool is_comment(struct span line)
{
    return line.size && line.at[0] == '#' && (line.size == 1 || line.at[1] == ' ' || line.at[1] == '#');
}

static inline void set_task(struct event *event, struct span line, struct task_columns task)
{
    event->kind = RECORD_EVENT;
    event->context = task.context;
    event->cpu = (uint16_t)task.cpu;
    event->tid = task.tid;
    event->pid = task.pid;
    event->untimed = false;
    event->comm = (struct span){line.at + task.comm_start, task.comm_size};
}

static inline __attribute__((always_inline)) void accept_event(struct cut *cut, struct event *event,
                                                               struct span line, bool perf)
{
    event->line = cut->facts->lines;
    event->text = line;
    event->malformed = false;
    locate(cut, event);
    cut->batch->events.count++;
    cut->last_is_open = true;
    cut->last_is_perf = perf;
    /* Old systrace appends its clock marker at time zero. */
    if (!event->ts && !event->untimed && span_equals(event->name, SPAN(MARKER_EVENT)) &&
        span_starts_with(event->payload, SPAN("trace_event_clock_sync:"))) {
        event->kind = RECORD_CLOCK_MARKER;
        cut->last_is_open = false;
        return;
    }
    cut->facts->events++;
    decode(cut, event);
}

static bool cut_body(struct cut *cut, struct event *event, struct span body, bool perf)
{
    if (!body_parse(body, perf, event, &cut->batch->scratch))
        return false;
    if (!event->name.at) {
        cut->out_of_memory = true;
        event->name = SPAN("");
    }
    event->type = cut->decode ? decoder_find(cut->cutter->decoder, event->name) : NULL;
    return true;
}

/* The next slot of the batch, which has been reserved. */
static inline struct event *next_slot(const struct cut *cut)
{
    return &cut->batch->events.items[cut->batch->events.count];
}

/* A line whose task columns have been seen before. */
static inline bool cut_familiar_line(struct cut *cut, struct span line)
{
    struct line_cache *cache = &cut->cutter->cache;
    struct event *event = next_slot(cut);
    struct span body;
    const struct task_columns *task = line_cache_prefix(cache, line, &event->ts, &body);
    if (!task)
        return false;
    const struct cached_name *name = task->perf ? NULL : line_cache_name(cache, body);
    if (name) {
        event->name = (struct span){body.at + 1, name->size};
        event->payload = span_trim_left(span_skip(body, name->size + 2));
        event->type = cut->decode ? name->type : NULL;
    } else if (!cut_body(cut, event, body, task->perf)) {
        return false;
    } else if (!task->perf) {
        line_cache_add_name(cache, body, event->name, cut->cutter->decoder);
    }
    set_task(event, line, *task);
    accept_event(cut, event, line, task->perf);
    return true;
}

static bool cut_event_line(struct cut *cut, struct span line)
{
    struct event *event = next_slot(cut);
    struct prefix prefix;
    if (is_comment(line) || !prefix_parse(line, cut->cutter->joined_flags, &prefix) ||
        !cut_body(cut, event, prefix.body, prefix.task.perf))
        return false;
    if (prefix.task.cpu >= CPU_LIMIT) {
        add_problem(cut, PROBLEM_LIMIT_EXCEEDED, "the CPU number is above 16383", line);
        return true;
    }
    line_cache_add_prefix(&cut->cutter->cache, line, &prefix);
    cut->facts->ticks |= prefix.ticks && prefix.ts;
    event->ts = prefix.ts;
    set_task(event, line, prefix.task);
    accept_event(cut, event, line, prefix.task.perf);
    return true;
}

static bool cut_graph_line(struct cut *cut, struct span line)
{
    struct event *event = next_slot(cut);
    bool ticks = false;
    if (!graph_parse(line, event, &ticks))
        return false;
    cut->last_is_open = false;
    if (event->kind == RECORD_GRAPH_DECORATION)
        return true;
    cut->facts->graph = true;
    cut->facts->ticks |= ticks;
    if (event->kind == RECORD_EVENT) {
        event->type = cut->decode ? decoder_find(cut->cutter->decoder, event->name) : NULL;
        accept_event(cut, event, line, false);
        cut->last_is_open &= !span_ends_with(line, SPAN("*/"));
    } else {
        cut->batch->events.count++;
    }
    return true;
}

/* Whatever a shell printed just above a header is not part of any trace, unless it is the torn last line of
 * the trace before. */
static void drop_chatter(struct cut *cut)
{
    for (size_t *count = &cut->batch->events.count; *count > cut->first_record; --*count) {
        const struct event *last = &cut->batch->events.items[*count - 1];
        if (last->kind != RECORD_PROBLEM || last->notice.problem != PROBLEM_UNRECOGNIZED_LINE ||
            (cut->facts->events && span_find(last->text, SPAN(" [0"))))
            return;
    }
}

static void add_loss(struct cut *cut, uint16_t cpu, uint64_t lost, struct span line)
{
    struct event *record = add_record(cut, RECORD_LOST, line);
    record->cpu = cpu;
    record->notice.lost = lost;
}

static bool cut_notice(struct cut *cut, struct span line)
{
    struct notice notice = notice_parse(line);
    struct text_facts *facts = cut->facts;
    if (notice.kind == NOTICE_NONE || notice.cpu >= CPU_LIMIT)
        return false;
    cut->last_is_open = false;
    if (notice.cpus > facts->cpus && notice.cpus <= CPU_LIMIT)
        facts->cpus = (uint32_t)notice.cpus;
    facts->announced_events += notice.events;
    /* trace-cmd's header, "cpus=4", could be a line of any settings file. */
    facts->header |= notice.kind == NOTICE_COUNTS || (notice.kind == NOTICE_HEADER && !notice.cpus);
    if (notice.kind == NOTICE_HEADER) {
        drop_chatter(cut);
        add_record(cut, RECORD_NEW_CAPTURE, line);
    } else if (notice.kind == NOTICE_LOST) {
        add_loss(cut, (uint16_t)notice.cpu, notice.lost, line);
    } else if (notice.lost) {
        add_loss(cut, NO_CPU, notice.lost, line);
    } else if (notice.kind == NOTICE_TOO_BIG) {
        add_problem(cut, PROBLEM_LOST_EVENTS, "the kernel could not print an event", line);
    }
    return true;
}

static bool is_frame(struct span line)
{
    return line.at[0] == '\t' || span_starts_with(span_trim_left(line), SPAN("=> "));
}

/* Markers and trace_printk keep their newlines, and a stack trace has a line for each frame. */
static bool continue_last_event(struct cut *cut, struct span line)
{
    if (!cut->last_is_open)
        return false;
    struct event *event = &cut->batch->events.items[cut->batch->events.count - 1];
    if (cut->last_is_perf && line.at[0] == '\t')
        return true; /* perf's call chain, which is not part of the payload */
    bool is_stack = span_equals(event->name, SPAN(KERNEL_STACK_EVENT)) ||
                    span_equals(event->name, SPAN(USER_STACK_EVENT));
    bool is_text = span_equals(event->name, SPAN(MARKER_EVENT)) || is_print_event(event->name);
    if (!(is_text || (is_stack && is_frame(line))) ||
        (size_t)(span_end(line) - event->text.at) > MAX_LINE_SIZE)
        return false;
    event->text = span_between(event->text.at, span_end(line));
    event->payload = span_between(event->payload.size ? event->payload.at : line.at, span_end(line));
    cut->last_has_grown = true;
    return true;
}

static bool starts_record(struct cutter *cutter, struct span line)
{
    struct event event;
    bool ticks;
    return cutter_starts_event(cutter, line) || notice_parse(line).kind != NOTICE_NONE ||
           graph_parse(line, &event, &ticks);
}

static __attribute__((noinline)) void cut_other_line(struct cut *cut, struct span line)
{
    span_take(&line, SPAN("\xEF\xBB\xBF")); /* each of several joined files may have a byte-order mark */
    if (!span_trim_left(line).size)
        return;
    if (cut->last_has_grown) {
        if (!starts_record(cut->cutter, line) && continue_last_event(cut, line))
            return;
        close_grown_event(cut);
        cut->last_is_open = false;
    }
    if (line.size > MAX_LINE_SIZE)
        add_problem(cut, PROBLEM_LINE_TOO_LONG, "the line is longer than 1 MiB", line);
    else if (!cut_event_line(cut, line) && !cut_notice(cut, line) && !cut_graph_line(cut, line) &&
             !continue_last_event(cut, line))
        add_problem(cut, PROBLEM_UNRECOGNIZED_LINE, "the line is no event, header or notice", line);
}

static inline void cut_line(struct cut *cut, struct span line)
{
    cut->facts->lines++;
    if (cut->last_has_grown || line.size > MAX_LINE_SIZE || !cut_familiar_line(cut, line))
        cut_other_line(cut, line);
}

bool cutter_cut(struct cutter *cutter, struct span text, uint64_t offset, bool decode_fields,
                struct batch *batch, struct text_facts *facts)
{
    struct cut cut = {cutter, batch, facts, text.at, offset, batch->events.count, decode_fields};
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
            cut_line(&cut, without_line_ending(span_between(line, stride.at + newlines[i])));
            line = stride.at + newlines[i] + 1;
        }
    }
    if (cut.last_has_grown)
        close_grown_event(&cut);
    return !cut.out_of_memory;
}

bool cutter_starts_event(struct cutter *cutter, struct span line)
{
    struct event event;
    struct prefix prefix;
    bool ticks;
    line = without_line_ending(line);
    if (is_comment(line))
        return false;
    if (prefix_parse(line, cutter->joined_flags, &prefix) &&
        body_parse(prefix.body, prefix.task.perf, &event, NULL))
        return true;
    return graph_parse(line, &event, &ticks) && event.kind == RECORD_EVENT;
}
