#include "parsers/formats/dat/chunks.h"

#include <inttypes.h>

static bool add(struct chunk_list *list, struct chunk chunk, struct job *job)
{
    return (VEC_PUSH(&list->all, chunk) || job_no_memory(job)) && job_continues(job);
}

static bool list_plain(struct chunk_list *list, const struct container *container,
                       const struct stream_place *place, size_t plain_size, struct job *job)
{
    size_t pages = plain_size / place->page_size;
    uint64_t step = (uint64_t)(pages ? pages : 1) * place->page_size;
    uint64_t end = place->data.offset + place->data.size,
             held = end < container->size ? end : container->size;
    for (uint64_t offset = place->data.offset; offset < held; offset += step) {
        uint64_t size = step < held - offset ? step : held - offset;
        if (!add(list, (struct chunk){offset, 0, (uint32_t)size, .cut = held < end && offset + size == held},
                 job))
            return false;
    }
    return held == end || add(list, (struct chunk){.damage = CHUNK_MISSING}, job);
}

/* Check the job afterwards. */
static struct chunk compressed_chunk_at(const struct container *container, uint64_t offset, uint64_t end,
                                        struct job *job)
{
    char bytes[PACKED_HEADER_SIZE];
    struct binary header = container_peek(container, offset, bytes, sizeof bytes, job);
    struct chunk chunk = {offset + PACKED_HEADER_SIZE, (uint32_t)binary_number(&header, 4)};
    uint64_t size = binary_number(&header, 4);
    bool fits = chunk.packed_size && chunk.offset + chunk.packed_size <= end;
    if (header.overrun || (fits && !container_holds(container, chunk.offset, chunk.packed_size)))
        chunk.damage = CHUNK_MISSING;
    else if (!fits)
        chunk.damage = CHUNK_IMPOSSIBLE;
    else if (!size || size > CHUNK_LIMIT || !container_can_expand(container, chunk.packed_size, size))
        chunk.damage = CHUNK_UNREADABLE;
    else
        chunk.size = (uint32_t)size;
    return chunk;
}

static bool list_compressed(struct chunk_list *list, const struct container *container,
                            const struct stream_place *place, struct job *job)
{
    char bytes[4];
    struct binary word = container_peek(container, place->data.offset, bytes, sizeof bytes, job);
    uint64_t count = binary_number(&word, sizeof bytes), end = place->data.offset + place->data.size;
    if (word.overrun)
        return add(list, (struct chunk){.damage = CHUNK_MISSING}, job);
    /* The size decides where the data ends, since a count of chunks that is too low would lose events
     * unnoticed. Writers differ in whether the size includes the count. */
    for (uint64_t offset = place->data.offset + sizeof bytes; offset + (count ? 0 : sizeof bytes) < end;) {
        struct chunk chunk = compressed_chunk_at(container, offset, end, job);
        list->expanded += chunk.size;
        if (list->expanded > SOURCE_LIMITS.any_ratio_size + SOURCE_LIMITS.ratio * container->size)
            return job_fail(job, "the trace.dat expands to more than %" PRIu64 " times its size",
                            SOURCE_LIMITS.ratio);
        if (!add(list, chunk, job))
            return false;
        if (chunk.damage > CHUNK_UNREADABLE)
            break;
        offset = chunk.offset + chunk.packed_size;
        count -= count > 0;
    }
    return true;
}

bool chunks_list(struct chunk_list *list, const struct container *container, const struct stream_place *place,
                 size_t plain_size, struct job *job)
{
    if (!place->data.size)
        return true;
    return place->data.compressed ? list_compressed(list, container, place, job)
                                  : list_plain(list, container, place, plain_size, job);
}

struct loaded_chunk chunk_load(const struct chunk *chunk, const struct container *container,
                               struct expander *expander, size_t wanted, struct buffer *out, struct job *job)
{
    struct loaded_chunk loaded = {out->size, 0, chunk->damage, chunk->cut};
    if (chunk->damage)
        return loaded;
    if (chunk->packed_size
            ? container_expand(container, expander, chunk->offset, chunk->packed_size, chunk->size, out, job)
            : container_append(container, chunk->offset, wanted < chunk->size ? wanted : chunk->size, out,
                               job))
        loaded.size = out->size - loaded.start;
    else
        loaded.damage = CHUNK_UNREADABLE;
    return loaded;
}

struct flaw chunk_flaw(enum chunk_damage damage)
{
    if (damage == CHUNK_MISSING)
        return (struct flaw){PROBLEM_TRUNCATED_INPUT, "the file ends before the data of a CPU does"};
    return (struct flaw){
        PROBLEM_CORRUPT_DATA,
        damage == CHUNK_UNREADABLE
            ? "a chunk of pages was skipped: it does not decompress, or is larger than 16 MiB"
            : "the rest of a CPU's data was skipped: the size of a chunk is impossible"};
}
