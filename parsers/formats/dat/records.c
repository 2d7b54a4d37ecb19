/* Turns the pages of a block into events, and into notices of what is missing between them. */
#include "parsers/base/number.h"
#include "parsers/formats/dat/file.h"
#include "parsers/formats/dat/page.h"

/* Each function that takes one returns false if the job failed. */
struct reading {
    struct dat_reader *reader;
    const struct dat_file *file;
    const struct stream_place *place;
    bool fields;
    struct batch *batch;
    struct job *job;

    int64_t ts;        /* of the last record */
    bool follows_loss; /* a page has said so, and no record has come since */
    uint64_t lost;
    struct page_losses losses;
};

static bool add_problem(struct batch *batch, int64_t ts, uint16_t cpu, struct flaw flaw, struct job *job)
{
    struct event *problem = batch_add_problem(batch, ts, flaw.kind, flaw.message);
    if (problem)
        problem->cpu = cpu;
    return problem || job_no_memory(job);
}

static bool add_gap(struct reading *reading, struct flaw cause)
{
    uint16_t cpu = reading->place->cpu;
    return add_problem(reading->batch, reading->ts, cpu, cause, reading->job) &&
           (batch_add_loss(reading->batch, reading->ts, cpu, 0) || job_no_memory(reading->job));
}

static bool add_corruption(struct reading *reading, const char *message)
{
    return add_gap(reading, (struct flaw){PROBLEM_CORRUPT_DATA, message});
}

static bool add_page_loss(struct reading *reading)
{
    uint64_t count = reading->lost < TIME_LIMIT ? reading->lost : 0;
    reading->losses.counted += count;
    reading->losses.uncounted |= !count;
    reading->follows_loss = false;
    reading->lost = 0;
    return batch_add_loss(reading->batch, reading->ts, reading->place->cpu, count) ||
           job_no_memory(reading->job);
}

static bool add_disorder(struct reading *reading, int64_t ts)
{
    struct flaw flaw = {PROBLEM_OUT_OF_ORDER,
                        "it is earlier than the event before it, and was sorted into place"};
    return add_problem(reading->batch, ts, reading->place->cpu, flaw, reading->job);
}

static struct span comm_of(struct reading *reading, int32_t tid)
{
    if (tid <= 0)
        return SPAN("");
    struct recent_task *recent = &reading->reader->tasks[(size_t)tid % COUNT_OF(reading->reader->tasks)];
    if (recent->tid != tid) {
        struct span comm = names_find(reading->file->tasks, (uint64_t)tid);
        *recent = (struct recent_task){tid, comm.at ? comm : SPAN("")};
    }
    return recent->comm;
}

static bool add_event(struct reading *reading, struct span record, int64_t ts)
{
    if (ts < reading->ts && !add_disorder(reading, ts))
        return false;
    reading->ts = ts;
    if (reading->follows_loss && !add_page_loss(reading))
        return false;
    struct batch *batch = reading->batch;
    struct event *event = batch_add(batch, RECORD_EVENT, ts, reading->place->cpu);
    if (!event)
        return job_no_memory(reading->job);
    if (tracepoint_read(&reading->reader->records, record, reading->fields, event, batch, reading->job)) {
        event_set_comm(event, comm_of(reading, event->tid));
        event->instance = reading->place->instance ? (reading->place->instance - 1) % MAX_INSTANCE + 1 : 0;
        return true;
    }
    batch->events.count--;
    return reading->job->status == JOB_OK &&
           add_corruption(reading, "a record was skipped: the file has no usable format for it");
}

static bool read_page(struct reading *reading, struct span bytes, bool cut)
{
    struct page page;
    if (!page_open(&page, bytes, tracepoints_abi(reading->file->tracepoints), cut))
        return add_corruption(reading, "a page was skipped: it claims more data than it holds");
    reading->follows_loss |= page.follows_loss;
    reading->lost += page.lost;
    const struct clock *clock = &reading->file->container.clock;
    for (struct span record; page_take_record(&page, &record);) {
        uint64_t time = clock_time(clock, reading->place->cpu, page.stamp);
        if (time >= TIME_LIMIT)
            return add_corruption(reading, "the rest of a page was skipped: its time is out of range");
        if (!add_event(reading, record, (int64_t)time))
            return false;
    }
    return !page.rest.size || page.cut ||
           add_corruption(reading, "the rest of a page was skipped: a record runs past its end");
}

static bool read_chunk(struct reading *reading, const struct loaded_chunk *chunk)
{
    if (chunk->damage)
        return add_gap(reading, chunk_flaw(chunk->damage));
    size_t page_size = reading->place->page_size;
    for (struct span rest = {reading->batch->bytes.bytes + chunk->start, chunk->size}; rest.size;) {
        struct span page = span_front(rest, page_size);
        rest = span_skip(rest, page.size);
        if (!read_page(reading, page, chunk->cut && page.size < page_size) || !job_continues(reading->job))
            return false;
    }
    return true;
}

static bool load_chunks(struct dat_reader *reader, const struct block *block, struct buffer *out,
                        struct job *job)
{
    const struct dat_file *file = dat_file_of(&reader->base);
    reader->chunks.count = 0;
    size_t total = 1;
    for (size_t i = 0; i < block->size; i++)
        total += file->chunks.all.items[block->offset + i].size;
    if (!buffer_reserve(out, total))
        return job_no_memory(job);
    for (size_t i = 0; i < block->size; i++) {
        struct loaded_chunk chunk = chunk_load(&file->chunks.all.items[block->offset + i], &file->container,
                                               &reader->expander, SIZE_MAX, out, job);
        if (job->status != JOB_OK || !VEC_PUSH(&reader->chunks, chunk))
            return job_no_memory(job);
    }
    return true;
}

bool dat_read_block(struct reader *base, const struct block *block, struct wanted wanted, struct batch *batch,
                    struct job *job)
{
    struct dat_reader *reader = (struct dat_reader *)base;
    const struct dat_file *file = dat_file_of(base);
    struct reading reading = {reader,         file,  &file->container.streams.items[block->stream],
                              wanted.fields,  batch, job,
                              block->earliest};
    dat_records_of(base, block->stream);
    if (!load_chunks(reader, block, &batch->bytes, job))
        return false;
    for (size_t i = 0; i < reader->chunks.count; i++)
        if (!read_chunk(&reading, &reader->chunks.items[i]))
            return false;
    if ((reading.follows_loss && !add_page_loss(&reading)) ||
        (reading.ts > block->next_ts && !add_disorder(&reading, reading.ts)))
        return false;
    batch->note = arena_alloc(&batch->scratch, sizeof reading.losses);
    if (batch->note)
        *(struct page_losses *)batch->note = reading.losses;
    return batch->note || job_no_memory(job);
}

bool dat_settle(struct reader *base, struct block *block, struct batch *batch, struct job *job)
{
    (void)block, (void)job;
    struct page_losses *total = &((struct dat_reader *)base)->losses;
    const struct page_losses *losses = batch->note;
    total->counted += losses->counted;
    total->uncounted |= losses->uncounted;
    return true;
}

static bool add_final_problem(struct batch *batch, enum problem_kind kind, const char *message,
                              struct job *job)
{
    return !message || add_problem(batch, AFTER_ALL_EVENTS, NO_CPU, (struct flaw){kind, message}, job);
}

bool dat_ending(struct reader *base, struct batch *batch, struct job *job)
{
    const struct dat_file *file = dat_file_of(base);
    const struct container *container = &file->container;
    for (size_t i = 0; i < container->flaws.count; i++)
        if (!add_problem(batch, AFTER_ALL_EVENTS, NO_CPU, container->flaws.items[i], job))
            return false;
    for (enum name_kind kind = 0; kind < NAME_KINDS; kind++)
        if (!add_final_problem(batch, PROBLEM_CORRUPT_DATA, file->name_damage[kind], job))
            return false;
    /* A full page has no room to say how many events were lost before it, but the statistics count them.
     * They also count the events that were never written, which no page tells of. */
    struct page_losses losses = ((struct dat_reader *)base)->losses;
    uint64_t lost = container->dropped;
    if (losses.uncounted && container->overwritten > losses.counted)
        lost += container->overwritten - losses.counted;
    if (lost && lost < TIME_LIMIT && !batch_add_loss(batch, AFTER_ALL_EVENTS, NO_CPU, lost))
        return job_no_memory(job);
    struct source_ending ending = source_ending(container->source);
    return add_final_problem(batch, PROBLEM_TRUNCATED_INPUT, ending.truncated, job) &&
           add_final_problem(batch, PROBLEM_TRAILING_DATA, ending.trailing_data, job);
}
