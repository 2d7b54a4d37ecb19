#include "parsers/formats/dat/file.h"
#include "parsers/formats/dat/header.h"

#include <stdlib.h>

static bool load_names(void *owner, enum name_kind kind, struct buffer *storage, struct span *text,
                       struct job *job)
{
    static const char *const complaints[] = {
        [NAMES_SYMBOLS] = "the kernel's symbols are unreadable, so functions have no names",
        [NAMES_STRINGS] = "the trace_printk formats are unreadable",
        [NAMES_TASKS] = "the saved command lines are unreadable, so some threads have no names",
    };
    struct container *container = owner;
    struct extent extent = container->parts[part_of_names(kind)];
    return !extent.size ||
           (container_load(container, extent, storage, job) &&
            tracing_data_names(buffer_span(storage), kind, container->big_endian, text)) ||
           container_flaw(container, PROBLEM_CORRUPT_DATA, complaints[kind], job);
}

static bool open_tracepoints(struct dat_file *file, const struct decoder *decoder, struct job *job)
{
    struct container *container = &file->container;
    struct tracing_data data = {container->big_endian};
    for (enum part part = 0; part < COUNT_OF(file->format_parts); part++) {
        if (!container_load(container, container->parts[part], &file->format_parts[part], job))
            return part == PART_HEADERS
                       ? header_damaged(job)
                       : job_fail(
                             job,
                             "the trace.dat's event formats are truncated, corrupt or larger than %d MiB",
                             PART_LIMIT >> 20);
        data.parts[part] = buffer_span(&file->format_parts[part]);
    }
    file->tracepoints = tracepoints_open(&data, decoder, load_names, container, job);
    if (!file->tracepoints)
        return false;
    file->tasks = kernel_names_table(tracepoints_names(file->tracepoints), NAMES_TASKS, job);
    if (!tracepoints_are_whole(file->tracepoints))
        container_flaw(container, PROBLEM_CORRUPT_DATA, "the list of event formats is cut short", job);
    return job->status == JOB_OK;
}

struct dat_file *dat_open(struct source *source, const struct decoder *decoder, struct job *job)
{
    struct dat_file *file = calloc(1, sizeof *file);
    if (!file) {
        job_no_memory(job);
        return NULL;
    }
    if (container_open(&file->container, source, job) && open_tracepoints(file, decoder, job))
        return file;
    dat_close(file);
    return NULL;
}

void dat_close(struct dat_file *file)
{
    if (!file)
        return;
    tracepoints_close(file->tracepoints);
    container_free(&file->container);
    for (size_t i = 0; i < COUNT_OF(file->format_parts); i++)
        buffer_free(&file->format_parts[i]);
    free(file);
}

size_t dat_bytes(const struct dat_file *file)
{
    size_t bytes = sizeof *file + VEC_BYTES(&file->container.streams) +
                   VEC_BYTES(&file->container.clock.samples) + tracepoints_bytes(file->tracepoints);
    for (size_t i = 0; i < COUNT_OF(file->format_parts); i++)
        bytes += file->format_parts[i].size;
    return bytes;
}
