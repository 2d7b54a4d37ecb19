/* Version 6: one part after another, with no index. */
#include "parsers/formats/dat/header.h"
#include "parsers/model/context.h"

enum { TAG_SIZE = 10, LONGEST_NAME = 256 };

/* A position in the file. Once `lost`, it gives zeros. */
struct walk {
    struct container *container;
    struct job *job;
    uint64_t offset;
    bool lost;
    char bytes[LONGEST_NAME];
};

static void skip(struct walk *walk, uint64_t size)
{
    walk->lost |= !container_holds(walk->container, walk->offset, size);
    walk->offset += size;
}

static struct cursor peek(struct walk *walk, size_t size)
{
    return container_peek(walk->container, walk->offset, walk->bytes, walk->lost ? 0 : size, walk->job);
}

static struct span take_bytes(struct walk *walk, size_t size)
{
    struct cursor cursor = peek(walk, size);
    struct span bytes = cursor_bytes(&cursor, size);
    walk->lost |= cursor.overrun;
    walk->offset += size;
    return bytes;
}

static uint64_t take_number(struct walk *walk, size_t size)
{
    struct span bytes = take_bytes(walk, size);
    return walk->lost ? 0 : load_number(bytes.at, size, walk->container->big_endian);
}

static void skip_name(struct walk *walk)
{
    struct cursor cursor = peek(walk, LONGEST_NAME);
    walk->offset += cursor_string(&cursor).size + 1;
    walk->lost |= cursor.overrun;
}

static void skip_formats(struct walk *walk)
{
    for (uint64_t count = take_number(walk, 4); count && !walk->lost; count--)
        skip(walk, take_number(walk, 8));
}

static void skip_part(struct walk *walk, enum part part)
{
    switch (part) {
    case PART_HEADERS:
        for (int i = 0; i < 2; i++) {
            skip_name(walk);
            skip(walk, take_number(walk, 8));
        }
        break;
    case PART_FTRACE_FORMATS:
        skip_formats(walk);
        break;
    case PART_EVENT_FORMATS:
        for (uint64_t systems = take_number(walk, 4); systems && !walk->lost; systems--) {
            skip_name(walk);
            skip_formats(walk);
        }
        break;
    default:
        skip(walk, take_number(walk, part == PART_CMDLINES ? 8 : 4));
    }
}

/* Reads the table that follows a "flyrecord" tag, and the name of the clock after it. */
static bool read_cpus(struct walk *walk, uint32_t instance, bool has_clock)
{
    struct container *container = walk->container;
    size_t first = container->streams.count;
    for (uint32_t cpu = 0; cpu < container->cpus && !walk->lost; cpu++) {
        struct stream_place place = {.page_size = container->page_size, .instance = instance};
        place.data.offset = take_number(walk, 8);
        place.data.size = take_number(walk, 8);
        if (!header_add_stream(container, place, cpu, walk->job))
            return false;
    }
    bool ticks = container->clock.ticks;
    if (has_clock) {
        struct walk after = *walk;
        uint64_t size = take_number(&after, 8);
        if (size && size <= LONGEST_NAME)
            ticks = clock_counts_ticks(take_bytes(&after, size));
    }
    for (size_t i = first; i < container->streams.count; i++)
        container->streams.items[i].ticks = ticks;
    return walk->job->status == JOB_OK;
}

struct options {
    VEC(uint64_t) instances; /* where the table of each is */
    bool has_clock;
    struct buffer data;
};

static bool read_options(struct walk *walk, struct options *options)
{
    struct container *container = walk->container;
    for (uint64_t id = take_number(walk, 2); id != OPTION_DONE; id = take_number(walk, 2)) {
        struct extent extent = {.size = take_number(walk, 4)};
        extent.offset = walk->offset;
        skip(walk, extent.size);
        if (walk->lost || !container_load(container, extent, &options->data, walk->job))
            return header_damaged(walk->job);
        struct span data = buffer_span(&options->data);
        options->has_clock |= id == OPTION_TRACE_CLOCK;
        if (id == OPTION_BUFFER && data.size >= 8 &&
            !VEC_PUSH(&options->instances, load_number(data.at, 8, container->big_endian)))
            return job_no_memory(walk->job);
        if (!header_read_option(container, id, data, walk->job))
            return false;
    }
    return true;
}

static bool read_instances(struct walk *walk, const struct options *options)
{
    struct container *container = walk->container;
    for (size_t i = 0; i < options->instances.count; i++) {
        /* Tables only go forwards, so that none is read twice. */
        uint64_t offset = options->instances.items[i];
        struct walk table = {container, walk->job, offset, offset < walk->offset};
        bool tagged = span_equals(take_bytes(&table, TAG_SIZE), SPAN("flyrecord\0"));
        if (tagged && !read_cpus(&table, container->instances++, options->has_clock))
            return false;
        if (tagged)
            walk->offset = table.offset;
        bool cut = !container_holds(container, offset, TAG_SIZE + 16 * (uint64_t)container->cpus);
        if ((!tagged || table.lost) &&
            !container_flaw(container, cut ? PROBLEM_TRUNCATED_INPUT : PROBLEM_CORRUPT_DATA,
                            "an instance's list of CPUs is unreadable, so its events are missing", walk->job))
            return false;
    }
    return true;
}

static bool read_buffers(struct walk *walk, struct options *options)
{
    struct span tag = take_bytes(walk, TAG_SIZE);
    if (span_equals(tag, SPAN("options  \0"))) {
        if (!read_options(walk, options))
            return false;
        tag = take_bytes(walk, TAG_SIZE);
    }
    if (span_equals(tag, SPAN("latency  \0")))
        return header_holds_text(walk->job);
    if (!span_equals(tag, SPAN("flyrecord\0")) || !read_cpus(walk, 0, options->has_clock) || walk->lost)
        return header_damaged(walk->job);
    return read_instances(walk, options);
}

bool header_read_v6(struct container *container, uint64_t offset, struct job *job)
{
    struct walk walk = {container, job, offset};
    for (enum part part = 0; part < PART_COUNT; part++) {
        uint64_t start = walk.offset;
        skip_part(&walk, part);
        container->parts[part] = (struct extent){start, walk.offset - start};
    }
    container->cpus = (uint32_t)take_number(&walk, 4);
    if (container->cpus > CPU_LIMIT)
        return header_damaged(job);

    struct options options = {0};
    bool read = read_buffers(&walk, &options);
    VEC_FREE(&options.instances);
    buffer_free(&options.data);
    return read;
}
