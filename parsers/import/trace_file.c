#include "parsers/import/trace_file.h"

#include "parsers/formats/registry.h"

#include <stdlib.h>

struct trace_file *trace_file_open(int descriptor, const char *member, unsigned threads, struct job *job)
{
    struct source *source = source_open(descriptor, member, is_binary_trace, job);
    return source ? trace_file_create(source, WHOLE_TRACE, threads, job) : NULL;
}

struct trace_file *trace_file_create(struct source *source, struct window window, unsigned threads,
                                     struct job *job)
{
    struct trace_file *file = calloc(1, sizeof *file);
    if (!file) {
        source_close(source);
        job_no_memory(job);
        return NULL;
    }
    file->source = source;
    file->schemas = schemas_create();
    if (file->schemas ? (file->content = format_open(source, file->schemas, window, threads, job)) != NULL
                      : job_no_memory(job))
        return file;
    trace_file_close(file);
    return NULL;
}

void trace_file_forget(struct trace_file *file)
{
    trace_free(file->trace);
    directory_free(file->directory);
    VEC_FREE(&file->summaries);
    VEC_FREE(&file->counts);
    file->trace = NULL;
    file->directory = NULL;
}

void trace_file_close(struct trace_file *file)
{
    if (!file)
        return;
    trace_file_forget(file);
    format_close(file->content);
    schemas_free(file->schemas);
    source_close(file->source);
    free(file);
}

bool trace_file_count_skipped_lines(struct trace_file *file, struct job *job)
{
    char bytes[32 << 10];
    uint64_t lines = 0, size = file->skipped_lines ? 0 : file->content->skipped_bytes;
    for (uint64_t offset = 0; offset < size; offset += sizeof bytes) {
        struct span text = {bytes, 0};
        size_t wanted = size - offset < sizeof bytes ? (size_t)(size - offset) : sizeof bytes;
        if (!job_continues(job) || !source_read(file->source, offset, bytes, wanted, &text.size, job))
            return false;
        for (const char *end; (end = span_find_char(text, '\n')); lines++)
            text = span_between(end + 1, span_end(text));
    }
    file->skipped_lines += lines;
    return true;
}

uint64_t trace_file_count(const struct trace_file *file, struct span name)
{
    const struct schema *schema = schemas_find(file->schemas, name);
    return schema && schema->id < file->counts.count ? file->counts.items[schema->id].events : 0;
}

bool trace_file_is_regular(const struct trace_file *file, const struct schema *schema, uint16_t *present)
{
    const struct event_count *count = &file->counts.items[schema->id];
    *present = (uint16_t)count->traits;
    return count->events && !(count->traits >> IRREGULAR_SHIFT);
}

static int compare_counts(const void *left, const void *right, void *counts)
{
    const struct schema *a = *(const struct schema *const *)left, *b = *(const struct schema *const *)right;
    const struct event_count *by_id = counts;
    if (by_id[a->id].events != by_id[b->id].events)
        return by_id[a->id].events > by_id[b->id].events ? -1 : 1;
    return span_compare(a->name, b->name);
}

bool trace_file_commonest(const struct trace_file *file, struct schema_list *list)
{
    if (!VEC_RESERVE(list, file->counts.count))
        return false;
    for (size_t id = 0; id < file->counts.count; id++) {
        if (file->counts.items[id].events)
            list->items[list->count++] = schemas_at(file->schemas, id);
    }
    platform_sort((void *)list->items, list->count, sizeof *list->items, compare_counts, file->counts.items);
    return true;
}

const struct summaries *trace_file_summaries(const struct trace_file *file)
{
    return file->trace && file->summaries.count ? &file->summaries : NULL;
}

void trace_file_numbering(const struct trace_file *file, struct selection selection,
                          struct numbering *numbering)
{
    *numbering = (struct numbering){
        .file = file->content,
        .summaries = trace_file_summaries(file),
        .selection = selection,
    };
}

bool trace_file_check_read(const struct trace_file *file, bool read, struct job *job)
{
    if (!read && job->status != JOB_FAILED)
        return false;
    struct job check = {0};
    if (source_intact(file->source, &check))
        return read;
    job->status = JOB_OK;
    return job_fail(job, "%s", check.message);
}

size_t trace_file_bytes(const struct trace_file *file)
{
    const struct format_file *content = file->content;
    return (file->trace ? trace_bytes(file->trace) : 0) + content->format->bytes(content) +
           recorded_code_bytes(&content->code) + VEC_BYTES(&content->blocks) + schemas_bytes(file->schemas) +
           (file->directory ? directory_bytes(file->directory) : 0) + VEC_BYTES(&file->summaries);
}
