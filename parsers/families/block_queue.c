#include "parsers/families/block_queue.h"

#include "parsers/families/block.h"

/* I/O that is never issued, such as a stacked device's, stays in the queue. So searches are bounded. */
enum { MAX_IN_ONE_PLACE = 16, MAX_SEARCHED = 128 };

struct waiting_io {
    struct extent extent;
    struct origin origin;
    row_id older;           /* with the same start */
    enum block_stage stage; /* ISSUED once it has been taken */
};

static struct map_key start_key(struct extent extent)
{
    return (struct map_key){extent.stream, extent.start};
}

static bool any_before(const struct block_queue *queue, enum block_stage stage)
{
    while (stage && !queue->counts[stage - 1])
        stage--;
    return stage;
}

void block_queue_add(struct trace *trace, struct block_queue *queue, struct extent extent,
                     enum block_stage stage, struct origin origin)
{
    if (!any_before(queue, ISSUED))
        queue->all.count = 0;
    struct waiting_io io = {extent, origin, map_get(&queue->newest_by_start, start_key(extent)), stage};
    if (!trace_check(trace, VEC_PUSH(&queue->all, io)))
        return;
    queue->counts[stage]++;
    trace_check(trace, map_put(&queue->newest_by_start, start_key(extent), (row_id)queue->all.count));
}

static struct waiting_io *find_at_start(struct block_queue *queue, struct extent extent,
                                        enum block_stage stage, row_id utid)
{
    struct waiting_io *newest = NULL;
    row_id id = map_get(&queue->newest_by_start, start_key(extent));
    for (int seen = 0; id && seen < MAX_IN_ONE_PLACE; id = ROW(queue->all, id)->older, seen++) {
        struct waiting_io *io = ROW(queue->all, id);
        if (io->stage < stage && io->origin.utid == utid)
            return io;
        if (io->stage < stage && !newest)
            newest = io;
    }
    return newest;
}

/* For the parts of a split that are issued out of order, and for merges with I/O that was not recorded. */
static struct waiting_io *find_overlapping(struct block_queue *queue, struct extent extent,
                                           enum block_stage stage)
{
    struct waiting_io *first = NULL;
    for (size_t id = queue->all.count; id && queue->all.count - id < MAX_SEARCHED; id--) {
        struct waiting_io *io = ROW(queue->all, id);
        if (io->stage < stage && io->extent.stream == extent.stream && io->extent.start < extent.end &&
            io->extent.end > extent.start && (!first || io->extent.start < first->extent.start))
            first = io;
    }
    return first;
}

static void remove_io(struct trace *trace, struct block_queue *queue, struct waiting_io *io)
{
    queue->counts[io->stage]--;
    io->stage = ISSUED;
    row_id newest = map_get(&queue->newest_by_start, start_key(io->extent));
    while (newest && ROW(queue->all, newest)->stage == ISSUED)
        newest = ROW(queue->all, newest)->older;
    if (newest)
        trace_check(trace, map_put(&queue->newest_by_start, start_key(io->extent), newest));
    else
        map_remove(&queue->newest_by_start, start_key(io->extent));
}

/* A requeued request that is merged into another ends there, and that one moves its data. */
static void absorb(struct trace *trace, struct slice *request)
{
    async_close(trace, request, NULL);
    slice_set_number(trace, request, BLOCK_SECTORS, 0);
    slice_set_number(trace, request, BLOCK_BYTES, 0);
}

struct origin block_queue_take(struct trace *trace, struct block_queue *queue, struct extent extent,
                               enum block_stage stage, row_id utid)
{
    struct origin earliest = {NO_TIME};
    while (extent.start < extent.end && any_before(queue, stage) && !trace->out_of_memory) {
        struct waiting_io *found = find_at_start(queue, extent, stage, utid);
        if (!found && !(found = find_overlapping(queue, extent, stage)))
            break;
        struct waiting_io io = *found;
        remove_io(trace, queue, found);
        if (earliest.requeued && io.origin.requeued)
            absorb(trace, ROW(trace->async.rows, io.origin.requeued));
        else if (earliest.ts == NO_TIME || io.origin.ts < earliest.ts)
            earliest = io.origin;
        /* A bio is split into requests, which are not split further. */
        if (io.extent.start < extent.start && !io.origin.requeued)
            block_queue_add(trace, queue, (struct extent){extent.stream, io.extent.start, extent.start},
                            io.stage, io.origin);
        if (io.extent.end > extent.end && !io.origin.requeued)
            block_queue_add(trace, queue, (struct extent){extent.stream, extent.end, io.extent.end}, io.stage,
                            io.origin);
        extent.start = io.extent.end;
    }
    return earliest;
}

void block_queue_clear(struct block_queue *queue)
{
    VEC_FREE(&queue->all);
    map_free(&queue->newest_by_start);
    *queue = (struct block_queue){0};
}
