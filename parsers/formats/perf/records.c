/* Turns a block's samples into events, and what the kernel says between them into notices and data. */
#include "parsers/events/data_records.h"
#include "parsers/formats/perf/file.h"

#include <errno.h>
#include <unistd.h>

/* Each function that takes one returns false if the job failed. */
struct reading {
    struct perf_reader *reader;
    const struct perf_file *file;
    bool fields;
    struct batch *batch;
    struct job *job;
    int64_t ts;   /* of the last sample */
    uint16_t cpu; /* likewise */
};

struct tracepoint_reader *perf_records_of(struct reader *base)
{
    struct perf_reader *reader = (struct perf_reader *)base;
    if (!reader->records.tracepoints)
        tracepoint_reader_init(&reader->records, ((struct perf_file *)base->file)->tracepoints);
    return &reader->records;
}

static bool add_gap(const struct reading *reading)
{
    return reading->cpu == NO_CPU || batch_add_loss(reading->batch, reading->ts, reading->cpu, 0) ||
           job_no_memory(reading->job);
}

static bool add_corruption(const struct reading *reading, const char *message)
{
    return (batch_add_problem(reading->batch, reading->ts, PROBLEM_CORRUPT_DATA, message) ||
            job_no_memory(reading->job)) &&
           add_gap(reading);
}

/* In a pid namespace, only a task that some tracepoint ran in has a number that we know. */
static int32_t kernel_number(const struct perf_file *file, int32_t number)
{
    if (!file->kernel_tids.count)
        return number < 0 ? NO_TASK : number;
    uint32_t known = number > 0 ? map_get(&file->kernel_tids, (struct map_key){.c = (uint32_t)number}) : 0;
    return known ? (int32_t)known : NO_TASK;
}

static bool set_profile_sample(const struct reading *reading, const struct perf_sample *sample,
                               struct event *event)
{
    event->schema = sample->attr->schema;
    event->payload = SPAN("");
    event->tid = kernel_number(reading->file, sample->origin.tid);
    if (!reading->fields)
        return true;
    if (!batch_set_type(reading->batch, event, reading->file->as_sample->known))
        return job_no_memory(reading->job);
    event->fields[SAMPLE_NAME].text = event->schema->name;
    event->fields[SAMPLE_PERIOD].number = (int64_t)sample->period;
    event->present = 1U << SAMPLE_NAME | (unsigned)(sample->period && sample->period <= INT64_MAX)
                                             << SAMPLE_PERIOD;
    return true;
}

static bool add_sample(struct reading *reading, const struct record *record)
{
    const struct perf_file *file = reading->file;
    struct batch *batch = reading->batch;
    struct perf_sample sample;
    if (!sample_read(&file->attrs, record->body, &sample))
        return add_corruption(reading,
                              "a sample was skipped: it does not fit any event that the file describes");
    const struct origin *origin = &sample.origin;
    struct event *event =
        batch_add(batch, RECORD_EVENT, reading->ts = origin->ts, reading->cpu = origin->cpu);
    if (!event)
        return job_no_memory(reading->job);
    event->untimed = origin->untimed;
    bool is_tracepoint = attr_has_records(sample.attr);
    if (is_tracepoint ? !tracepoint_read(perf_records_of(&reading->reader->base), sample.raw, reading->fields,
                                         event, batch, reading->job)
                      : !set_profile_sample(reading, &sample, event)) {
        batch->events.count--;
        return reading->job->status == JOB_OK &&
               add_corruption(reading, "a record was skipped: the file has no usable format for it");
    }
    bool numbers_agree = origin->tid > 0 && event->tid == origin->tid && origin->pid > 0;
    event->pid = numbers_agree ? origin->pid : kernel_number(file, origin->pid);
    if (origin->tid > 0)
        event_set_comm(event, task_name_at(&file->tasks, origin->tid, origin->ts));
    if (!reading->fields || (is_tracepoint && !sample.chain.size))
        return true;
    return perf_fold_sample(reading->reader, &sample, record->misc & MISC_MODE, batch, &event->stack,
                            reading->job);
}

static bool add_task(const struct reading *reading, const struct record *record, struct binary body,
                     int64_t ts)
{
    const struct perf_file *file = reading->file;
    bool is_birth = record->type == PERF_FORK;
    int32_t pid = (int32_t)binary_number(&body, 4);
    binary_bytes(&body, is_birth ? 4 : 0);
    int32_t tid = kernel_number(file, (int32_t)binary_number(&body, 4));
    if (body.overrun || tid <= 0 || (is_birth && (file->has_fork_events || !ts)))
        return true;
    struct event *task = batch_add(reading->batch, RECORD_DATA, ts, NO_CPU);
    const struct schema *schema = is_birth ? file->as_birth : file->as_task;
    if (!task || !batch_set_type(reading->batch, task, schema->known))
        return job_no_memory(reading->job);
    task->schema = schema;
    task->untimed = true;
    task->tid = tid;
    task->pid = kernel_number(file, pid);
    if (!is_birth) {
        task->fields[TASK_THREAD_NAME].text = until_nul(body.rest);
        task->present = 1U << TASK_THREAD_NAME;
    }
    return true;
}

static bool add_other(const struct reading *reading, const struct record *record)
{
    struct binary body = {record->body, reading->file->attrs.big_endian};
    struct origin origin;
    if ((record->type != PERF_LOST && record->type != PERF_COMM && record->type != PERF_FORK) ||
        !trailer_take(&reading->file->attrs, &body.rest, &origin))
        return true;
    if (record->type != PERF_LOST)
        return add_task(reading, record, body, origin.ts);
    binary_number(&body, 8);
    uint64_t count = binary_number(&body, 8);
    return batch_add_loss(reading->batch, origin.ts, origin.cpu, count < TIME_LIMIT ? count : 0) ||
           job_no_memory(reading->job);
}

static bool load_block(const struct perf_file *file, const struct block *block, struct buffer *out,
                       struct job *job)
{
    size_t size = (size_t)block->size;
    char *into = buffer_reserve(out, size);
    if (!into)
        return job_no_memory(job);
    if (block->stream == IN_FILE)
        return source_read(file->base.source, block->offset, into, size, &out->size, job);
    while (out->size < size) {
        ssize_t got =
            pread(file->spool, into + out->size, size - out->size, (off_t)(block->offset + out->size));
        if (got <= 0 && (!got || errno != EINTR))
            return job_fail_errno(job, "cannot read the temporary file", got ? errno : EIO);
        out->size += got > 0 ? (size_t)got : 0;
    }
    return true;
}

bool perf_read_block(struct reader *base, const struct block *block, struct wanted wanted,
                     struct batch *batch, struct job *job)
{
    const struct perf_file *file = (const struct perf_file *)base->file;
    struct reading reading = {
        (struct perf_reader *)base, file, wanted.fields, batch, job, block->earliest, NO_CPU};
    if (!load_block(file, block, &batch->bytes, job))
        return false;
    struct record record;
    for (struct span rest = buffer_span(&batch->bytes); rest.size; rest = span_skip(rest, record.size)) {
        if (rest.size < RECORD_HEADER_SIZE || !record_read_header(rest.at, file->attrs.big_endian, &record) ||
            record.size > rest.size)
            return job_fail(job, "the file changed while it was being read");
        record.body = span_between(rest.at + RECORD_HEADER_SIZE, rest.at + record.size);
        if (!(record.type == PERF_SAMPLE ? add_sample(&reading, &record) : add_other(&reading, &record)))
            return false;
    }
    return !block->precedes_damage || add_gap(&reading);
}
