#include "parsers/formats/dat/stream.h"

#include <inttypes.h>
#include <stdlib.h>

/* An entry's 5-bit type. From 1 to 28 it is the size of a record, in words. */
enum { TYPE_LONG_RECORD = 0, TYPE_PADDING = 29, TYPE_TIME_EXTEND = 30, TYPE_TIME_STAMP = 31 };
enum { DELTA_BITS = 27, STAMP_BITS = 59 };

/* A page's `commit` is the size of its data, and two flags. */
#define COMMIT_LOST (UINT32_C(1) << 31)
#define COMMIT_LOST_COUNTED (UINT32_C(1) << 30)

enum { PLAIN_CHUNK_SIZE = 64 << 10, PLAIN_CHUNKS_TOTAL = 16 << 20 };

static bool reserve(struct chunk *chunk, size_t size, struct budget *budget, struct job *job)
{
    if (size <= chunk->capacity)
        return true;
    if (size - chunk->capacity > budget->memory)
        return job_fail(job, "reading the trace.dat's CPUs side by side needs more than %d MiB",
                        CHUNK_MEMORY >> 20);
    char *bytes = realloc(chunk->bytes, size);
    if (!bytes)
        return job_no_memory(job);
    budget->memory -= size - chunk->capacity;
    chunk->bytes = bytes;
    chunk->capacity = size;
    return true;
}

static bool load_plain(struct chunk *chunk, struct container *container, const struct stream_place *place,
                       struct budget *budget, struct job *job)
{
    size_t share = PLAIN_CHUNKS_TOTAL / container->streams.count;
    size_t pages = (share < PLAIN_CHUNK_SIZE ? share : PLAIN_CHUNK_SIZE) / place->page_size;
    uint64_t size = (uint64_t)(pages ? pages : 1) * place->page_size;
    uint64_t left = place->data.offset + place->data.size - chunk->offset;
    if (size > left)
        size = left;
    chunk->cut = !container_holds(container, chunk->offset, size);
    if (chunk->cut)
        size = chunk->offset < container->size ? container->size - chunk->offset : 0;
    else
        chunk->next = chunk->offset + size;
    if (!size || !reserve(chunk, size, budget, job))
        return false;
    chunk->size = container_peek(container, chunk->offset, chunk->bytes, size, job).rest.size;
    return chunk->size == size;
}

static bool load_compressed(struct chunk *chunk, struct container *container,
                            const struct stream_place *place, struct budget *budget, struct job *job)
{
    char bytes[PACKED_HEADER_SIZE];
    struct unpacker header = container_peek(container, chunk->offset, bytes, sizeof bytes, job);
    uint64_t packed_size = unpack_number(&header, 4), size = unpack_number(&header, 4);
    uint64_t start = chunk->offset + PACKED_HEADER_SIZE;
    bool fits = packed_size && start + packed_size <= place->data.offset + place->data.size;
    chunk->cut = header.overrun || (fits && !container_holds(container, start, packed_size));
    if (chunk->cut || !fits)
        return false;
    chunk->next = start + packed_size;
    if (!size || size > CHUNK_LIMIT || !container_can_expand(container, packed_size, size))
        return false;
    if (size > budget->expansion)
        return job_fail(job, "the trace.dat expands to more than %" PRIu64 " times its size",
                        SOURCE_LIMITS.ratio);
    budget->expansion -= size;
    if (!reserve(chunk, size, budget, job) ||
        !container_expand(container, start, packed_size, chunk->bytes, size, job))
        return false;
    chunk->size = size;
    return true;
}

bool chunk_load(struct chunk *chunk, struct container *container, const struct stream_place *place,
                uint64_t offset, struct budget *budget, struct job *job)
{
    *chunk = (struct chunk){chunk->bytes, .capacity = chunk->capacity, .offset = offset};
    return (place->data.compressed ? load_compressed : load_plain)(chunk, container, place, budget, job);
}

struct entry {
    unsigned type;
    uint64_t time;
    size_t size;        /* with its header */
    struct span record; /* if its type is below TYPE_PADDING */
};

/* False if the entry does not fit in `room`. */
static inline bool read_entry(const char *at, size_t room, bool big_endian, struct entry *entry)
{
    if (room < 4)
        return false;
    uint32_t word = (uint32_t)load_number(at, 4, big_endian);
    entry->type = big_endian ? word >> DELTA_BITS : word & 31;
    entry->time = big_endian ? word & ((1U << DELTA_BITS) - 1) : word >> 5;
    if (entry->type != TYPE_LONG_RECORD && entry->type < TYPE_PADDING) {
        entry->record = (struct span){at + 4, (size_t)entry->type * 4};
        entry->size = 4 + entry->record.size;
        return entry->size <= room;
    }
    if (room < 8) { /* padding at the very end of a page has no room for its size */
        entry->size = room;
        return entry->type == TYPE_PADDING;
    }
    uint64_t second = load_number(at + 4, 4, big_endian);
    if (entry->type >= TYPE_TIME_EXTEND) {
        entry->time |= second << DELTA_BITS;
        entry->size = 8;
        return true;
    }
    /* A long record or a discarded one: its size includes the word that holds it. */
    second = (second + 3) / 4 * 4;
    entry->record = (struct span){at + 8, (size_t)second - 4};
    entry->size = 4 + (size_t)second;
    return second >= 4 && second <= room - 4;
}

bool chunk_record(const struct chunk *chunk, size_t position, bool big_endian, struct span *record)
{
    struct entry entry;
    if (position >= chunk->size ||
        !read_entry(chunk->bytes + position, chunk->size - position, big_endian, &entry) ||
        entry.type >= TYPE_PADDING)
        return false;
    *record = entry.record;
    return true;
}

static enum stream_state damaged(struct stream *stream, enum problem_kind kind, const char *message)
{
    stream->damage = (struct flaw){kind, message};
    return STREAM_DAMAGED;
}

/* False if its header is impossible. */
static bool open_page(struct stream *stream)
{
    size_t start = stream->next_page, left = stream->chunk.size - start;
    size_t size = left < stream->place->page_size ? left : stream->place->page_size;
    bool cut = stream->chunk.cut && size < stream->place->page_size;
    stream->next_page += size;
    stream->position = stream->data_end = stream->next_page;

    struct unpacker page = {{stream->chunk.bytes + start, size}, stream->big_endian};
    stream->stamp = unpack_number(&page, 8);
    uint32_t commit = (uint32_t)unpack_number(&page, stream->long_size);
    size_t used = commit & (COMMIT_LOST_COUNTED - 1);
    struct span data = unpack_bytes(&page, cut && used > page.rest.size ? page.rest.size : used);
    if (page.overrun)
        return cut;
    stream->position = (size_t)(data.at - stream->chunk.bytes);
    stream->data_end = stream->position + data.size;
    if (commit & COMMIT_LOST) {
        stream->follows_loss = true;
        stream->lost += commit & COMMIT_LOST_COUNTED ? unpack_number(&page, stream->long_size) : 0;
    }
    return true;
}

/* An absolute stamp lacks the top bits of the time, which come from the time before it. */
static uint64_t complete_stamp(uint64_t stamp, uint64_t previous)
{
    uint64_t top = previous >> STAMP_BITS << STAMP_BITS;
    stamp |= top;
    return top && stamp < previous ? stamp + (UINT64_C(1) << STAMP_BITS) : stamp;
}

enum stream_state stream_step(struct stream *stream)
{
    for (;;) {
        size_t position = stream->position;
        if (position == stream->data_end) {
            if (stream->next_page == stream->chunk.size)
                return STREAM_DRAINED;
            if (!open_page(stream))
                return damaged(stream, PROBLEM_CORRUPT_DATA,
                               "a page was skipped: it claims more data than it holds");
            continue;
        }
        struct entry entry;
        if (!read_entry(stream->chunk.bytes + position, stream->data_end - position, stream->big_endian,
                        &entry)) {
            stream_skip_page(stream);
            if (stream->chunk.cut && stream->data_end == stream->chunk.size)
                continue;
            return damaged(stream, PROBLEM_CORRUPT_DATA,
                           "the rest of a page was skipped: a record runs past its end");
        }
        stream->position += entry.size;
        stream->stamp = entry.type == TYPE_TIME_STAMP ? complete_stamp(entry.time, stream->stamp)
                                                      : stream->stamp + entry.time;
        if (entry.type < TYPE_PADDING) {
            stream->record = entry.record;
            stream->record_position = position;
            return STREAM_RECORD;
        }
    }
}

static void start(struct stream *stream, struct container *container, struct job *job)
{
    struct extent data = stream->place->data;
    stream->started = true;
    stream->chunk.next = data.size ? data.offset : 0;
    if (!data.size || !data.compressed)
        return;
    char bytes[4];
    struct unpacker count = container_peek(container, data.offset, bytes, sizeof bytes, job);
    stream->chunks_left = (uint32_t)unpack_number(&count, sizeof bytes);
    stream->chunk.next = count.overrun ? 0 : data.offset + sizeof bytes;
    stream->chunk.cut = count.overrun;
}

enum stream_state stream_refill(struct stream *stream, struct container *container, struct budget *budget,
                                struct job *job)
{
    struct chunk *chunk = &stream->chunk;
    struct extent data = stream->place->data;
    if (!stream->started)
        start(stream, container, job);
    stream->next_page = stream->position = stream->data_end = chunk->size = 0;
    if (chunk->cut) {
        chunk->cut = false;
        return damaged(stream, PROBLEM_TRUNCATED_INPUT, "the file ends before the data of a CPU does");
    }
    /* The size decides where the data ends, since a count of chunks that is too low would lose events
     * unnoticed. Writers differ in whether the size includes the count. */
    uint64_t slack = data.compressed && !stream->chunks_left ? 4 : 0;
    if (!chunk->next || chunk->next + slack >= data.offset + data.size)
        return STREAM_ENDED;
    stream->chunks_left -= stream->chunks_left > 0;
    if (chunk_load(chunk, container, stream->place, chunk->next, budget, job))
        return stream_step(stream);
    chunk->size = 0;
    if (chunk->cut)
        return STREAM_DRAINED;
    return damaged(stream, PROBLEM_CORRUPT_DATA,
                   chunk->next
                       ? "a chunk of pages was skipped: it does not decompress, or is larger than 16 MiB"
                       : "the rest of a CPU's data was skipped: the size of a chunk is impossible");
}
