/* Finds the part of a large file that holds a window, from the times of a few of its lines.
 *
 * A bisection would miss events in a file that was joined from several. So the whole file is sampled, and the
 * part runs from before the first sample that is late enough to after the last that is early enough. */
#include "parsers/formats/text/reader.h"

/* A smaller file is read whole. A short file that was joined on shows at an end, where every line is seen. */
enum { SMALLEST_FILE = 16 << 20, STRIDE = 256 << 10, END_SIZE = 64 << 10 };

static uint64_t next_sample(uint64_t offset, uint64_t size)
{
    if (offset < END_SIZE || offset >= size - END_SIZE)
        return offset;
    return offset + STRIDE < size - END_SIZE ? offset + STRIDE : size - END_SIZE;
}

static bool sample(struct text_reader *reader, uint64_t size, struct job *job)
{
    struct text_file *file = (struct text_file *)reader->base.file;
    struct window window = file->base.window;
    uint64_t start = 0, previous = 0, last_early = 0;
    bool has_begun = false, has_events = false;
    for (struct edge edge = {0}; edge.ts != FILE_ENDS;) {
        if (!job_continues(job) || !text_find_edge(reader, next_sample(edge.offset, size), &edge, job))
            return false;
        if (edge.ts >= FILE_ENDS)
            continue;
        has_events = true;
        has_begun |= edge.ts >= window.from;
        /* One more sample on each side allows for lines that are a little out of order. */
        start = has_begun ? start : previous;
        previous = edge.offset;
        last_early = edge.ts < window.to ? edge.offset : last_early;
    }
    file->base.skipped_bytes = start > END_SIZE ? start : 0;
    file->end = has_events ? last_early + 2 * (uint64_t)STRIDE : UINT64_MAX;
    return true;
}

bool text_seek_window(struct text_file *file, struct job *job)
{
    struct source *source = file->base.source;
    struct reader *reader = NULL;
    uint64_t size;
    file->end = UINT64_MAX;
    if (window_equals(file->base.window, WHOLE_TRACE) || source_may_block(source))
        return true;
    bool ok = source_size(source, &size, job) &&
              (size < SMALLEST_FILE ||
               (reader_open(&reader, &file->base, job) && sample(text_reader_of(reader), size, job)));
    reader_close(reader);
    return ok;
}
