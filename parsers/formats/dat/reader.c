/* Merges the streams of all CPUs and instances by time. */
#include "parsers/base/number.h"
#include "parsers/formats/dat/file.h"
#include "parsers/formats/dat/stream.h"

#include <stdlib.h>

enum { BATCH_RECORDS = 1024, BATCH_SCRATCH = 4 << 20 };

struct lane {
    struct stream stream;
    int32_t tid; /* of its last event, with that task's name */
    struct span comm;
};

/* A lane whose stream is at a record. Equal times go by instance, then by CPU, as in trace-cmd. */
struct waiting {
    int64_t ts;
    uint64_t rank; /* the instance, the CPU, and in the low 16 bits the lane */
};

struct dat_reader {
    struct reader base;
    struct dat_file *file;
    struct tracepoint_reader records;
    struct batch batch;
    struct lane *lanes; /* one for each of the container's streams */
    size_t lane_count, lanes_started;
    struct waiting *heap;
    size_t waiting_count;
    struct lane *stalled; /* out of the heap, until it finds its next record */
    bool ended;
    struct budget budget;
    uint64_t lost_counted;
    bool lost_uncounted;

    struct chunk *fetched; /* the last chunk that `fetch` read of each stream */
    struct budget fetch_budget;
};

static bool add_notice(struct dat_reader *reader, struct event notice, struct job *job)
{
    notice.tid = notice.pid = NO_TASK;
    return VEC_PUSH(&reader->batch.events, notice) || job_no_memory(job);
}

static bool add_loss(struct dat_reader *reader, uint16_t cpu, uint64_t count, struct job *job)
{
    return add_notice(reader, (struct event){RECORD_LOST, .cpu = cpu, .notice = {count}}, job);
}

static bool add_problem(struct dat_reader *reader, uint16_t cpu, struct flaw flaw, struct job *job)
{
    return add_notice(
        reader, (struct event){RECORD_PROBLEM, .cpu = cpu, .notice = {0, flaw.kind, span_of(flaw.message)}},
        job);
}

static bool add_gap(struct dat_reader *reader, const struct lane *lane, struct flaw cause, struct job *job)
{
    uint16_t cpu = lane->stream.place->cpu;
    return add_problem(reader, cpu, cause, job) && add_loss(reader, cpu, 0, job);
}

static bool add_page_loss(struct dat_reader *reader, struct stream *stream, struct job *job)
{
    uint64_t count = stream->lost < TIME_LIMIT ? stream->lost : 0;
    reader->lost_counted += count;
    reader->lost_uncounted |= !count;
    stream->follows_loss = false;
    stream->lost = 0;
    return add_loss(reader, stream->place->cpu, count, job);
}

static bool add_ending(struct dat_reader *reader, struct job *job)
{
    struct container *container = &reader->file->container;
    for (size_t i = 0; i < container->flaws.count; i++)
        if (!add_problem(reader, NO_CPU, container->flaws.items[i], job))
            return false;
    /* A full page has no room to say how many events were lost before it, but the statistics count them.
     * They also count the events that were never written, which no page tells of. */
    uint64_t lost = container->dropped;
    if (reader->lost_uncounted && container->overwritten > reader->lost_counted)
        lost += container->overwritten - reader->lost_counted;
    struct source_ending ending = source_ending(container->source);
    return (!lost || lost >= TIME_LIMIT || add_loss(reader, NO_CPU, lost, job)) &&
           (!ending.truncated ||
            add_problem(reader, NO_CPU, (struct flaw){PROBLEM_TRUNCATED_INPUT, ending.truncated}, job)) &&
           (!ending.trailing_data ||
            add_problem(reader, NO_CPU, (struct flaw){PROBLEM_TRAILING_DATA, ending.trailing_data}, job));
}

static bool comes_before(const struct waiting *a, const struct waiting *b)
{
    return a->ts < b->ts || (a->ts == b->ts && a->rank < b->rank);
}

static void heap_replace_first(struct dat_reader *reader, struct waiting entry)
{
    struct waiting *heap = reader->heap;
    size_t at = 0;
    for (size_t child = 1; child < reader->waiting_count; at = child, child = 2 * child + 1) {
        child += child + 1 < reader->waiting_count && comes_before(&heap[child + 1], &heap[child]);
        if (!comes_before(&heap[child], &entry))
            break;
        heap[at] = heap[child];
    }
    heap[at] = entry;
}

static void heap_add(struct dat_reader *reader, struct waiting entry)
{
    size_t at = reader->waiting_count++;
    for (; at && comes_before(&entry, &reader->heap[(at - 1) / 2]); at = (at - 1) / 2)
        reader->heap[at] = reader->heap[(at - 1) / 2];
    reader->heap[at] = entry;
}

/* Fills in all but the time. False, without failing the job, if the record has no format. */
static inline bool describe(struct dat_reader *reader, struct lane *lane, struct span record,
                            struct event *event, struct arena *scratch, struct job *job)
{
    event->kind = RECORD_EVENT;
    event->cpu = lane->stream.place->cpu;
    event->present = 0;
    event->malformed = event->untimed = false;
    event->pid = NO_TASK;
    event->line = 0;
    event->type = NULL;
    event->text = SPAN("");
    if (!tracepoint_read(&reader->records, record, reader->base.decode, event, scratch, job))
        return false;
    if (event->tid != lane->tid) {
        struct span comm = event->tid > 0 ? names_find(reader->file->tasks, (uint64_t)event->tid) : SPAN("");
        lane->tid = event->tid;
        lane->comm = comm.at ? comm : SPAN("");
    }
    event->comm = lane->comm;
    return true;
}

static bool add_event(struct dat_reader *reader, struct lane *lane, int64_t ts, struct job *job)
{
    struct stream *stream = &lane->stream;
    if (stream->follows_loss && !add_page_loss(reader, stream, job))
        return false;
    struct event *event = VEC_ADD(&reader->batch.events);
    if (!event)
        return job_no_memory(job);
    event->ts = ts;
    event->locator = stream->chunk.offset << CHUNK_BITS | stream->record_position;
    if (describe(reader, lane, stream->record, event, &reader->batch.scratch, job))
        return true;
    reader->batch.events.count--;
    struct flaw flaw = {PROBLEM_CORRUPT_DATA, "a record was skipped: the file has no usable format for it"};
    return job->status == JOB_OK && add_gap(reader, lane, flaw, job);
}

/* Gives the time of the record that a stream has just found, or turns an impossible one into damage. */
static inline enum stream_state find_time(struct dat_reader *reader, struct stream *stream,
                                          enum stream_state state, int64_t *ts)
{
    if (state != STREAM_RECORD)
        return state;
    uint64_t time = clock_time(&reader->file->container.clock, stream->place->cpu, stream->stamp);
    *ts = (int64_t)time;
    if (time < TIME_LIMIT)
        return STREAM_RECORD;
    stream_skip_page(stream);
    stream->damage =
        (struct flaw){PROBLEM_CORRUPT_DATA, "the rest of a page was skipped: its time is out of range"};
    return STREAM_DAMAGED;
}

/* Passes on the earliest record, and moves its stream along. */
static bool take_first(struct dat_reader *reader, struct job *job)
{
    struct waiting first = reader->heap[0];
    struct lane *lane = &reader->lanes[first.rank % STREAM_LIMIT];
    struct stream *stream = &lane->stream;
    if (!add_event(reader, lane, first.ts, job))
        return false;
    enum stream_state state = find_time(reader, stream, stream_step(stream), &first.ts);
    if (state == STREAM_RECORD) {
        heap_replace_first(reader, first);
        return true;
    }
    reader->stalled = lane;
    heap_replace_first(reader, reader->heap[--reader->waiting_count]);
    return state != STREAM_DAMAGED || add_gap(reader, lane, stream->damage, job);
}

/* Takes one step towards the next record of the stalled lane. The batch must hold no event. */
static bool resume_stalled(struct dat_reader *reader, struct job *job)
{
    struct lane *lane = reader->stalled;
    struct stream *stream = &lane->stream;
    enum stream_state state = stream_step(stream);
    if (state == STREAM_DRAINED)
        state = stream_refill(stream, &reader->file->container, &reader->budget, job);
    if (!job_continues(job))
        return false;
    uint64_t rank = (uint64_t)stream->place->instance * CPU_LIMIT + stream->place->cpu;
    struct waiting entry = {0, rank * STREAM_LIMIT + (uint64_t)(lane - reader->lanes)};
    switch (find_time(reader, stream, state, &entry.ts)) {
    case STREAM_RECORD:
        heap_add(reader, entry);
        reader->stalled = NULL;
        return true;
    case STREAM_DAMAGED:
        return add_gap(reader, lane, stream->damage, job);
    case STREAM_ENDED:
        reader->stalled = NULL;
        return !stream->follows_loss || add_page_loss(reader, stream, job);
    default:
        return true;
    }
}

/* Events point into their streams' chunks, so a batch ends when one of those must be replaced. */
static bool next(struct reader *base, const struct batch **result, struct job *job)
{
    struct dat_reader *reader = (struct dat_reader *)base;
    struct batch *batch = &reader->batch;
    batch_clear(batch);
    *result = reader->ended ? NULL : batch;
    if (reader->ended || !job_continues(job))
        return job->status == JOB_OK;

    while (reader->stalled || reader->lanes_started < reader->lane_count) {
        if (batch->events.count >= BATCH_RECORDS)
            return true;
        if (!reader->stalled)
            reader->stalled = &reader->lanes[reader->lanes_started++];
        if (!resume_stalled(reader, job))
            return false;
    }
    if (!reader->waiting_count) {
        reader->ended = true;
        return add_ending(reader, job);
    }
    size_t scratch_limit = batch->scratch.bytes + BATCH_SCRATCH;
    while (!reader->stalled && batch->events.count < BATCH_RECORDS && batch->scratch.bytes < scratch_limit)
        if (!take_first(reader, job))
            return false;
    return true;
}

static void forget_fetched(struct dat_reader *reader)
{
    for (size_t i = 0; reader->fetched && i < reader->lane_count; i++) {
        free(reader->fetched[i].bytes);
        reader->fetched[i] = (struct chunk){0};
    }
    reader->fetch_budget = (struct budget){CHUNK_MEMORY, UINT64_MAX};
}

static bool changed(struct job *job)
{
    return job_fail(job, "the trace.dat changed after it was read");
}

static bool fetch(struct reader *base, uint64_t locator, struct batch *batch, struct job *job)
{
    struct dat_reader *reader = (struct dat_reader *)base;
    struct container *container = &reader->file->container;
    const struct stream_place *places = container->streams.items;
    uint64_t offset = locator >> CHUNK_BITS;
    size_t index = 0;
    for (size_t count = reader->lane_count; count > 1; count -= count / 2)
        index += places[index + count / 2].data.offset <= offset ? count / 2 : 0;
    if (!reader->lane_count || offset - places[index].data.offset >= places[index].data.size)
        return changed(job);

    struct chunk *chunk = &reader->fetched[index];
    if (!chunk->size || chunk->offset != offset) {
        if (reader->fetch_budget.memory < CHUNK_LIMIT)
            forget_fetched(reader);
        if (!chunk_load(chunk, container, &places[index], offset, &reader->fetch_budget, job))
            return changed(job);
    }
    struct span record;
    if (!chunk_record(chunk, locator % CHUNK_LIMIT, container->big_endian, &record))
        return changed(job);
    record = arena_copy(&batch->scratch, record);
    struct event event = {.locator = locator};
    if (!record.at)
        return job_no_memory(job);
    return (describe(reader, &reader->lanes[index], record, &event, &batch->scratch, job) || changed(job)) &&
           (VEC_PUSH(&batch->events, event) || job_no_memory(job));
}

static bool payload(struct reader *base, const struct event *event, struct buffer *out, struct job *job)
{
    return tracepoint_payload(&((struct dat_reader *)base)->records, event->payload, out, job);
}

static bool args(struct reader *base, const struct event *event, struct buffer *out, struct job *job)
{
    return tracepoint_raw_fields(&((struct dat_reader *)base)->records, event->payload, out, job);
}

static void close_reader(struct reader *base)
{
    struct dat_reader *reader = (struct dat_reader *)base;
    for (size_t i = 0; reader->lanes && i < reader->lane_count; i++)
        free(reader->lanes[i].stream.chunk.bytes);
    forget_fetched(reader);
    tracepoint_reader_free(&reader->records);
    batch_free(&reader->batch);
    free(reader->lanes);
    free(reader->heap);
    free(reader->fetched);
    free(reader);
}

struct reader *dat_reader_open(struct dat_file *file, struct job *job)
{
    static const struct reader_ops ops = {
        .next = next, .fetch = fetch, .payload = payload, .args = args, .close = close_reader};
    const struct container *container = &file->container;
    size_t count = container->streams.count;
    struct dat_reader *reader = calloc(1, sizeof *reader);
    if (!reader) {
        job_no_memory(job);
        return NULL;
    }
    reader->base = (struct reader){&ops, .format = container->version == 6 ? "trace.dat v6" : "trace.dat v7",
                                   .cpus = container->cpus, .ticks = container->clock.ticks};
    reader->file = file;
    tracepoint_reader_init(&reader->records, file->tracepoints);
    reader->budget =
        (struct budget){CHUNK_MEMORY, SOURCE_LIMITS.any_ratio_size + SOURCE_LIMITS.ratio * container->size};
    reader->lanes = calloc(count + 1, sizeof *reader->lanes);
    reader->heap = calloc(count + 1, sizeof *reader->heap);
    reader->fetched = calloc(count + 1, sizeof *reader->fetched);
    if (!reader->lanes || !reader->heap || !reader->fetched) {
        close_reader(&reader->base);
        job_no_memory(job);
        return NULL;
    }
    reader->lane_count = count;
    forget_fetched(reader);
    for (size_t i = 0; i < count; i++)
        reader->lanes[i] = (struct lane){
            {&container->streams.items[i], container->big_endian, tracepoints_long_size(file->tracepoints)},
            NO_TASK,
            SPAN("")};
    return &reader->base;
}
