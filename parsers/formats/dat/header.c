#include "parsers/formats/dat/header.h"

#include "parsers/base/number.h"
#include "parsers/model/context.h"

#include <stdlib.h>

bool header_damaged(struct job *job)
{
    return job_fail(job, "the trace.dat header is truncated or corrupt");
}

bool header_holds_text(struct job *job)
{
    return job_fail(job, "this trace.dat holds a latency tracer's text, not events; "
                         "read the output of `trace-cmd report` instead");
}

uint64_t cpu_statistic(struct span text, struct span label)
{
    const char *found = span_find(text, label);
    if (!found)
        return 0;
    uint64_t value;
    text = span_trim_left(span_between(found + label.size, span_end(text)));
    return take_decimal(&text, &value) ? value : 0;
}

static bool keep_text(struct container *container, struct span data, struct span *text, struct job *job)
{
    *text = arena_copy(&container->texts, until_nul(data));
    return text->at || job_no_memory(job);
}

bool header_name_instance(struct container *container, uint32_t instance, struct span name, struct job *job)
{
    return keep_text(container, name, &name, job) &&
           (VEC_PUSH(&container->instance_names, (struct instance_name){name, instance}) ||
            job_no_memory(job));
}

bool header_read_option(struct container *container, uint64_t id, struct span data, struct job *job)
{
    switch (id) {
    case OPTION_DATE:
        clock_read_offset(&container->clock, data, 1000);
        return true;
    case OPTION_OFFSET:
        clock_read_offset(&container->clock, data, 1);
        return true;
    case OPTION_TSC_TO_NS:
        clock_read_tsc_scale(&container->clock, container_binary(container, data));
        return true;
    case OPTION_TIME_SHIFT:
        return clock_read_guest_shift(&container->clock, container_binary(container, data), job);
    case OPTION_TRACE_CLOCK:
        container->clock.ticks = clock_counts_ticks(until_nul(data));
        return true;
    case OPTION_UNAME:
        return keep_text(container, data, &container->uname, job);
    case OPTION_LAST_BOOT:
        return container->last_boot_count == LAST_BOOT_LIMIT ||
               keep_text(container, data, &container->last_boots[container->last_boot_count++], job);
    case OPTION_CPU_STATISTICS:
        container->overwritten += cpu_statistic(data, SPAN("\noverrun:"));
        container->dropped += cpu_statistic(data, SPAN("\ndropped events:"));
        container->dropped += cpu_statistic(data, SPAN("\ncommit overrun:"));
        return true;
    case OPTION_HOOK:
        return container_flaw(container, PROBLEM_NOT_READ, "trace-cmd's hooks", job);
    case OPTION_PROCESS_MAPS:
        return container_flaw(container, PROBLEM_NOT_READ, "processes' memory maps", job);
    case OPTION_GUEST:
        return container_flaw(container, PROBLEM_NOT_READ, "descriptions of guests", job);
    case OPTION_BTF:
        return container_flaw(container, PROBLEM_NOT_READ, "BTF types", job);
    default:
        return id <= OPTION_MODULES || container_flaw(container, PROBLEM_NOT_READ, "unknown options", job);
    }
}

void header_extend_to(struct container *container, uint64_t end)
{
    if (end > container->end)
        container->end = end;
}

bool header_add_stream(struct container *container, struct stream_place place, uint64_t cpu, struct job *job)
{
    /* Even a CPU with no data has a place, and the file is padded up to it. */
    header_extend_to(container, place.data.offset + place.data.size);
    if (!place.data.size)
        return true;
    if (cpu >= CPU_LIMIT || place.page_size < SMALLEST_PAGE || place.page_size > LARGEST_PAGE ||
        place.data.offset >> FILE_BITS || place.data.size >> FILE_BITS)
        return container_flaw(container, PROBLEM_CORRUPT_DATA,
                              "a CPU's data was skipped: its number, place or page size is impossible", job);
    if (container->streams.count == STREAM_LIMIT)
        return job_fail(job, "the trace.dat has more than %d per-CPU buffers", STREAM_LIMIT);
    place.cpu = (uint16_t)cpu;
    return VEC_PUSH(&container->streams, place) || job_no_memory(job);
}

static int compare_numbers(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

/* Events of equal time go in this order, as in trace-cmd. */
static int compare_ranks(const void *a, const void *b)
{
    const struct stream_place *first = a, *second = b;
    if (first->instance != second->instance)
        return compare_numbers(first->instance, second->instance);
    return first->cpu != second->cpu ? first->cpu - second->cpu
                                     : compare_numbers(first->data.offset, second->data.offset);
}

static int compare_places(const void *a, const void *b)
{
    const struct stream_place *first = a, *second = b;
    return first->data.offset != second->data.offset
               ? compare_numbers(first->data.offset, second->data.offset)
               : compare_ranks(a, b);
}

/* No byte is read twice, or a small file could describe a huge trace. */
static bool separate_streams(struct container *container, struct job *job)
{
    struct stream_place *places = container->streams.items;
    if (!container->streams.count)
        return true;
    qsort(places, container->streams.count, sizeof *places, compare_places);
    for (size_t i = 0; i < container->streams.count; i++) {
        struct extent *data = &places[i].data;
        uint64_t room =
            i + 1 < container->streams.count ? places[i + 1].data.offset - data->offset : UINT64_MAX;
        if (data->size > room &&
            !container_flaw(container, PROBLEM_CORRUPT_DATA, "the data of two CPUs overlaps", job))
            return false;
        /* The size of compressed data leaves out its count of chunks. */
        data->size += data->compressed ? 4 : 0;
        if (data->size > room)
            data->size = room;
    }
    qsort(places, container->streams.count, sizeof *places, compare_ranks);
    return true;
}

static bool settle_time_unit(struct container *container, struct job *job)
{
    size_t ticking = 0;
    for (size_t i = 0; i < container->streams.count; i++)
        ticking += container->streams.items[i].ticks;
    if (container->streams.count)
        container->clock.ticks = ticking > 0;
    if (container->clock.multiplier)
        container->clock.ticks = false;
    return !container->clock.ticks || ticking == container->streams.count ||
           container_flaw(container, PROBLEM_UNSUPPORTED_VALUE,
                          "some instances count ticks and others nanoseconds, so their times do not compare",
                          job);
}

static bool note_second_trace(struct container *container, struct job *job)
{
    char bytes[sizeof TRACING_MAGIC - 1];
    struct span after = container_peek(container, container->end, bytes, sizeof bytes, job).rest;
    if (!span_equals(after, SPAN(TRACING_MAGIC)))
        return job->status == JOB_OK;
    return container_flaw(
        container, PROBLEM_TRAILING_DATA,
        "a second trace.dat follows the first, and was not read; put each in a file of its own", job);
}

bool container_open(struct container *container, struct source *source, struct job *job)
{
    *container = (struct container){.source = source, .instances = 1};
    if (!source_size(source, &container->size, job))
        return false;
    if (container->size >> FILE_BITS)
        return job_fail(job, "a trace.dat must be smaller than %d GiB", 1 << (FILE_BITS - 30));

    char bytes[32];
    struct tracing_preamble preamble;
    if (!tracing_preamble_read(container_peek(container, 0, bytes, sizeof bytes, job).rest, &preamble))
        return header_damaged(job);
    struct span version = preamble.version;
    container->big_endian = preamble.big_endian;
    container->page_size = preamble.page_size;
    if (!span_equals(version, SPAN("6")) && !span_equals(version, SPAN("7")))
        return job_fail(job, "only versions 6 and 7 of trace.dat can be read");
    if (container->page_size < SMALLEST_PAGE || container->page_size > LARGEST_PAGE)
        return job_fail(job, "the trace.dat's page size is not between %d bytes and %d MiB", SMALLEST_PAGE,
                        LARGEST_PAGE >> 20);

    container->version = *version.at - '0';
    return (container->version == 6 ? header_read_v6 : header_read_v7)(container, preamble.size, job) &&
           separate_streams(container, job) && settle_time_unit(container, job) &&
           note_second_trace(container, job);
}
