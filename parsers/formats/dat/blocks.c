/* Groups each CPU's chunks into blocks, and finds the time at which each starts. */
#include "parsers/base/number.h"
#include "parsers/base/pipeline.h"
#include "parsers/formats/dat/file.h"
#include "parsers/formats/dat/page.h"

/* A block of every stream is in memory at once, so blocks are smaller where there are many streams. To learn
 * a block's time, its first chunk is decompressed once more, so they are no smaller than that requires. */
enum { BLOCK_SIZE = 128 << 10, BLOCKS_AT_ONCE_SIZE = 2 << 20, LEAST_CHUNK_WEIGHT = 1 << 10 };
enum { BLOCKS_PER_TASK = 8, MOST_JOINED = 4 };
enum { SIDE_BY_SIDE_MIB = 512 };

#define TIME_UNKNOWN (-1)

static bool add_blocks(struct dat_file *file, uint32_t stream, size_t block_size, struct job *job)
{
    size_t first = file->chunks.all.count, weight = 0;
    if (!chunks_list(&file->chunks, &file->container, &file->container.streams.items[stream], block_size,
                     job))
        return false;
    for (size_t end = first + 1; end <= file->chunks.all.count; end++) {
        const struct chunk *chunk = &file->chunks.all.items[end - 1];
        weight += chunk->size > LEAST_CHUNK_WEIGHT ? chunk->size : LEAST_CHUNK_WEIGHT;
        if (chunk->packed_size && weight < block_size && end < file->chunks.all.count)
            continue;
        if (!VEC_PUSH(&file->base.blocks, (struct block){TIME_UNKNOWN, first, end - first, .stream = stream}))
            return job_no_memory(job);
        first = end;
        weight = 0;
    }
    return true;
}

struct dating {
    struct dat_file *file;
    size_t next;
    struct dating_slot {
        size_t first;
        struct expander expander;
        struct buffer bytes;
    } slots[PIPELINE_SLOTS];
};

static bool claim_blocks(void *context, unsigned slot, struct job *job)
{
    (void)job;
    struct dating *dating = context;
    dating->slots[slot].first = dating->next;
    dating->next += BLOCKS_PER_TASK;
    return true;
}

static int64_t time_of(const struct dat_file *file, const struct block *block, struct span pages)
{
    struct page page;
    page_open(&page, span_front(pages, LONGEST_PAGE_HEADER + 1), tracepoints_abi(file->tracepoints), true);
    uint64_t time =
        clock_time(&file->container.clock, file->container.streams.items[block->stream].cpu, page.stamp);
    return page.rest.size && time < TIME_LIMIT ? (int64_t)time : TIME_UNKNOWN;
}

static bool date_blocks(void *context, unsigned slot, size_t number, struct job *job)
{
    (void)number;
    struct dating *dating = context;
    struct dat_file *file = dating->file;
    struct dating_slot *own = &dating->slots[slot];
    /* A thread works on one of its slots at a time. */
    struct dating_slot *shared = &dating->slots[slot - slot % PIPELINE_SLOTS_PER_THREAD];
    for (size_t i = own->first; i < own->first + BLOCKS_PER_TASK && i < file->base.blocks.count; i++) {
        struct block *block = &file->base.blocks.items[i];
        buffer_clear(&shared->bytes);
        struct loaded_chunk first =
            chunk_load(&file->chunks.all.items[block->offset], &file->container, &shared->expander,
                       LONGEST_PAGE_HEADER + 1, &shared->bytes, job);
        if (!job_continues(job))
            return false;
        block->earliest = time_of(file, block, span_front(buffer_span(&shared->bytes), first.size));
    }
    return true;
}

static bool finish_blocks(void *context, unsigned slot, bool *last, struct job *job)
{
    (void)job;
    const struct dating *dating = context;
    *last = dating->slots[slot].first + BLOCKS_PER_TASK >= dating->file->base.blocks.count;
    return true;
}

static bool date_all_blocks(struct dat_file *file, struct job *job)
{
    struct dating dating = {file};
    unsigned threads = file->chunks.expanded ? file->base.threads : 1;
    bool dated =
        pipeline_run((struct pipeline){&dating, date_blocks, finish_blocks, claim_blocks}, threads, job);
    for (size_t i = 0; i < PIPELINE_SLOTS; i++) {
        expander_free(&dating.slots[i].expander);
        buffer_free(&dating.slots[i].bytes);
    }
    return dated;
}

/* A block that starts with damage has no time of its own. It joins the one before, so that its gap comes
 * after that one's events. */
static void link_blocks(struct format_file *file)
{
    size_t kept = 0, joined = 0;
    for (size_t i = 0; i < file->blocks.count; i++) {
        struct block block = file->blocks.items[i];
        struct block *before = kept && file->blocks.items[kept - 1].stream == block.stream
                                   ? &file->blocks.items[kept - 1]
                                   : NULL;
        if (before && block.earliest == TIME_UNKNOWN && ++joined < MOST_JOINED) {
            before->size += block.size;
            continue;
        }
        if (block.earliest == TIME_UNKNOWN)
            block.earliest = before ? before->earliest : 0;
        else if (before)
            before->next_ts = block.earliest;
        block.next_ts = AFTER_ALL_EVENTS;
        file->blocks.items[kept++] = block;
        joined = 0;
    }
    file->blocks.count = kept;
}

/* A stream's first block after the window stays, since it tells of a loss before it. */
static void keep_window(struct format_file *file)
{
    size_t kept = 0;
    struct block before = {.stream = UINT32_MAX};
    for (size_t i = 0; i < file->blocks.count; i++) {
        struct block block = file->blocks.items[i];
        if (block.next_ts >= file->window.from &&
            (before.stream != block.stream || before.earliest < file->window.to))
            file->blocks.items[kept++] = block;
        before = block;
    }
    file->blocks.count = kept;
}

static uint32_t largest_chunk_from(const struct chunk_list *chunks, size_t first)
{
    uint32_t largest = 0;
    for (size_t i = first; i < chunks->all.count; i++)
        largest = chunks->all.items[i].size > largest ? chunks->all.items[i].size : largest;
    return largest;
}

bool dat_list_blocks(struct dat_file *file, struct job *job)
{
    size_t streams = file->container.streams.count;
    size_t share = BLOCKS_AT_ONCE_SIZE / (streams + 1), block_size = share < BLOCK_SIZE ? share : BLOCK_SIZE;
    uint64_t side_by_side = 0;
    for (uint32_t stream = 0; stream < streams; stream++) {
        size_t first = file->chunks.all.count;
        if (!add_blocks(file, stream, block_size, job))
            return false;
        side_by_side += largest_chunk_from(&file->chunks, first);
    }
    if (side_by_side > (uint64_t)SIDE_BY_SIDE_MIB << 20)
        return job_fail(job, "reading the trace.dat's CPUs side by side needs more than %d MiB",
                        SIDE_BY_SIDE_MIB);
    if (!date_all_blocks(file, job))
        return false;
    link_blocks(&file->base);
    keep_window(&file->base);
    return true;
}
