#include "parsers/base/bisect.h"
#include "parsers/model/trace.h"

static struct map_key queue_key(struct trace *trace, struct async_key key)
{
    return (struct map_key){key.a, key.b, kind_number(trace, key.kind)};
}

static row_id id_of(const struct async *async, const struct slice *slice)
{
    return (row_id)(slice - async->rows.items) + 1;
}

static struct slice *dequeue(struct async *async, struct map_key key)
{
    row_id newest = map_get(&async->queues, key);
    if (!newest)
        return NULL;
    row_id oldest = *ROW(async->links, newest);
    if (oldest == newest)
        map_remove(&async->queues, key);
    else
        *ROW(async->links, newest) = *ROW(async->links, oldest);
    return ROW(async->rows, oldest);
}

void async_put_back(struct trace *trace, struct async_key key, struct slice *slice)
{
    struct async *async = &trace->async;
    struct map_key queue = queue_key(trace, key);
    row_id id = id_of(async, slice), newest = map_get(&async->queues, queue);
    if (!trace_check(trace, (key.nests && newest) || map_put(&async->queues, queue, id)))
        return;
    *ROW(async->links, id) = newest ? *ROW(async->links, newest) : id;
    if (newest)
        *ROW(async->links, newest) = id;
}

static void cut(struct slice *slice, int64_t ts)
{
    slice->time.end = later_of(ts, slice->time.ts);
    slice->unfinished = true;
}

static bool add_row(struct trace *trace, struct slice row)
{
    struct async *async = &trace->async;
    return trace_check(trace, row_order_note(&async->order, async->rows.count, row.time.ts) &&
                                  VEC_PUSH(&async->links, 0) && VEC_PUSH(&async->rows, row));
}

void async_add(struct trace *trace, const struct slice_kind *kind, const struct thread *thread,
               string_id name, struct interval time)
{
    add_row(trace, (struct slice){time, thread->utid, name, .end_utid = thread->utid, .cpu = NO_CPU,
                                  .kind = kind_number(trace, kind)});
}

struct slice *async_begin(struct trace *trace, struct async_key key, const struct thread *thread,
                          const struct cpu *cpu, string_id name, string_id track)
{
    struct async *async = &trace->async;
    struct slice *earlier = key.kind->exclusive ? async_take(trace, key, cpu) : NULL;
    if (earlier)
        cut(earlier, 0);
    struct slice row = {.time = {trace->now, STILL_OPEN},
                        .utid = thread ? thread->utid : 0,
                        .name = name,
                        .track = track,
                        .cpu = cpu ? cpu->number : NO_CPU,
                        .kind = kind_number(trace, key.kind)};
    if (!add_row(trace, row)) {
        trace->slices.stand_in = row;
        return &trace->slices.stand_in;
    }
    struct slice *slice = ROW(async->rows, async->rows.count);
    async_put_back(trace, key, slice);
    return slice;
}

static const struct gap *first_gap_since(const struct trace *trace, const struct gaps *gaps,
                                         const struct slice *slice)
{
    size_t first = BISECT(i, 0, gaps->count, gaps->items[i].async_rows < id_of(&trace->async, slice));
    return first < gaps->count ? &gaps->items[first] : NULL;
}

/* An end is believed unless the CPU that began or ended the slice lost events in between: there the key may
 * have been used again. */
static const struct gap *gap_that_cuts(const struct trace *trace, const struct slice *slice, bool ambiguous,
                                       const struct cpu *cpu)
{
    if (slice->cpu == NO_CPU)
        return NULL;
    if (ambiguous)
        return first_gap_since(trace, &trace->gaps, slice);
    const struct gap *gap = first_gap_since(trace, &trace->cpus.items[slice->cpu]->gaps, slice);
    return gap ? gap : first_gap_since(trace, &cpu->gaps, slice);
}

struct slice *async_take(struct trace *trace, struct async_key key, const struct cpu *cpu)
{
    struct slice *slice;
    while (!trace->out_of_memory && (slice = dequeue(&trace->async, queue_key(trace, key)))) {
        const struct gap *gap = gap_that_cuts(trace, slice, key.ambiguous, cpu);
        if (!gap)
            return slice;
        cut(slice, gap->ts);
    }
    return NULL;
}

struct slice *async_peek(struct trace *trace, struct async_key key, const struct cpu *cpu)
{
    struct async *async = &trace->async;
    struct map_key queue = queue_key(trace, key);
    for (row_id newest; !trace->out_of_memory && (newest = map_get(&async->queues, queue));) {
        struct slice *slice = ROW(async->rows, *ROW(async->links, newest));
        const struct gap *gap = gap_that_cuts(trace, slice, key.ambiguous, cpu);
        if (!gap)
            return slice;
        cut(dequeue(async, queue), gap->ts);
    }
    return NULL;
}

void async_close(struct trace *trace, struct slice *slice, const struct thread *thread)
{
    slice->time.end = trace->now;
    slice->end_utid = thread ? thread->utid : 0;
}

struct slice *async_end(struct trace *trace, struct async_key key, const struct thread *thread,
                        const struct cpu *cpu)
{
    struct slice *slice = async_take(trace, key, cpu);
    if (slice)
        async_close(trace, slice, thread);
    return slice;
}

void async_finish(struct trace *trace)
{
    struct async *async = &trace->async;
    for (size_t i = 0; i < async->rows.count; i++) {
        struct slice *slice = &async->rows.items[i];
        if (slice->time.end == STILL_OPEN) {
            const struct gap *gap = slice->cpu == NO_CPU ? NULL : first_gap_since(trace, &trace->gaps, slice);
            cut(slice, gap ? gap->ts : trace->now);
        }
    }
    trace_check(trace, sort_with_stacks(&async->order, async->rows.items, async->rows.count,
                                        sizeof(struct slice), &trace->stacks.of_async));
    map_free(&async->queues);
    VEC_FREE(&async->links);
}

void async_free(struct async *async)
{
    VEC_FREE(&async->rows);
    VEC_FREE(&async->order.late);
    map_free(&async->queues);
    VEC_FREE(&async->links);
}
