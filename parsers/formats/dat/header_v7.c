/* Version 7: sections in any order, found through a chain of option sections. */
#include "parsers/formats/dat/header.h"
#include "parsers/model/context.h"

enum { SECTION_HEADER_SIZE = 16, SECTION_OPTIONS = 0, SECTION_BUFFER = 3, FLAG_COMPRESSED = 1 };

struct section {
    int id; /* -1 if the file does not hold its header */
    struct extent content;
};

struct chain {
    struct container *container;
    struct job *job;
    uint64_t end;  /* of the last option section that was read */
    uint64_t next; /* where the one after it is */
    uint64_t bytes;
    bool has_buffer, has_text;
    VEC(uint16_t) busy_cpus; /* those that the statistics show events for, as far as their numbers rise */
    long last_cpu;
};

static struct section section_at(struct chain *chain, uint64_t offset)
{
    char bytes[SECTION_HEADER_SIZE];
    struct binary header = container_peek(chain->container, offset, bytes, sizeof bytes, chain->job);
    struct section section = {(int)binary_number(&header, 2), {offset + SECTION_HEADER_SIZE}};
    section.content.compressed = binary_number(&header, 2) & FLAG_COMPRESSED;
    binary_number(&header, 4); /* its description */
    section.content.size = binary_number(&header, 8);
    if (header.overrun)
        section.id = -1;
    return section;
}

static bool read_buffer(struct chain *chain, struct binary option)
{
    struct container *container = chain->container;
    struct section section = section_at(chain, binary_number(&option, 8));
    struct span name = binary_string(&option);
    struct stream_place place = {.instance = name.size ? container->instances++ : 0};
    if (!header_name_instance(container, place.instance, name, chain->job))
        return false;
    place.ticks = clock_counts_ticks(binary_string(&option));
    place.page_size = (uint32_t)binary_number(&option, 4);
    place.data.compressed = section.id == SECTION_BUFFER ? section.content.compressed
                                                         : container->compression != COMPRESSION_NONE;
    chain->has_buffer = true;
    for (uint64_t count = binary_number(&option, 4); count && !option.overrun; count--) {
        uint64_t cpu = binary_number(&option, 4);
        place.data.offset = binary_number(&option, 8);
        place.data.size = binary_number(&option, 8);
        if (!header_add_stream(container, place, cpu, chain->job))
            return false;
    }
    return !option.overrun || container_flaw(container, PROBLEM_CORRUPT_DATA,
                                             "an instance's list of CPUs is cut short", chain->job);
}

static bool find_part(struct chain *chain, enum part part, uint64_t offset)
{
    struct section section = section_at(chain, offset);
    if (section.id != OPTION_FIRST_PART + (int)part) /* so that loading it fails */
        section.content = (struct extent){UINT64_MAX, 1};
    chain->container->parts[part] = section.content;
    return chain->job->status == JOB_OK;
}

static bool note_busy_cpu(struct chain *chain, struct span statistics)
{
    uint64_t cpu = cpu_statistic(statistics, SPAN("CPU:"));
    bool rising =
        span_starts_with(statistics, SPAN("CPU:")) && cpu < CPU_LIMIT && (long)cpu > chain->last_cpu;
    chain->last_cpu = rising ? (long)cpu : CPU_LIMIT;
    bool busy =
        cpu_statistic(statistics, SPAN("\nread events:")) || cpu_statistic(statistics, SPAN("\nentries:"));
    return !rising || !busy || VEC_PUSH(&chain->busy_cpus, (uint16_t)cpu) || job_no_memory(chain->job);
}

static bool read_option(struct chain *chain, uint64_t id, struct span data)
{
    struct container *container = chain->container;
    struct binary option = container_binary(container, data);
    if (id == OPTION_BUFFER)
        return read_buffer(chain, option);
    if (id >= OPTION_FIRST_PART && id < OPTION_FIRST_PART + PART_COUNT && data.size == 8)
        return find_part(chain, (enum part)(id - OPTION_FIRST_PART), binary_number(&option, 8));
    if (id == OPTION_MODULES && data.size == 8)
        container->modules = section_at(chain, binary_number(&option, 8)).content;
    if (id == OPTION_CPU_STATISTICS && !note_busy_cpu(chain, data))
        return false;
    if (id == OPTION_CPU_COUNT && data.size == 4) {
        uint64_t cpus = binary_number(&option, 4);
        container->cpus = cpus <= CPU_LIMIT ? (uint32_t)cpus : 0;
    }
    chain->has_text |= id == OPTION_BUFFER_TEXT;
    return header_read_option(container, id, data, chain->job);
}

/* False, perhaps without failing the job, if the next option section is damaged. */
static bool read_options(struct chain *chain, struct buffer *content)
{
    struct section section = section_at(chain, chain->next);
    /* The chain only goes forwards, so it cannot loop. */
    if (section.id != SECTION_OPTIONS || chain->next < chain->end ||
        !container_holds(chain->container, section.content.offset, section.content.size) ||
        !container_load(chain->container, section.content, content, chain->job))
        return false;
    chain->bytes += content->size;
    if (chain->bytes > PART_LIMIT)
        return job_fail(chain->job, "the trace.dat has more than %d MiB of options", PART_LIMIT >> 20);
    chain->end = section.content.offset + section.content.size;

    struct binary options = container_binary(chain->container, buffer_span(content));
    while (job_continues(chain->job)) {
        uint64_t id = binary_number(&options, 2);
        struct span data = binary_sized(&options, 4);
        if (options.overrun || (id == OPTION_DONE && data.size != 8))
            return false;
        if (id == OPTION_DONE) {
            chain->next = load_number(data.at, 8, options.big_endian);
            return true;
        }
        if (!read_option(chain, id, data))
            return false;
    }
    return false;
}

/* Where the chunks that follow a count of them end; past `limit` if they do not fit. */
static uint64_t end_of_chunks(struct chain *chain, uint64_t offset, uint64_t limit)
{
    char bytes[4];
    struct binary word = container_peek(chain->container, offset, bytes, sizeof bytes, chain->job);
    offset += sizeof bytes;
    for (uint64_t count = binary_number(&word, 4); count && offset <= limit; count--) {
        word = container_peek(chain->container, offset, bytes, sizeof bytes, chain->job);
        uint64_t size = binary_number(&word, 4);
        offset = size ? offset + PACKED_HEADER_SIZE + size : limit + 1;
    }
    return offset;
}

/* trace-cmd writes the list of CPUs last, so a cut file has none. Compressed data shows where each CPU's
 * share ends, and the statistics show which CPUs have one. */
static bool salvage_top_instance(struct chain *chain)
{
    struct container *container = chain->container;
    struct section section = section_at(chain, chain->end);
    while (section.id >= 0 && section.id != SECTION_BUFFER && section.content.size < container->size)
        section = section_at(chain, section.content.offset + section.content.size);
    if (section.id != SECTION_BUFFER || !section.content.compressed)
        return chain->job->status == JOB_OK;

    uint64_t offset = section.content.offset, limit = container->size;
    if (section.content.size && container_holds(container, offset, section.content.size))
        limit = offset + section.content.size;
    for (size_t i = 0; i < chain->busy_cpus.count; i++) {
        offset += (container->page_size - offset % container->page_size) % container->page_size;
        uint64_t end = offset < limit ? end_of_chunks(chain, offset, limit) : offset + 4 + PACKED_HEADER_SIZE;
        struct stream_place place = {{offset, end - offset - 4, true}, container->page_size};
        place.ticks = container->clock.ticks;
        if (!header_add_stream(container, place, chain->busy_cpus.items[i], chain->job))
            return false;
        offset = end;
    }
    return chain->job->status == JOB_OK;
}

/* The last sections, such as the one that holds the others' descriptions, are in no list. */
static bool find_end(struct chain *chain)
{
    enum { MOST_UNLISTED = 16 };
    struct container *container = chain->container;
    header_extend_to(container, chain->end);
    for (int i = 0; i < MOST_UNLISTED; i++) {
        struct section section = section_at(chain, container->end);
        if (section.id < 0 || !container_holds(container, section.content.offset, section.content.size))
            break;
        container->end = section.content.offset + section.content.size;
    }
    return chain->job->status == JOB_OK;
}

static bool read_chain(struct chain *chain, struct buffer *content)
{
    struct container *container = chain->container;
    struct job *job = chain->job;
    if (!read_options(chain, content))
        return header_damaged(job);
    bool whole = true;
    while (whole && chain->next)
        whole = read_options(chain, content);
    if (job->status != JOB_OK)
        return false;

    if (chain->has_text && !container->streams.count)
        return header_holds_text(job);
    if (chain->has_text &&
        !container_flaw(container, PROBLEM_UNSUPPORTED_VALUE, "a latency tracer's text was skipped", job))
        return false;
    if (whole && chain->has_buffer)
        return find_end(chain);

    struct section last = section_at(chain, chain->next);
    bool cut = whole || last.id < 0 || !container_holds(container, last.content.offset, last.content.size);
    enum problem_kind kind = cut ? PROBLEM_TRUNCATED_INPUT : PROBLEM_CORRUPT_DATA;
    if (chain->has_buffer)
        return container_flaw(container, kind, "some options are unreadable, so instances may be missing",
                              job);
    if (!salvage_top_instance(chain))
        return false;
    if (container->streams.count)
        return container_flaw(
            container, kind,
            "the list of CPUs is missing: only the top instance was read, and its CPUs were "
            "numbered from the statistics",
            job);
    /* Something must follow the options, or the file is a header with no events. */
    return (whole && section_at(chain, chain->end).id != SECTION_BUFFER && job->status == JOB_OK) ||
           job_fail(job, "the trace.dat is truncated or corrupt: the list of its CPUs' data is missing");
}

bool header_read_v7(struct container *container, uint64_t offset, struct job *job)
{
    char bytes[256];
    struct binary start = container_peek(container, offset, bytes, sizeof bytes, job);
    struct span compression = binary_string(&start);
    binary_string(&start); /* the compressor's version */
    struct chain chain = {container, job, .next = binary_number(&start, 8), .last_cpu = -1};
    if (start.overrun)
        return header_damaged(job);
    if (span_equals(compression, SPAN("zstd")))
        container->compression = COMPRESSION_ZSTD;
    else if (span_equals(compression, SPAN("zlib")))
        container->compression = COMPRESSION_ZLIB;
    else if (!span_equals(compression, SPAN("none")))
        return job_fail(job, "the trace.dat is compressed with something other than zlib or zstd");

    struct buffer content = {0};
    bool read = read_chain(&chain, &content);
    buffer_free(&content);
    VEC_FREE(&chain.busy_cpus);
    return read;
}
