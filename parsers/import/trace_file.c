#include "parsers/import/trace_file.h"

#include "parsers/formats/registry.h"
#include "parsers/formats/text/text.h"

#include <stdlib.h>

static bool open_format(struct trace_file *file, struct job *job)
{
    file->decoder = decoder_create();
    if (!file->decoder)
        return job_no_memory(job);
    return !source_is_binary(file->source) || (file->dat = dat_open(file->source, file->decoder, job));
}

struct trace_file *trace_file_open(int descriptor, struct job *job)
{
    struct source *source = source_open(descriptor, is_binary_trace, job);
    if (!source)
        return NULL;
    struct trace_file *file = calloc(1, sizeof *file);
    if (!file) {
        source_close(source);
        job_no_memory(job);
        return NULL;
    }
    file->source = source;
    if (open_format(file, job))
        return file;
    trace_file_close(file);
    return NULL;
}

void trace_file_forget(struct trace_file *file)
{
    trace_free(file->trace);
    directory_free(file->directory);
    VEC_FREE(&file->checkpoints);
    file->trace = NULL;
    file->directory = NULL;
}

void trace_file_close(struct trace_file *file)
{
    if (!file)
        return;
    trace_file_forget(file);
    dat_close(file->dat);
    decoder_free(file->decoder);
    source_close(file->source);
    free(file);
}

struct reader *trace_file_reader(struct trace_file *file, bool decode, struct job *job)
{
    struct reader *reader =
        file->dat ? dat_reader_open(file->dat, job) : text_reader_open(file->source, file->decoder, job);
    if (reader)
        reader->decode = decode;
    return reader;
}

bool read_all_batches(struct reader *reader, unsigned threads, batch_sink sink, void *context,
                      struct job *job)
{
    if (reader->ops->read_all)
        return reader->ops->read_all(reader, threads, sink, context, job);
    for (const struct batch *batch; job_continues(job) && reader->ops->next(reader, &batch, job);) {
        if (!batch)
            return true;
        if (!sink(context, batch, job))
            break;
    }
    return false;
}

size_t trace_file_bytes(const struct trace_file *file)
{
    return (file->trace ? trace_bytes(file->trace) : 0) + (file->dat ? dat_bytes(file->dat) : 0) +
           (file->directory ? directory_bytes(file->directory) : 0) + VEC_BYTES(&file->checkpoints);
}
