/* Divides text into blocks, by looking for an event at every so many bytes. */
#include "parsers/formats/text/reader.h"

#define BLOCK_SIZE ((size_t)128 << 10)
#define FIRST_PROBE_SIZE ((size_t)1 << 10)
/* Room to see that no event goes on this far, and then that a line is too long. */
#define LAST_PROBE_SIZE (4 * MAX_LINE_SIZE)

static bool read_probe(struct text_reader *reader, uint64_t offset, size_t size, struct span *text,
                       struct job *job)
{
    char *into = buffer_reserve(&reader->probe, size + TEXT_PADDING);
    if (!into)
        return job_no_memory(job);
    *text = (struct span){into, 0};
    if (!source_read(reader->base.file->source, offset, into, size, &text->size, job))
        return false;
    memset(into + text->size, 0, TEXT_PADDING);
    return true;
}

/* Moves through a line whose start has been reported as too long. The block is left empty. */
static bool skip_long_line(struct text_reader *reader, struct block *block, struct job *job)
{
    struct span text = SPAN("");
    if (!read_probe(reader, block->offset, LAST_PROBE_SIZE, &text, job))
        return false;
    const char *newline = span_find_char(text, '\n');
    reader->in_long_line = !newline;
    reader->next_offset += newline ? (size_t)(newline + 1 - text.at) : text.size;
    block->next_ts = newline || text.size == LAST_PROBE_SIZE ? NO_EVENT_FOLLOWS_SOON : FILE_ENDS;
    return true;
}

/* Looks at the whole lines that start after `*seen`, for one before which a block can end. */
static bool finds_event(const struct text_reader *reader, struct span text, size_t *seen, int64_t *next_ts)
{
    for (const char *newline; (newline = span_find_char(span_skip(text, *seen), '\n'));) {
        struct span rest = span_between(newline + 1, span_end(text));
        const char *end = span_find_char(rest, '\n');
        size_t start = (size_t)(rest.at - text.at);
        int64_t ts = NO_EVENT_FOLLOWS_SOON;
        if (start <= MAX_LINE_SIZE && !end)
            return false;
        *seen = start;
        if (start > MAX_LINE_SIZE ||
            line_starts_event(text_style_of(&reader->base)->joined_flags, span_between(rest.at, end), &ts)) {
            *next_ts = ts;
            return true;
        }
    }
    return false;
}

bool text_find_edge(struct text_reader *reader, uint64_t from, struct edge *edge, struct job *job)
{
    size_t seen = 0;
    for (size_t size = FIRST_PROBE_SIZE;; size *= 4) {
        struct span text = SPAN("");
        int64_t ts;
        if (!read_probe(reader, from, size, &text, job))
            return false;
        if (finds_event(reader, text, &seen, &ts)) {
            *edge = (struct edge){from + seen, ts};
            return true;
        }
        if (text.size < size) {
            *edge = (struct edge){.ts = FILE_ENDS};
            return source_size(reader->base.file->source, &edge->offset, job);
        }
        if (size == LAST_PROBE_SIZE) {
            *edge = (struct edge){from + size, NO_EVENT_FOLLOWS_SOON, .in_long_line = true};
            return true;
        }
    }
}

static bool find_end(struct text_reader *reader, struct block *block, struct job *job)
{
    struct edge edge;
    if (!text_find_edge(reader, block->offset + BLOCK_SIZE, &edge, job))
        return false;
    block->next_ts = edge.ts;
    reader->next_offset = edge.offset;
    reader->in_long_line = edge.in_long_line;
    return true;
}

/* Where the last event in the whole lines of `text` starts; 0 if there is none. */
static size_t last_event_start(const struct text_reader *reader, struct span text, int64_t *ts)
{
    for (const char *end = span_find_last(text, '\n'), *newline;
         end && (newline = span_find_last(span_between(text.at, end), '\n')); end = newline) {
        if (line_starts_event(text_style_of(&reader->base)->joined_flags, span_between(newline + 1, end), ts))
            return (size_t)(newline + 1 - text.at);
    }
    return 0;
}

/* Ends the block within what a pipe has given so far, unless that fills a block or is all. More lines may
 * belong to its last event, so that is left until the writer pauses; the kernel itself writes whole events.
 */
static bool end_early(struct text_reader *reader, struct block *block, struct job *job)
{
    enum { WAITS_FOR_A_PAUSE = 20 };
    struct source *source = reader->base.file->source;
    char *into = buffer_reserve(&reader->probe, BLOCK_SIZE + TEXT_PADDING);
    if (!into)
        return job_no_memory(job);
    struct span text = {into, 0};
    for (unsigned waits = 0; !block->size;) {
        size_t got;
        bool ended;
        if (!job_continues(job) || !source_read_arrived(source, block->offset + text.size, into + text.size,
                                                        BLOCK_SIZE - text.size, &got, &ended, job))
            return false;
        text.size += got;
        if (ended || text.size == BLOCK_SIZE)
            return true;
        memset(into + text.size, 0, TEXT_PADDING);
        waits = got ? 0 : waits + 1;
        int64_t ts = NO_EVENT_FOLLOWS_SOON;
        block->size = last_event_start(reader, text, &ts);
        block->next_ts = ts;
        const char *newline = span_find_last(text, '\n');
        if (!block->size && newline && waits >= (source_is_endless(source) ? 1 : WAITS_FOR_A_PAUSE))
            block->size = (size_t)(newline + 1 - into);
    }
    reader->next_offset += block->size;
    return true;
}

bool text_next_block(struct reader *base, struct block *block, bool *found, struct job *job)
{
    struct text_reader *reader = text_reader_of(base);
    *found = !reader->ended;
    if (reader->ended)
        return true;
    if (!reader->next_offset)
        reader->next_offset = base->file->skipped_bytes;
    *block = (struct block){.offset = reader->next_offset};
    if (reader->in_long_line) {
        if (!skip_long_line(reader, block, job))
            return false;
    } else {
        if (base->eager && source_may_block(base->file->source) && !end_early(reader, block, job))
            return false;
        if (!block->size && !find_end(reader, block, job))
            return false;
        block->size = reader->next_offset - block->offset;
    }
    reader->ended =
        block->next_ts == FILE_ENDS || reader->next_offset > ((struct text_file *)base->file)->end;
    return true;
}
