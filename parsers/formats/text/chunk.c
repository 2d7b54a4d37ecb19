#include "parsers/formats/text/chunk.h"

#include <stdlib.h>

/* The first line is skipped, since it may have begun in the chunk before. */
static const char *first_event_line(struct cutter *cutter, struct span lines)
{
    span_take_until(&lines, '\n');
    while (lines.size) {
        const char *start = lines.at;
        if (cutter_starts_event(cutter, span_take_until(&lines, '\n')))
            return start;
    }
    return NULL;
}

/* `lines` starts with an event line. */
static const char *last_event_line(struct cutter *cutter, struct span lines)
{
    for (const char *end = span_end(lines) - 1;;) {
        const char *newline = span_find_last(span_between(lines.at, end), '\n');
        if (!newline)
            return lines.at;
        if (cutter_starts_event(cutter, span_between(newline + 1, end)))
            return newline + 1;
        end = newline;
    }
}

bool text_chunk_load(struct text_chunk *chunk, struct source *source, uint64_t offset, bool decode,
                     struct job *job)
{
    if (!chunk->bytes && !(chunk->bytes = malloc(CHUNK_SIZE + CUTTER_PADDING)))
        return job_no_memory(job);
    size_t size;
    if (!source_read(source, offset, chunk->bytes, CHUNK_SIZE, &size, job))
        return false;
    memset(chunk->bytes + size, 0, CUTTER_PADDING);
    batch_clear(&chunk->middle);
    chunk->facts = (struct text_facts){0};
    chunk->offset = offset;
    chunk->last = size < CHUNK_SIZE;
    chunk->head = (struct span){chunk->bytes, size};
    chunk->tail = span_skip(chunk->head, size);

    const char *newline = span_find_last(chunk->head, '\n');
    const char *start =
        newline ? first_event_line(chunk->cutter, span_between(chunk->bytes, newline + 1)) : NULL;
    if (!start)
        return true;
    const char *end = last_event_line(chunk->cutter, span_between(start, newline + 1));
    chunk->head = span_between(chunk->bytes, start);
    chunk->tail = span_between(end, chunk->bytes + size);
    return cutter_cut(chunk->cutter, span_between(start, end), offset + chunk->head.size, decode,
                      &chunk->middle, &chunk->facts) ||
           job_no_memory(job);
}

void text_chunk_free(struct text_chunk *chunk)
{
    cutter_free(chunk->cutter);
    free(chunk->bytes);
    batch_free(&chunk->middle);
}

bool seam_cut(struct seam *seam, struct cutter *cutter, size_t size, bool decode, struct job *job)
{
    char *padding = buffer_reserve(&seam->pending, CUTTER_PADDING);
    if (!padding)
        return job_no_memory(job);
    memset(padding, 0, CUTTER_PADDING);
    struct buffer text = seam->pending;
    seam->pending = seam->ready;
    seam->ready = text;
    buffer_clear(&seam->pending);
    seam->open_line_size = 0;
    batch_clear(&seam->batch);
    seam->facts = (struct text_facts){0};
    return cutter_cut(cutter, (struct span){text.bytes, size}, seam->offset, decode, &seam->batch,
                      &seam->facts) ||
           job_no_memory(job);
}

/* Of a line that is too long, only enough is kept to show that it is. */
static void add_pending(struct seam *seam, const struct text_chunk *chunk, struct span text)
{
    if (!seam->pending.size)
        seam->offset = chunk->offset + (uint64_t)(text.at - chunk->bytes);
    const char *newline = span_find_last(text, '\n');
    if (newline || seam->open_line_size <= MAX_LINE_SIZE + CHUNK_SIZE)
        buffer_append(&seam->pending, text);
    seam->open_line_size =
        newline ? (size_t)(span_end(text) - newline) - 1 : seam->open_line_size + text.size;
}

bool seam_join(struct seam *seam, const struct text_chunk *chunk, bool decode, struct job *job)
{
    struct span head = chunk->head, rest = chunk->tail;
    batch_clear(&seam->batch);
    seam->facts = (struct text_facts){0};
    bool complete = rest.size != 0;
    const char *newline = span_find_last(head, '\n');
    if (!complete && newline && seam->pending.size > MAX_LINE_SIZE) {
        /* No event is this long, so there is no need to wait for the next one. */
        complete = true;
        rest = span_between(newline + 1, span_end(head));
        head = span_between(head.at, newline + 1);
    }
    add_pending(seam, chunk, head);
    if (complete) {
        if (!seam_cut(seam, chunk->cutter, seam->pending.size, decode, job))
            return false;
        add_pending(seam, chunk, rest);
    }
    return !seam->pending.failed || job_no_memory(job);
}

void seam_free(struct seam *seam)
{
    buffer_free(&seam->pending);
    buffer_free(&seam->ready);
    batch_free(&seam->batch);
}
