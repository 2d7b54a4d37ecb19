#include "parsers/formats/text/text.h"

#include "parsers/base/pipeline.h"
#include "parsers/formats/text/args.h"
#include "parsers/formats/text/body.h"
#include "parsers/formats/text/chunk.h"
#include "parsers/formats/text/prefix.h"
#include "parsers/formats/text/window.h"

#include <stdlib.h>

/* Text that shows no header or event this far in is refused without reading the rest. */
#define MAX_JUNK_LINES 1000000
#define MAX_JUNK_BYTES ((uint64_t)256 << 20)

enum phase { LOAD_CHUNK, GIVE_MIDDLE, GIVE_END, DONE };

struct text_reader {
    struct reader base;
    struct source *source;
    const struct decoder *decoder;
    unsigned joined_flags;
    struct text_chunk chunks[PIPELINE_SLOTS];
    struct seam seam;
    struct text_facts facts; /* of all that has been given out */
    struct graph_tasks graph_tasks;
    struct windows windows;

    uint64_t next_offset;
    enum phase phase;

    batch_sink sink;
    void *sink_context;
};

static struct text_reader *text_reader_of(struct reader *reader)
{
    return (struct text_reader *)reader;
}

static struct cutter *cutter_of(struct text_reader *reader, unsigned slot, struct job *job)
{
    struct text_chunk *chunk = &reader->chunks[slot];
    if (!chunk->cutter && !(chunk->cutter = cutter_create(reader->decoder, reader->joined_flags)))
        job_no_memory(job);
    return chunk->cutter;
}

static bool shows_a_trace(const struct text_facts *facts)
{
    return facts->events || facts->header;
}

static bool refuse_as_no_trace(struct job *job)
{
    return job_fail(job, "it holds no trace: no line is a trace's header or an event");
}

/* Puts a batch in its place in the file. */
static bool adopt(struct text_reader *reader, struct batch *batch, const struct text_facts *facts,
                  struct job *job)
{
    struct text_facts *total = &reader->facts;
    if (facts->lines >= UINT32_MAX - total->lines)
        return job_fail(job, "it has more than 4,294,967,294 lines");
    for (size_t i = 0; i < batch->events.count; i++)
        batch->events.items[i].line += total->lines;
    total->lines += facts->lines;
    total->junk_lines += facts->junk_lines;
    total->events += facts->events;
    total->announced_events += facts->announced_events;
    total->header |= facts->header;
    reader->base.ticks |= facts->ticks;
    if (facts->cpus > reader->base.cpus)
        reader->base.cpus = facts->cpus;
    if (facts->graph) {
        reader->base.seekable = false;
        if (!graph_assign_tasks(&reader->graph_tasks, batch))
            return job_no_memory(job);
    }
    return shows_a_trace(total) || total->junk_lines <= MAX_JUNK_LINES || refuse_as_no_trace(job);
}

static bool load(struct text_reader *reader, unsigned slot, uint64_t offset, struct job *job)
{
    return cutter_of(reader, slot, job) &&
           text_chunk_load(&reader->chunks[slot], reader->source, offset, reader->base.decode, job);
}

static bool join_seam(struct text_reader *reader, const struct text_chunk *chunk, struct job *job)
{
    if (chunk->offset > MAX_JUNK_BYTES && !shows_a_trace(&reader->facts))
        return refuse_as_no_trace(job);
    return seam_join(&reader->seam, chunk, reader->base.decode, job) &&
           adopt(reader, &reader->seam.batch, &reader->seam.facts, job);
}

static bool add_problem(struct text_reader *reader, enum problem_kind problem, const char *message,
                        struct span text, uint32_t line)
{
    struct event record = {.kind = RECORD_PROBLEM, .line = line, .text = text};
    record.notice.problem = problem;
    record.notice.message = span_of(message);
    return VEC_PUSH(&reader->seam.batch.events, record);
}

/* Takes out a last line that is plainly cut short, and tells whether there was one. */
static bool drop_torn_line(struct seam *seam, struct span last_line)
{
    struct event *last =
        seam->batch.events.count ? &seam->batch.events.items[seam->batch.events.count - 1] : NULL;
    if (!last || last->kind >= RECORD_PRIVATE || last->line != seam->facts.lines)
        return false;
    if (last->kind == RECORD_EVENT && last->malformed) {
        last->type = NULL; /* still an event, as it is for a reader that does not decode */
        return true;
    }
    /* The start of an event's name looks like the function tracer's line without a caller. */
    bool half_a_name = last->kind == RECORD_EVENT && span_equals(last->name, SPAN(FUNCTION_EVENT)) &&
                       !span_find(last_line, SPAN("<-")) && !span_find(last_line, SPAN(FUNCTION_EVENT ":"));
    if (!half_a_name && !(last->kind == RECORD_PROBLEM && last->notice.problem == PROBLEM_UNRECOGNIZED_LINE))
        return false;
    seam->batch.events.count--;
    seam->facts.events -= half_a_name;
    return true;
}

/* Cuts what is left after the last chunk's middle, and reports how the input ended. */
static bool cut_end(struct text_reader *reader, struct cutter *cutter, struct job *job)
{
    struct seam *seam = &reader->seam;
    struct source_ending ending = source_ending(reader->source);
    struct span text = buffer_span(&seam->pending);
    const char *newline = span_find_last(text, '\n');
    struct span last_line = newline ? span_between(newline + 1, span_end(text)) : text;
    size_t whole_lines = text.size - last_line.size;

    /* Half a number is still a number, so a line that a broken stream ends in cannot be trusted. */
    if (!seam_cut(seam, cutter, ending.truncated ? whole_lines : text.size, reader->base.decode, job))
        return false;
    last_line.at = seam->ready.bytes + whole_lines;
    bool torn = !ending.truncated && last_line.size && drop_torn_line(seam, last_line);
    if (!adopt(reader, &seam->batch, &seam->facts, job))
        return false;
    const struct text_facts *facts = &reader->facts;
    if (!shows_a_trace(facts) && ending.truncated)
        return job_fail(job, "it holds no trace that can be read: %s", ending.truncated);
    if (!shows_a_trace(facts) && (facts->junk_lines || torn))
        return refuse_as_no_trace(job);

    const char *truncated = ending.truncated;
    if (torn)
        truncated = "the file ends in the middle of this line";
    else if (!truncated && last_line.size && facts->events < facts->announced_events)
        truncated = "the file ends without a newline, and with fewer events than its header counts";
    uint32_t line = last_line.size ? facts->lines + (ending.truncated != NULL) : 0;
    return ((!truncated || add_problem(reader, PROBLEM_TRUNCATED_INPUT, truncated, last_line, line)) &&
            (!ending.trailing_data ||
             add_problem(reader, PROBLEM_TRAILING_DATA, ending.trailing_data, SPAN(""), 0))) ||
           job_no_memory(job);
}

static bool next(struct reader *base, const struct batch **batch, struct job *job)
{
    struct text_reader *reader = text_reader_of(base);
    struct text_chunk *chunk = &reader->chunks[0];
    *batch = &reader->seam.batch;
    switch (reader->phase) {
    case LOAD_CHUNK:
        reader->phase = GIVE_MIDDLE;
        reader->next_offset += CHUNK_SIZE;
        return load(reader, 0, reader->next_offset - CHUNK_SIZE, job) && join_seam(reader, chunk, job);
    case GIVE_MIDDLE:
        reader->phase = chunk->last ? GIVE_END : LOAD_CHUNK;
        *batch = &chunk->middle;
        return adopt(reader, &chunk->middle, &chunk->facts, job);
    case GIVE_END:
        reader->phase = DONE;
        return cut_end(reader, chunk->cutter, job);
    default:
        *batch = NULL;
        return true;
    }
}

static bool prepare_step(void *reader, unsigned slot, size_t step, struct job *job)
{
    return load(reader, slot, (uint64_t)step * CHUNK_SIZE, job);
}

static bool commit_step(void *context, unsigned slot, bool *last, struct job *job)
{
    struct text_reader *reader = context;
    struct text_chunk *chunk = &reader->chunks[slot];
    *last = chunk->last;
    return join_seam(reader, chunk, job) && reader->sink(reader->sink_context, &reader->seam.batch, job) &&
           adopt(reader, &chunk->middle, &chunk->facts, job) &&
           reader->sink(reader->sink_context, &chunk->middle, job) &&
           (!chunk->last || (cut_end(reader, chunk->cutter, job) &&
                             reader->sink(reader->sink_context, &reader->seam.batch, job)));
}

static bool read_all(struct reader *base, unsigned threads, batch_sink sink, void *context, struct job *job)
{
    struct text_reader *reader = text_reader_of(base);
    reader->sink = sink;
    reader->sink_context = context;
    return pipeline_run((struct pipeline){reader, prepare_step, commit_step},
                        source_is_stream(reader->source) ? 1 : threads, job);
}

static void seek(struct reader *base, struct reader_position position)
{
    struct text_reader *reader = text_reader_of(base);
    buffer_clear(&reader->seam.pending);
    reader->seam.open_line_size = 0;
    reader->facts = (struct text_facts){.lines = position.line - 1, .header = true};
    reader->next_offset = position.locator >> LOCATOR_SIZE_BITS;
    reader->phase = LOAD_CHUNK;
}

static bool fetch(struct reader *base, uint64_t locator, struct batch *batch, struct job *job)
{
    struct text_reader *reader = text_reader_of(base);
    uint64_t offset = locator >> LOCATOR_SIZE_BITS;
    size_t size = locator & ((1U << LOCATOR_SIZE_BITS) - 1), count = batch->events.count;
    struct cutter *cutter = cutter_of(reader, 0, job);
    char *text = arena_alloc(&batch->scratch, size + CUTTER_PADDING);
    if (!cutter || !text)
        return job_no_memory(job);
    memset(text + size, 0, CUTTER_PADDING);
    struct text_facts facts = {0};
    if (!windows_read(&reader->windows, reader->source, offset, text, size, job))
        return false;
    if (!cutter_cut(cutter, (struct span){text, size}, offset, base->decode, batch, &facts))
        return job_no_memory(job);
    return (facts.events == 1 && batch->events.count == count + 1) ||
           job_fail(job, "the file changed while it was being read");
}

static bool payload(struct reader *base, const struct event *event, struct buffer *out, struct job *job)
{
    (void)base;
    buffer_append(out, event->payload);
    return !out->failed || job_no_memory(job);
}

static bool args(struct reader *base, const struct event *event, struct buffer *out, struct job *job)
{
    text_append_args(text_reader_of(base)->decoder, event, out);
    return !out->failed || job_no_memory(job);
}

static void close_reader(struct reader *base)
{
    struct text_reader *reader = text_reader_of(base);
    for (size_t i = 0; i < PIPELINE_SLOTS; i++)
        text_chunk_free(&reader->chunks[i]);
    seam_free(&reader->seam);
    graph_tasks_free(&reader->graph_tasks);
    windows_free(&reader->windows);
    free(reader);
}

/* Learns from the first lines what no single line can tell. */
static bool survey(struct text_reader *reader, struct job *job)
{
    char head[4096];
    struct span text = {head, 0};
    if (!source_read(reader->source, 0, head, sizeof head, &text.size, job))
        return false;
    const char *carriage_return = span_find_char(text, '\r');
    if (carriage_return && carriage_return + 2 < span_end(text) && !span_find_char(text, '\n'))
        return job_fail(job, "its lines end in CR alone; convert the trace with: tr '\\r' '\\n'");
    reader->joined_flags = 4;
    for (struct prefix prefix; text.size;) {
        if (prefix_parse(span_take_until(&text, '\n'), reader->joined_flags, &prefix) && prefix.joined_flags)
            reader->joined_flags = prefix.joined_flags;
    }
    return true;
}

struct reader *text_reader_open(struct source *source, const struct decoder *decoder, struct job *job)
{
    static const struct reader_ops ops = {next, read_all, seek, fetch, payload, args, close_reader};
    struct text_reader *reader = calloc(1, sizeof *reader);
    if (!reader) {
        job_no_memory(job);
        return NULL;
    }
    reader->base = (struct reader){.ops = &ops, .format = "text", .seekable = true};
    reader->source = source;
    reader->decoder = decoder;
    if (survey(reader, job))
        return &reader->base;
    free(reader);
    return NULL;
}
