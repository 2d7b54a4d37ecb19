/* The two layouts. A file has a table of sections, and a pipe nothing but records. */
#include "parsers/formats/perf/file.h"
#include "parsers/input/perf_directory.h"

enum { PIPE_HEADER_SIZE = 16, FILE_HEADER_SIZE = 104, SECTION_SIZE = 16, FEATURE_BITS = 256 };
enum { HOSTNAME_BIT = 3, DIRECTORY_BIT = 24 };

struct section {
    uint64_t offset, size;
};

static struct section take_section(struct binary *binary)
{
    uint64_t offset = binary_number(binary, 8);
    return (struct section){offset, binary_number(binary, 8)};
}

bool perf_load(struct perf_file *file, uint64_t offset, uint64_t size, struct buffer *out, struct job *job)
{
    enum { STEP = 1 << 20 }; /* so that a size which is merely claimed takes no memory */
    for (uint64_t done = 0; done < size && offset < INT64_MAX / 2; done += STEP) {
        size_t wanted = size - done < STEP ? (size_t)(size - done) : STEP, got;
        if (out->size >= FEATURE_LIMIT)
            return job_fail(job, "a part of the perf.data's header is larger than %d MiB",
                            FEATURE_LIMIT >> 20);
        char *into = buffer_reserve(out, wanted);
        if (!into)
            return job_no_memory(job);
        if (!job_continues(job) || !source_read(file->base.source, offset + done, into, wanted, &got, job))
            return false;
        out->size += got;
        if (got < wanted)
            break;
    }
    return true;
}

static struct buffer *buffer_of_feature(struct perf_file *file, uint64_t number)
{
    static const uint8_t numbers[FEATURE_KALLSYMS] = {
        [FEATURE_TRACING_DATA] = 1, [FEATURE_BUILD_IDS] = 2,      [FEATURE_HOST] = 3,
        [FEATURE_RELEASE] = 4,      [FEATURE_MACHINE] = 6,        [FEATURE_CPUS] = 7,
        [FEATURE_EVENT_NAMES] = 12, [FEATURE_CLOCK] = 29,         [FEATURE_HIT_SYMBOLS] = 128,
        [FEATURE_META] = 129,       [FEATURE_HIT_SYMBOLS2] = 132,
    };
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        if (numbers[i] == number)
            return &file->features[i];
    }
    return NULL;
}

bool perf_set_feature(struct perf_file *file, uint64_t number, struct span content, struct job *job)
{
    struct buffer *feature = buffer_of_feature(file, number);
    if (!feature || feature->size)
        return true;
    buffer_append(feature, content);
    return !feature->failed || job_no_memory(job);
}

static bool header_damaged(struct job *job)
{
    return job_fail(job, "the perf.data's header is truncated or corrupt");
}

static bool load_whole(struct perf_file *file, struct section section, struct buffer *out, struct job *job)
{
    buffer_clear(out);
    return perf_load(file, section.offset, section.size, out, job) &&
           (out->size == section.size || header_damaged(job));
}

static bool read_attrs(struct perf_file *file, struct section section, uint64_t entry_size, struct job *job)
{
    enum { SMALLEST_ATTR = 64, ALL_IDS_LIMIT = 64 << 20 };
    if (entry_size < SMALLEST_ATTR + SECTION_SIZE || section.size < entry_size)
        return header_damaged(job);
    struct buffer entries = {0}, ids = {0};
    bool ok = load_whole(file, section, &entries, job);
    uint64_t all_ids = 0;
    for (struct binary rest = {buffer_span(&entries), file->attrs.big_endian};
         ok && rest.rest.size >= entry_size;) {
        ok = attrs_add(&file->attrs, binary_bytes(&rest, entry_size - SECTION_SIZE), job) &&
             load_whole(file, take_section(&rest), &ids, job) &&
             ((all_ids += ids.size) <= ALL_IDS_LIMIT || header_damaged(job)) &&
             attrs_add_ids(&file->attrs, buffer_span(&ids), job);
    }
    buffer_free(&entries);
    buffer_free(&ids);
    return ok;
}

/* The bits are an array of the recording machine's longs. Only a big-endian one shows their size, by where
 * the bit lies that perf always sets. */
static bool has_feature(struct span bits, bool big_endian, size_t number)
{
    size_t width = big_endian && load_number(bits.at, 8, true) >> HOSTNAME_BIT & 1 ? 64 : 32;
    return load_number(bits.at + number / width * (width / 8), width / 8, big_endian) >> number % width & 1;
}

static bool read_features(struct perf_file *file, struct span bits, struct job *job)
{
    struct buffer table = {0};
    bool ok = perf_load(file, file->data_end, (uint64_t)FEATURE_BITS * SECTION_SIZE, &table, job);
    struct binary sections = {buffer_span(&table), file->attrs.big_endian};
    uint64_t size = 0, end = file->data_end;
    ok = ok && source_size(file->base.source, &size, job);
    for (size_t number = 0; ok && number < FEATURE_BITS; number++) {
        if (!has_feature(bits, sections.big_endian, number))
            continue;
        struct section section = take_section(&sections);
        struct buffer *feature = buffer_of_feature(file, number);
        end = section.offset + section.size > end ? section.offset + section.size : end;
        if (sections.overrun || section.offset > size || section.size > size - section.offset)
            perf_note_flaw(file, PROBLEM_TRUNCATED_INPUT,
                           "the file ends early, so some of perf's header is missing");
        else if (feature)
            ok = perf_load(file, section.offset, section.size, feature, job);
    }
    buffer_clear(&table);
    ok = ok && perf_load(file, end, sizeof "PERFILE2" - 1, &table, job);
    if (is_one_of(buffer_span(&table), "PERFILE2 2ELIFREP"))
        perf_note_flaw(
            file, PROBLEM_TRAILING_DATA,
            "a second perf.data follows the first, and was not read; put each in a file of its own");
    buffer_free(&table);
    return ok;
}

bool perf_read_header(struct perf_file *file, struct job *job)
{
    char bytes[FILE_HEADER_SIZE];
    size_t got;
    if (!source_read(file->base.source, 0, bytes, sizeof bytes, &got, job))
        return false;
    struct binary header = {{bytes, got}};
    struct span magic = binary_bytes(&header, 8);
    header.big_endian = file->attrs.big_endian = span_equals(magic, SPAN("2ELIFREP"));
    if (!header.big_endian && !span_equals(magic, SPAN("PERFILE2")))
        return job_fail(job, "a perf.data of the first version, which is not read; convert it with "
                             "`perf script -i FILE >trace.txt`");
    uint64_t size = binary_number(&header, 8);
    file->is_pipe = size == PIPE_HEADER_SIZE;
    if (file->is_pipe) {
        file->data_start = PIPE_HEADER_SIZE;
        file->data_end = UINT64_MAX;
        return true;
    }
    uint64_t entry_size = binary_number(&header, 8);
    struct section attrs = take_section(&header), data = take_section(&header);
    take_section(&header);
    struct span bits = binary_bytes(&header, FEATURE_BITS / 8);
    if (header.overrun || size < FILE_HEADER_SIZE || (data.offset | data.size) > INT64_MAX / 4)
        return header_damaged(job);
    if (has_feature(bits, header.big_endian, DIRECTORY_BIT))
        return refuse_perf_directory(job);
    if (!data.size)
        return job_fail(job,
                        "`perf record` was killed or is still running, so the file is unfinished; stop perf "
                        "with Ctrl-C or SIGTERM, or record with `-o -`, which survives being killed");
    file->data_start = data.offset;
    file->data_end = data.offset + data.size;
    return read_attrs(file, attrs, entry_size, job) && read_features(file, bits, job);
}
