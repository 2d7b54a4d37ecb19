/* What the kernel, trace-cmd and perf print. */
#include "parsers/formats/text/body.h"
#include "parsers/formats/text/notice.h"
#include "parsers/formats/text/reader.h"

#include <stdlib.h>

/* Text that shows no header or event this far in is refused without reading the rest. */
#define MAX_JUNK_LINES 1000000
#define MAX_JUNK_BYTES ((uint64_t)256 << 20)

#define RECORD_DROPPED_LINE (RECORD_GRAPH_DECORATION + 1)

/* From read_block to settle. */
struct block_note {
    struct text_facts facts;
    struct span last_line; /* of the file, if no newline ends it */
    bool torn;             /* that line is plainly cut short */
    bool growing;          /* the file had become longer, so that line was left out */
};

static bool open_file(struct format_file *base, struct job *job)
{
    struct text_file *file = (struct text_file *)base;
    char head[4096];
    struct span text = {head, 0};
    base->facts.format = "text";
    file->style = style_of(text);
    /* A pipe's writer may pause after the header, or at any time for as long as it likes. */
    for (bool ended = source_is_endless(base->source);
         !ended && !file->style.met_event && text.size < sizeof head;) {
        size_t got;
        if (!source_read_arrived(base->source, text.size, head + text.size, sizeof head - text.size, &got,
                                 &ended, job))
            return false;
        text.size += got;
        file->style = style_of(text);
    }
    const char *carriage_return = span_find_char(text, '\r');
    if (carriage_return && carriage_return + 2 < span_end(text) && !span_find_char(text, '\n'))
        return job_fail(job, "its lines end in CR alone; convert the trace with: tr '\\r' '\\n'");
    /* A window may leave the header unread. */
    while (text.size && !base->facts.cpus && !file->style.converted) {
        uint64_t cpus = notice_parse(span_take_until(&text, '\n')).cpus;
        base->facts.cpus = text.size && cpus <= CPU_LIMIT ? (uint32_t)cpus : 0;
    }
    return text_seek_window(file, job);
}

static size_t file_bytes(const struct format_file *file)
{
    (void)file;
    return sizeof(struct text_file);
}

static void close_reader(struct reader *base)
{
    struct text_reader *reader = text_reader_of(base);
    buffer_free(&reader->probe);
    buffer_free(&reader->last_line);
    line_parser_free(reader->parser);
    read_cache_free(&reader->read_cache);
    graph_tasks_free(&reader->graph_tasks);
    captures_free(&reader->captures);
}

static bool parse(struct text_reader *reader, char *text, size_t size, uint64_t offset, struct wanted wanted,
                  struct batch *batch, struct text_facts *facts, struct job *job)
{
    const struct text_style *style = text_style_of(&reader->base);
    if (!reader->parser && (reader->parser = calloc(1, sizeof *reader->parser))) {
        reader->parser->schemas = reader->base.file->schemas;
        reader->parser->joined_flags = style->joined_flags;
    }
    if (style->escaped_ends)
        blank_escaped_ends(text, size);
    size_t first = batch->events.count;
    bool ok = reader->parser &&
              parse_lines(reader->parser, (struct span){text, size}, offset, wanted, batch, facts);
    if (style->converted) {
        facts->cpus = 0;
        facts->announced_events = 0;
        for (size_t i = first; ok && i < batch->events.count; i++) {
            struct event *record = &batch->events.items[i];
            ok = record->kind != RECORD_EVENT || amend_converted_event(record, batch);
        }
    }
    return ok || job_no_memory(job);
}

/* Takes out a last line that is plainly cut short, and tells whether there was one. */
static bool drop_torn_line(struct batch *batch, struct block_note *note)
{
    struct event *last = batch->events.count ? &batch->events.items[batch->events.count - 1] : NULL;
    if (!last || last->kind >= RECORD_PRIVATE || last->line != note->facts.lines)
        return false;
    if (last->kind == RECORD_EVENT && last->malformed) {
        last->type = NULL; /* still an event, as it is when no fields are wanted */
        return true;
    }
    /* The start of an event's name looks like the function tracer's line without a caller. */
    bool half_a_name = last->kind == RECORD_EVENT && span_equals(event_name(last), SPAN(FUNCTION_EVENT)) &&
                       !span_find(note->last_line, SPAN("<-")) &&
                       !span_find(note->last_line, SPAN(FUNCTION_EVENT ":"));
    if (!half_a_name && !(last->kind == RECORD_PROBLEM && last->notice->problem == PROBLEM_UNRECOGNIZED_LINE))
        return false;
    batch->events.count--;
    note->facts.events -= half_a_name;
    return true;
}

static int64_t last_time(const struct batch *batch)
{
    for (size_t i = batch->events.count; i--;) {
        if (batch->events.items[i].kind == RECORD_EVENT)
            return batch->events.items[i].ts;
    }
    return AT_ONCE;
}

/* A record without a time is handled just before the event that follows it in the file, or if that is far
 * off, just after the one before it. */
static void give_times(struct batch *batch, const struct block *block)
{
    int64_t next_time = block->next_ts == NO_EVENT_FOLLOWS_SOON ? last_time(batch) : block->next_ts;
    for (size_t i = batch->events.count; i--;) {
        struct event *record = &batch->events.items[i];
        if (record->kind == RECORD_EVENT)
            next_time = record->ts;
        else if (record->kind != RECORD_DATA || !record->ts)
            record->ts = next_time;
    }
}

static bool read_block(struct reader *base, const struct block *block, struct wanted wanted,
                       struct batch *batch, struct job *job)
{
    struct source *source = base->file->source;
    struct block_note *note = batch->note = arena_alloc(&batch->scratch, sizeof *note);
    char *bytes = buffer_reserve(&batch->bytes, block->size + TEXT_PADDING);
    if (!note || !bytes)
        return job_no_memory(job);
    *note = (struct block_note){.last_line = SPAN("")};
    struct span text = {bytes, 0};
    if (!source_read(source, block->offset, bytes, block->size, &text.size, job))
        return false;
    memset(bytes + text.size, 0, TEXT_PADDING);

    bool truncated = false;
    if (block->next_ts == FILE_ENDS) {
        const char *newline = span_find_last(text, '\n');
        note->last_line = newline ? span_between(newline + 1, span_end(text)) : text;
        /* Half a number is still a number, so a line that may be unfinished cannot be trusted. */
        struct source_ending ending = source_ending(source);
        note->growing = ending.growing;
        truncated = ending.truncated || ending.growing;
        text.size -= truncated ? note->last_line.size : 0;
    }
    if (!parse(text_reader_of(base), bytes, text.size, block->offset, wanted, batch, &note->facts, job))
        return false;
    note->torn = !truncated && note->last_line.size && drop_torn_line(batch, note);
    if (note->facts.events < batch->events.count)
        give_times(batch, block);
    return true;
}

static bool shows_a_trace(const struct text_facts *facts)
{
    return facts->events || facts->header;
}

static void add_facts(struct text_reader *reader, const struct text_facts *facts)
{
    struct text_facts *total = &reader->total;
    struct file_facts *file = &reader->base.file->facts;
    total->lines += facts->lines;
    total->junk_lines += facts->junk_lines;
    total->events += facts->events;
    total->lines_without_seconds += facts->lines_without_seconds;
    total->announced_events += facts->announced_events;
    total->header |= facts->header;
    total->unprinted |= facts->unprinted;
    note_merged_file(total, facts->first_file);
    note_merged_file(total, facts->other_file);
    file->ticks |= facts->ticks;
    file->sequential |= facts->graph;
    file->cpus = facts->cpus > file->cpus ? facts->cpus : file->cpus;
}

/* Whether what comes before the first header or event is past the limit, as far as this block tells. */
static bool has_too_much_junk(const struct text_facts *total, const struct block *block,
                              const struct text_facts *facts)
{
    if (shows_a_trace(total))
        return false;
    if (!shows_a_trace(facts))
        return total->lines + facts->lines > MAX_JUNK_LINES || block->offset > MAX_JUNK_BYTES;
    return total->lines + facts->lines_before_trace > MAX_JUNK_LINES ||
           facts->offset_of_trace > MAX_JUNK_BYTES;
}

/* Takes out the rest of an event that an earlier block has reported as too long. True if that is all. */
static bool drop_further_lines(struct batch *batch)
{
    for (size_t i = 0; i < batch->events.count; i++) {
        struct event *record = &batch->events.items[i];
        if (record->kind != RECORD_PROBLEM || record->notice->problem != PROBLEM_UNRECOGNIZED_LINE)
            return false;
        record->kind = RECORD_DROPPED_LINE;
    }
    return true;
}

static bool settle(struct reader *base, struct block *block, struct batch *batch, struct job *job)
{
    struct text_reader *reader = text_reader_of(base);
    struct text_facts *total = &reader->total;
    const struct block_note *note = batch->note;
    if (block->first_item) /* an earlier pass has read the file, and this one may have skipped to here */
        *total = (struct text_facts){.lines = block->first_item, .header = true};
    block->first_item = total->lines;
    total->header |= base->file->skipped_bytes > 0;
    if (note->facts.lines >= UINT32_MAX - total->lines)
        return job_fail(job, "it has more than 4,294,967,294 lines");
    for (size_t i = 0; i < batch->events.count; i++)
        batch->events.items[i].line += total->lines;
    if (has_too_much_junk(total, block, &note->facts))
        return job_fail(
            job, "it holds no trace: no header or event is within its first 1,000,000 lines and 256 MiB");
    add_facts(reader, &note->facts);
    total->ends_dropping = (total->ends_dropping && drop_further_lines(batch)) || note->facts.ends_dropping;
    if ((note->facts.graph && !graph_assign_tasks(&reader->graph_tasks, batch)) ||
        !captures_add(&reader->captures, batch, note->facts.events == batch->events.count))
        return job_no_memory(job);
    if (block->next_ts == FILE_ENDS) {
        reader->torn = note->torn;
        reader->growing = note->growing;
        buffer_append(&reader->last_line, span_front(note->last_line, MAX_LINE_SIZE));
    }
    return !reader->last_line.failed || job_no_memory(job);
}

static bool add_ending(struct batch *batch, enum problem_kind problem, const char *message)
{
    return batch_add_problem(batch, AFTER_ALL_EVENTS, problem, message);
}

/* These two are false if memory ran out. */
static bool report_last_line(const struct text_reader *reader, struct source_ending ending,
                             struct batch *batch)
{
    const struct text_facts *facts = &reader->total;
    struct span last_line = arena_copy(&batch->scratch, buffer_span(&reader->last_line));
    if (!last_line.at)
        return false;
    if (reader->growing && last_line.size)
        ending.truncated = "the file was still being written, and this line was not finished";
    const char *message = reader->torn ? "the file ends in the middle of this line" : ending.truncated;
    enum problem_kind problem = message ? PROBLEM_TRUNCATED_INPUT : PROBLEM_MISSING_NEWLINE;
    if (!message && last_line.size && facts->events < facts->announced_events)
        message = "the file ends without a newline, and with fewer events than its header counts";
    if (!message)
        return true;
    struct event *record = batch_add_problem(batch, AFTER_ALL_EVENTS, problem, message);
    if (record) {
        record->payload = last_line;
        record->line = last_line.size ? facts->lines + (ending.truncated != NULL) : 0;
    }
    return record;
}

static bool report_merged_files(const struct text_facts *facts, struct batch *batch)
{
    return !facts->other_file ||
           add_ending(batch, PROBLEM_MIXED_TRACES,
                      "trace-cmd merged several files, whose CPUs and threads cannot be told apart; open "
                      "each of them by itself");
}

static bool report_mixed_units(const struct text_facts *total, const struct file_facts *file,
                               struct batch *batch)
{
    return !file->ticks || total->events <= total->lines_without_seconds ||
           add_ending(batch, PROBLEM_MIXED_TRACES,
                      "some times are ticks and others seconds, so they do not compare; put each capture in "
                      "a file of its own");
}

static bool report_ending(struct reader *base, struct batch *batch, struct job *job)
{
    struct text_reader *reader = text_reader_of(base);
    const struct text_facts *facts = &reader->total;
    struct source_ending ending = source_ending(base->file->source);
    if (!shows_a_trace(facts) && ending.truncated)
        return job_fail(job, "it holds no trace that can be read: %s", ending.truncated);
    if (!shows_a_trace(facts) && (facts->junk_lines || reader->torn))
        return job_fail(job, "it holds no trace: no line is a trace's header or an event");
    bool ok =
        report_last_line(reader, ending, batch) && report_merged_files(facts, batch) &&
        report_mixed_units(facts, &base->file->facts, batch) && captures_finish(&reader->captures, batch) &&
        (!ending.trailing_data || add_ending(batch, PROBLEM_TRAILING_DATA, ending.trailing_data)) &&
        (!facts->unprinted ||
         add_ending(batch, PROBLEM_UNSUPPORTED_VALUE,
                    "the kernel printed markers or stacks as UNKNOWN TYPE; turn the fields option off, or "
                    "use trace-cmd extract"));
    return ok || job_no_memory(job);
}

static bool fetch(struct reader *base, uint64_t locator, struct wanted wanted, struct batch *batch,
                  struct job *job)
{
    struct text_reader *reader = text_reader_of(base);
    uint64_t offset = locator >> LOCATOR_SIZE_BITS;
    size_t size = locator & ((1U << LOCATOR_SIZE_BITS) - 1), count = batch->events.count;
    char *text = arena_alloc(&batch->scratch, size + 1 + TEXT_PADDING);
    if (!text)
        return job_no_memory(job);
    text[size] = '\n'; /* so that its last line is not taken to be torn */
    memset(text + size + 1, 0, TEXT_PADDING);
    struct text_facts facts = {0};
    if (!read_cache_copy(&reader->read_cache, base->file->source, offset, text, size, job) ||
        !parse(reader, text, size + 1, offset, wanted, batch, &facts, job))
        return false;
    return (facts.events == 1 && batch->events.count == count + 1) ||
           job_fail(job, "the file changed while it was being read");
}

static bool payload(struct reader *base, const struct event *event, struct buffer *out, struct job *job)
{
    (void)base;
    buffer_append(out, event->payload);
    return !out->failed || job_no_memory(job);
}

const struct trace_format text_format = {
    .file_size = sizeof(struct text_file),
    .reader_size = sizeof(struct text_reader),
    .open = open_file,
    .bytes = file_bytes,
    .close_reader = close_reader,
    .read_block = read_block,
    .payload = payload,
    .raw_fields = text_raw_fields,
    .typed_fields = text_typed_fields,
    .next_block = text_next_block,
    .settle = settle,
    .ending = report_ending,
    .fetch = fetch,
};
