#include "parsers/formats/format.h"

#include "parsers/base/sort.h"
#include "parsers/formats/registry.h"
#include "parsers/symbols/sources.h"

#include <stdlib.h>

static int64_t earliest_at(const void *blocks, size_t position)
{
    return ((const struct block *)blocks)[position].earliest;
}

static bool sort_blocks(struct format_file *file, struct job *job)
{
    size_t count = file->blocks.count;
    return (VEC_EXTEND(&file->blocks_by_time, count) || job_no_memory(job)) &&
           sort_positions(file->blocks_by_time.items, count, earliest_at, file->blocks.items, job);
}

struct format_file *format_open(struct source *source, struct schemas *schemas, struct window window,
                                unsigned threads, struct job *job)
{
    const struct trace_format *format = format_of_source(source, job);
    struct format_file *file = format ? calloc(1, format->file_size) : NULL;
    if (!file) {
        job_no_memory(job);
        return NULL;
    }
    *file = (struct format_file){format, source, schemas, window, threads};
    static const struct symbol_sources nothing_given;
    file->code.sources = &nothing_given;
    if (format->open(file, job) && sort_blocks(file, job))
        return file;
    format_close(file);
    return NULL;
}

void format_close(struct format_file *file)
{
    if (!file)
        return;
    if (file->format->close)
        file->format->close(file);
    recorded_code_free(&file->code);
    VEC_FREE(&file->blocks);
    VEC_FREE(&file->blocks_by_time);
    free(file);
}

bool reader_open(struct reader **reader, struct format_file *file, struct job *job)
{
    if (*reader)
        return true;
    *reader = calloc(1, file->format->reader_size);
    if (!*reader)
        return job_no_memory(job);
    (*reader)->file = file;
    return true;
}

void reader_close(struct reader *reader)
{
    if (reader && reader->file->format->close_reader)
        reader->file->format->close_reader(reader);
    free(reader);
}
