/* trace-cmd's binary format. */
#include "parsers/formats/dat/file.h"
#include "parsers/formats/dat/header.h"

static enum recognition recognise(struct span head, bool ended)
{
    (void)ended;
    return span_starts_with(head, SPAN(TRACING_MAGIC)) ? RECOGNISED : NOT_RECOGNISED;
}

static bool load_names(void *owner, enum name_kind kind, struct buffer *storage, struct span *text,
                       struct job *job)
{
    static const char *const complaints[] = {
        [NAMES_SYMBOLS] = "the kernel's symbols are unreadable, so functions have no names",
        [NAMES_STRINGS] = "the trace_printk formats are unreadable",
        [NAMES_TASKS] = "the saved command lines are unreadable, so some threads have no names",
    };
    struct dat_file *file = owner;
    struct extent extent = file->container.parts[part_of_names(kind)];
    bool sound =
        !extent.size || (container_load(&file->container, extent, storage, job) &&
                         tracing_data_names(buffer_span(storage), kind, file->container.big_endian, text));
    if (!sound && job->status == JOB_OK)
        file->name_damage[kind] = complaints[kind];
    return job->status == JOB_OK;
}

static bool open_tracepoints(struct dat_file *file, struct job *job)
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
    file->tracepoints = tracepoints_open(&data, "trace.dat", file->base.schemas, load_names, file, job);
    if (!file->tracepoints)
        return false;
    file->tasks = kernel_names_table(tracepoints_names(file->tracepoints), NAMES_TASKS, job);
    if (!tracepoints_are_whole(file->tracepoints))
        container_flaw(container, PROBLEM_CORRUPT_DATA, "the list of event formats is cut short", job);
    return job->status == JOB_OK;
}

static struct file_facts facts_of(const struct container *container)
{
    struct file_facts facts = {container->version == 6 ? "trace.dat v6" : "trace.dat v7",
                               .cpus = container->cpus, .ticks = container->clock.ticks};
    /* "Linux host 6.12.0 x86_64", where only the host may hold blanks. */
    struct span uname = container->uname;
    const char *machine = span_find_last(uname, ' ');
    const char *kernel = machine ? span_find_last(span_between(uname.at, machine), ' ') : NULL;
    if (kernel) {
        facts.kernel = span_between(kernel + 1, machine);
        facts.machine = span_between(machine + 1, span_end(uname));
    }
    return facts;
}

static bool open_file(struct format_file *base, struct job *job)
{
    struct dat_file *file = (struct dat_file *)base;
    if (!container_open(&file->container, base->source, job) || !open_tracepoints(file, job))
        return false;
    base->facts = facts_of(&file->container);
    return last_boots_read(&file->last_boots, &file->container, tracepoints_names(file->tracepoints), job) &&
           dat_list_blocks(file, job);
}

static void close_file(struct format_file *base)
{
    struct dat_file *file = (struct dat_file *)base;
    tracepoints_close(file->tracepoints);
    container_free(&file->container);
    for (size_t i = 0; i < COUNT_OF(file->format_parts); i++)
        buffer_free(&file->format_parts[i]);
    VEC_FREE(&file->chunks.all);
    arena_free(&file->last_boots.storage);
}

static size_t file_bytes(const struct format_file *base)
{
    const struct dat_file *file = (const struct dat_file *)base;
    size_t bytes = sizeof *file + VEC_BYTES(&file->container.streams) +
                   VEC_BYTES(&file->container.clock.samples) + file->container.texts.bytes +
                   VEC_BYTES(&file->chunks.all) + tracepoints_bytes(file->tracepoints);
    for (size_t i = 0; i < COUNT_OF(file->format_parts); i++)
        bytes += file->format_parts[i].size;
    return bytes;
}

static void close_reader(struct reader *base)
{
    struct dat_reader *reader = (struct dat_reader *)base;
    tracepoint_reader_free(&reader->records);
    expander_free(&reader->expander);
    VEC_FREE(&reader->chunks);
}

static struct tracepoint_reader *records_for(struct reader *reader, const struct event *event)
{
    return dat_records_of(reader, reader->file->blocks.items[event->locator >> RECORD_NUMBER_BITS].stream);
}

static bool payload(struct reader *reader, const struct event *event, struct buffer *out, struct job *job)
{
    return tracepoint_payload(records_for(reader, event), event->payload, out, job);
}

static bool raw_fields(struct reader *reader, const struct event *event, struct values *out, struct job *job)
{
    return tracepoint_raw_fields(records_for(reader, event), event->payload, out, job);
}

static bool typed_fields(struct reader *reader, const struct event *event, struct values *out,
                         struct job *job)
{
    return tracepoint_typed_fields(records_for(reader, event), event->payload, out, job);
}

const struct trace_format dat_format = {
    .file_size = sizeof(struct dat_file),
    .reader_size = sizeof(struct dat_reader),
    .recognise = recognise,
    .open = open_file,
    .close = close_file,
    .bytes = file_bytes,
    .close_reader = close_reader,
    .read_block = dat_read_block,
    .payload = payload,
    .raw_fields = raw_fields,
    .typed_fields = typed_fields,
    .settle = dat_settle,
    .ending = dat_ending,
};
