/* Version 6: one part after another, with no index. */
#include "parsers/formats/dat/header.h"
#include "parsers/model/context.h"

enum { TAG_SIZE = 10 };

struct walker {
    struct container *container;
    struct job *job;
};

static struct span peek_in_file(void *owner, uint64_t offset, char *room, size_t size)
{
    const struct walker *walker = owner;
    return container_peek(walker->container, offset, room, size, walker->job).rest;
}

static struct container *container_of(const struct walk *walk)
{
    return ((const struct walker *)walk->owner)->container;
}

static struct job *job_of(const struct walk *walk)
{
    return ((const struct walker *)walk->owner)->job;
}

/* Reads the table that follows a "flyrecord" tag, and the name of the clock after it. */
static bool read_cpus(struct walk *walk, uint32_t instance, bool has_clock)
{
    struct container *container = container_of(walk);
    size_t first = container->streams.count;
    for (uint32_t cpu = 0; cpu < container->cpus && !walk->lost; cpu++) {
        struct stream_place place = {.page_size = container->page_size, .instance = instance};
        place.data.offset = walk_number(walk, 8);
        place.data.size = walk_number(walk, 8);
        if (!header_add_stream(container, place, cpu, job_of(walk)))
            return false;
    }
    bool ticks = container->clock.ticks;
    if (has_clock) {
        struct walk after = *walk;
        uint64_t size = walk_number(&after, 8);
        if (size && size <= sizeof after.room)
            ticks = clock_counts_ticks(walk_bytes(&after, size));
    }
    for (size_t i = first; i < container->streams.count; i++)
        container->streams.items[i].ticks = ticks;
    return job_of(walk)->status == JOB_OK;
}

struct options {
    VEC(uint64_t) instances; /* where the table of each is */
    bool has_clock;
    struct buffer data;
};

static bool read_options(struct walk *walk, struct options *options)
{
    struct container *container = container_of(walk);
    for (uint64_t id = walk_number(walk, 2); id != OPTION_DONE; id = walk_number(walk, 2)) {
        struct extent extent = {.size = walk_number(walk, 4)};
        extent.offset = walk->offset;
        walk_skip(walk, extent.size);
        if (walk->lost || !container_load(container, extent, &options->data, job_of(walk)))
            return header_damaged(job_of(walk));
        struct span data = buffer_span(&options->data);
        options->has_clock |= id == OPTION_TRACE_CLOCK;
        if (id == OPTION_BUFFER && data.size >= 8) {
            if (!VEC_PUSH(&options->instances, load_number(data.at, 8, container->big_endian)))
                return job_no_memory(job_of(walk));
            if (!header_name_instance(container, container->instances++, span_skip(data, 8), job_of(walk)))
                return false;
        }
        if (!header_read_option(container, id, data, job_of(walk)))
            return false;
    }
    return true;
}

static bool read_instances(struct walk *walk, const struct options *options)
{
    struct container *container = container_of(walk);
    for (size_t i = 0; i < options->instances.count; i++) {
        /* Tables only go forwards, so that none is read twice. */
        uint64_t offset = options->instances.items[i];
        struct walk table = *walk;
        table.offset = offset;
        table.lost = offset < walk->offset;
        bool tagged = span_equals(walk_bytes(&table, TAG_SIZE), SPAN("flyrecord\0"));
        if (tagged && !read_cpus(&table, (uint32_t)i + 1, options->has_clock))
            return false;
        if (tagged)
            walk->offset = table.offset;
        bool cut = !container_holds(container, offset, TAG_SIZE + 16 * (uint64_t)container->cpus);
        if ((!tagged || table.lost) &&
            !container_flaw(container, cut ? PROBLEM_TRUNCATED_INPUT : PROBLEM_CORRUPT_DATA,
                            "an instance's list of CPUs is unreadable, so its events are missing",
                            job_of(walk)))
            return false;
    }
    return true;
}

static bool read_buffers(struct walk *walk, struct options *options)
{
    struct span tag = walk_bytes(walk, TAG_SIZE);
    if (span_equals(tag, SPAN("options  \0"))) {
        if (!read_options(walk, options))
            return false;
        tag = walk_bytes(walk, TAG_SIZE);
    }
    if (span_equals(tag, SPAN("latency  \0")))
        return header_holds_text(job_of(walk));
    if (!span_equals(tag, SPAN("flyrecord\0")) || !read_cpus(walk, 0, options->has_clock) || walk->lost)
        return header_damaged(job_of(walk));
    return read_instances(walk, options);
}

bool header_read_v6(struct container *container, uint64_t offset, struct job *job)
{
    struct walker walker = {container, job};
    struct walk walk = {peek_in_file, &walker, offset, container->size, container->big_endian};
    for (enum part part = 0; part < PART_COUNT; part++) {
        uint64_t start = walk.offset;
        walk_skip_part(&walk, part);
        container->parts[part] = (struct extent){start, walk.offset - start};
    }
    container->cpus = (uint32_t)walk_number(&walk, 4);
    if (container->cpus > CPU_LIMIT)
        return header_damaged(job);

    struct options options = {0};
    bool read = read_buffers(&walk, &options);
    VEC_FREE(&options.instances);
    buffer_free(&options.data);
    return read;
}
