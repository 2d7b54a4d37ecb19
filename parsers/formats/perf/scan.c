/* The one serial pass over the records: it divides them into blocks, expands those that are compressed, and
 * finds its way again after damage. */
#include "parsers/formats/perf/file.h"
#include "parsers/input/decompress.h"
#include "parsers/input/spool.h"

#include <inttypes.h>

/* perf copies out one CPU's buffer after another, so a block of each CPU is in memory at once. */
enum { BLOCK_SIZE = 128 << 10, SMALLEST_BLOCK = 8 << 10, STEP_BACK_NS = 100000 };
enum { WINDOW_SIZE = 256 << 10, LARGEST_PIECE = 256 << 20 };

/* The records of the file, or those that come out of its compressed ones. */
struct run {
    struct buffer window;
    uint64_t offset;    /* of the next record */
    struct block block; /* the open one; its size is 0 if there is none */
    int64_t latest;
    uint32_t stream;
    bool is_astray; /* it met damage, and no sound record since */
    bool met_text;  /* that damage starts like a message of perf's */
};

struct scan {
    struct perf_file *file;
    struct job *job;
    struct run plain, expanded;
    struct decompressor decompressor;
    uint64_t packed_size, expanded_size;
    bool cannot_expand;
    int64_t namespace_votes; /* records whose two task numbers differ, less those where they agree */
    struct map kernel_tids;  /* the last that each of perf's tids was seen with */
    struct buffer joined;    /* a record that simpleperf split up */
};

static bool close_block(struct scan *scan, struct run *run)
{
    struct block block = run->block;
    run->block.size = 0;
    return !block.size || VEC_PUSH(&scan->file->base.blocks, block) || job_no_memory(scan->job);
}

/* Takes the record at the run's offset, and whatever lies between it and the one before. */
static inline bool add_to_block(struct scan *scan, struct run *run, const struct record *record, int64_t ts)
{
    uint64_t size = run->offset - run->block.offset;
    bool is_next_cpu = ts < run->latest - STEP_BACK_NS && size >= SMALLEST_BLOCK;
    if (run->block.size && (size >= BLOCK_SIZE || is_next_cpu) && !close_block(scan, run))
        return false;
    if (!run->block.size)
        run->block = (struct block){ts, run->offset, .stream = run->stream};
    run->block.earliest = ts < run->block.earliest ? ts : run->block.earliest;
    run->block.size = run->offset + record->size - run->block.offset;
    run->latest = ts;
    return true;
}

/* A tracepoint's record has the kernel's own number for its task, which shows a pid namespace. */
static inline bool note_namespace(struct scan *scan, const struct perf_sample *sample)
{
    enum { COMMON_PID = 4 };
    if (sample->attr->type != ATTR_TRACEPOINT || sample->raw.size < COMMON_PID + 4 || sample->origin.tid < 0)
        return true;
    int32_t tid = (int32_t)load_number(sample->raw.at + COMMON_PID, 4, scan->file->attrs.big_endian);
    if (tid > 0)
        scan->namespace_votes += tid == sample->origin.tid ? -1 : 1;
    struct map_key key = {.c = (uint32_t)sample->origin.tid};
    if (tid == sample->origin.tid || tid <= 0 || !sample->origin.tid ||
        map_get(&scan->kernel_tids, key) == (uint32_t)tid)
        return true;
    struct task_change change = {sample->origin.ts, .tid = sample->origin.tid, .kind = CHANGE_KERNEL_TID,
                                 .value = (uint32_t)tid};
    return (map_put(&scan->kernel_tids, key, (uint32_t)tid) &&
            VEC_PUSH(&scan->file->tasks.changes, change)) ||
           job_no_memory(scan->job);
}

static inline bool take_sample(struct scan *scan, struct run *run, const struct record *record)
{
    struct perf_file *file = scan->file;
    struct perf_sample sample;
    if (!sample_read(&file->attrs, record->body, &sample))
        return add_to_block(scan, run, record, run->latest);
    unsigned mode = record->misc & MISC_MODE;
    file->has_kernel_samples |= mode == MODE_KERNEL;
    file->has_outsiders |= mode == MODE_USER && !sample.origin.tid;
    file->has_user_stacks |= sample.user_stack.size > 0;
    file->attrs.all.items[sample.attr - file->attrs.all.items].is_thinned |=
        sample_follows_omissions(&sample);
    return note_namespace(scan, &sample) &&
           add_to_block(scan, run, record, sample.is_total ? AFTER_ALL_EVENTS : sample.origin.ts);
}

static bool take_joined(struct scan *scan)
{
    struct span bytes = buffer_span(&scan->joined);
    struct record record;
    if (scan->joined.failed)
        return job_no_memory(scan->job);
    scan->joined.size = 0;
    if (bytes.size < RECORD_HEADER_SIZE ||
        !record_read_header(bytes.at, scan->file->attrs.big_endian, &record))
        return true;
    record.body = span_skip(bytes, RECORD_HEADER_SIZE);
    return perf_note_record(scan->file, &record, scan->job);
}

/* Two of perf's records are followed by bytes that their size leaves out. */
static bool skip_attachment(struct scan *scan, struct run *run, const struct record *record)
{
    struct binary body = {record->body, scan->file->attrs.big_endian};
    uint64_t size = binary_number(&body, record->type == PERF_AUXTRACE ? 8 : 4),
             start = run->offset + record->size;
    run->offset += size < TIME_LIMIT ? size : TIME_LIMIT;
    return close_block(scan, run) &&
           (record->type == PERF_AUXTRACE ||
            perf_load(scan->file, start, size, &scan->file->features[FEATURE_TRACING_DATA], scan->job));
}

static bool take_other(struct scan *scan, struct run *run, const struct record *record)
{
    enum { WITHOUT_DATA_INSIDE = 16 };
    bool has_attachment = record->type == PERF_AUXTRACE ||
                          (record->type == PERF_TRACING_DATA && record->size <= WITHOUT_DATA_INSIDE);
    scan->file->has_record[PERF_AUXTRACE] |= record->type == PERF_AUXTRACE;
    if (has_attachment)
        return run->stream != IN_FILE || skip_attachment(scan, run, record);
    if (record->type == SIMPLEPERF_SPLIT && scan->joined.size < FEATURE_LIMIT)
        buffer_append(&scan->joined, record->body);
    if (record->type == SIMPLEPERF_SPLIT_END)
        return take_joined(scan);
    struct span body = record->body;
    struct origin origin;
    if (perf_is_in_blocks(record->type) && trailer_take(&scan->file->attrs, &body, &origin) &&
        !add_to_block(scan, run, record, origin.ts))
        return false;
    return perf_note_record(scan->file, record, scan->job);
}

/* Whether a sample starts here that is sound, as is the header after it. */
static bool is_foothold(const struct attrs *attrs, struct span bytes)
{
    struct record record, next;
    struct perf_sample sample;
    return record_read_header(bytes.at, attrs->big_endian, &record) && record.type == PERF_SAMPLE &&
           record.size <= bytes.size &&
           sample_read(attrs, span_between(bytes.at + RECORD_HEADER_SIZE, bytes.at + record.size), &sample) &&
           (bytes.size - record.size < RECORD_HEADER_SIZE ||
            record_read_header(bytes.at + record.size, attrs->big_endian, &next));
}

static bool go_astray(struct scan *scan, struct run *run, struct span bytes)
{
    run->is_astray = true;
    run->met_text = scan->file->is_pipe;
    for (size_t i = 0; i < RECORD_HEADER_SIZE; i++)
        run->met_text &= bytes.at[i] == '\n' || (bytes.at[i] >= ' ' && bytes.at[i] <= '~');
    run->block.precedes_damage = !run->met_text;
    return close_block(scan, run);
}

static void note_damage(struct scan *scan)
{
    perf_note_flaw(scan->file, PROBLEM_CORRUPT_DATA, "some bytes were skipped: they are not perf's records");
}

/* Moves to the next whole record of the window, which starts at offset `start`. `*found` is false if more of
 * the run is needed for that. */
static inline bool find_record(struct scan *scan, struct run *run, uint64_t start, bool ended,
                               struct record *record, bool *found)
{
    const struct attrs *attrs = &scan->file->attrs;
    for (*found = false; run->offset - start + RECORD_HEADER_SIZE <= run->window.size; run->offset++) {
        struct span bytes = span_skip(buffer_span(&run->window), (size_t)(run->offset - start));
        if (run->is_astray) {
            if (!ended && bytes.size < LARGEST_RECORD + RECORD_HEADER_SIZE)
                return true;
            if (!is_foothold(attrs, bytes))
                continue;
            note_damage(scan);
            run->is_astray = false;
        }
        if (record_read_header(bytes.at, attrs->big_endian, record) && record->size <= FEATURE_LIMIT) {
            *found = record->size <= bytes.size;
            record->body = span_skip(span_front(bytes, record->size), RECORD_HEADER_SIZE);
            return true;
        }
        if (!go_astray(scan, run, bytes))
            return false;
    }
    return true;
}

/* Keeps only what lies after the run's offset. */
static void slide_window(struct run *run, uint64_t start)
{
    size_t used = run->offset - start < run->window.size ? (size_t)(run->offset - start) : run->window.size;
    if (used)
        memmove(run->window.bytes, run->window.bytes + used, run->window.size -= used);
}

static inline bool take_record(struct scan *scan, struct run *run, const struct record *record)
{
    return record->type == PERF_SAMPLE ? take_sample(scan, run, record) : take_other(scan, run, record);
}

static bool take_expanded(struct scan *scan, bool ended)
{
    struct run *run = &scan->expanded;
    uint64_t start = run->offset;
    struct record record;
    bool found;
    for (size_t step = 0; find_record(scan, run, start, ended, &record, &found) && found; step++) {
        if (!job_continues_at(scan->job, step) || !take_record(scan, run, &record))
            return false;
        run->offset += record.size;
    }
    slide_window(run, start);
    return job_continues(scan->job);
}

/* All compressed records are pieces of one stream, and a record may straddle two of them. */
static bool expand(struct scan *scan, const struct record *record)
{
    struct perf_file *file = scan->file;
    struct job *job = scan->job;
    struct buffer *window = &scan->expanded.window;
    struct binary body = {record->body, file->attrs.big_endian};
    struct span packed = record->type == PERF_COMPRESSED2 ? binary_sized(&body, 8) : body.rest;
    if (scan->cannot_expand)
        return true;
    size_t kept = window->size;
    enum decompressed result =
        file->has_spool ? decompress_more(&scan->decompressor, packed, LARGEST_PIECE, window, job)
                        : decompress(&scan->decompressor, CODEC_ZSTD, packed, LARGEST_PIECE, window, job);
    if (result == DECOMPRESSED_FAILED || (!file->has_spool && (file->spool = spool_create(job)) < 0))
        return false;
    file->has_spool = true;
    if (result == DECOMPRESSED_CORRUPT || body.overrun) {
        perf_note_flaw(file, PROBLEM_CORRUPT_DATA,
                       "the compressed records are corrupt, and the rest of them is lost");
        scan->cannot_expand = true;
        window->size = kept;
        return true;
    }
    struct span fresh = span_skip(buffer_span(window), kept);
    uint64_t offset = scan->expanded_size, size = scan->expanded_size += fresh.size;
    scan->packed_size += record->size;
    if (result == DECOMPRESSED_TOO_LARGE || size > SOURCE_LIMITS.size ||
        (size > SOURCE_LIMITS.any_ratio_size && size / SOURCE_LIMITS.ratio > scan->packed_size))
        return job_fail(
            job, "its compressed records expand too far: over %d MiB from one, or %" PRIu64 " times in all",
            LARGEST_PIECE >> 20, SOURCE_LIMITS.ratio);
    return spool_write(file->spool, offset, fresh, job) && take_expanded(scan, false);
}

static bool take_plain(struct scan *scan, bool ended)
{
    struct run *run = &scan->plain;
    uint64_t start = run->offset;
    struct record record;
    bool found;
    while (find_record(scan, run, start, ended, &record, &found) && found) {
        bool is_packed = record.type == PERF_COMPRESSED || record.type == PERF_COMPRESSED2;
        if (is_packed ? !close_block(scan, run) || !expand(scan, &record) : !take_record(scan, run, &record))
            return false;
        run->offset += record.size;
    }
    slide_window(run, start);
    return job_continues(scan->job);
}

static bool scan_file(struct scan *scan)
{
    struct perf_file *file = scan->file;
    struct run *run = &scan->plain;
    uint64_t size;
    if (!source_size(file->base.source, &size, scan->job))
        return false;
    uint64_t end = file->data_end < size ? file->data_end : size;
    for (bool ended = false; !ended;) {
        uint64_t from = run->offset + run->window.size, left = from < end ? end - from : 0;
        size_t wanted = left < WINDOW_SIZE ? (size_t)left : WINDOW_SIZE, got = 0;
        char *into = buffer_reserve(&run->window, WINDOW_SIZE);
        if (!into)
            return job_no_memory(scan->job);
        if (wanted && !source_read(file->base.source, from, into, wanted, &got, scan->job))
            return false;
        run->window.size += got;
        ended = got < WINDOW_SIZE;
        if (!take_plain(scan, ended))
            return false;
    }
    if (run->offset > end || (!file->is_pipe && end < file->data_end))
        perf_note_flaw(file, PROBLEM_TRUNCATED_INPUT, "the file ends within its records");
    return true;
}

static bool end_run(struct scan *scan, struct run *run)
{
    if (run->is_astray && run->met_text)
        perf_note_flaw(scan->file, PROBLEM_TRAILING_DATA, "text after the last record was ignored");
    else if (run->is_astray)
        note_damage(scan);
    else if (run->window.size)
        perf_note_flaw(scan->file, PROBLEM_TRUNCATED_INPUT, "the file ends within a record");
    return close_block(scan, run);
}

bool perf_scan(struct perf_file *file, struct job *job)
{
    struct scan scan = {file, job, {.offset = file->data_start, .stream = IN_FILE}, {.stream = IN_SPOOL}};
    bool ok = scan_file(&scan) && take_expanded(&scan, true) && end_run(&scan, &scan.plain) &&
              end_run(&scan, &scan.expanded);
    file->tasks.in_namespace = scan.namespace_votes > 0;
    map_free(&scan.kernel_tids);
    buffer_free(&scan.plain.window);
    buffer_free(&scan.expanded.window);
    buffer_free(&scan.joined);
    decompressor_free(&scan.decompressor);
    return ok;
}
