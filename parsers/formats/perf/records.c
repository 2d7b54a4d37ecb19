/* Turns a block's samples into events, and what the kernel says between them into notices and data. */
#include "parsers/events/data_records.h"
#include "parsers/formats/perf/file.h"

#include <errno.h>
#include <unistd.h>

/* Each function that takes one returns false if the job failed. */
struct reading {
    struct perf_reader *reader;
    const struct perf_file *file;
    const struct block *block;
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
static int32_t kernel_number(const struct perf_file *file, int32_t number, int64_t ts)
{
    if (!file->tasks.in_namespace)
        return number < 0 || (!number && file->has_outsiders) ? NO_TASK : number;
    uint32_t known = history_at(&file->tasks.kernel_tids, number, ts);
    return known ? (int32_t)known : NO_TASK;
}

static void set_task(const struct perf_file *file, const struct origin *origin, struct event *record)
{
    bool numbers_agree = origin->tid > 0 && record->tid == origin->tid && origin->pid > 0;
    record->pid = numbers_agree ? origin->pid : kernel_number(file, origin->pid, origin->ts);
    if (origin->tid > 0)
        event_set_comm(record, strings_text(&file->tasks.names,
                                            history_at(&file->tasks.names_by_tid, origin->tid, origin->ts)));
}

/* Has the event handled as a row of `samples`. */
static bool set_sample_fields(const struct reading *reading, uint64_t period, struct event *event)
{
    if (!batch_set_type(reading->batch, event, reading->file->as_sample->known))
        return false;
    event->fields[SAMPLE_NAME].text = event->schema->name;
    event->fields[SAMPLE_PERIOD].number = (int64_t)period;
    event->present = 1U << SAMPLE_NAME | (unsigned)(period && period <= INT64_MAX) << SAMPLE_PERIOD;
    event->regular = false;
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
    struct origin *origin = &sample.origin;
    origin->ts = sample.is_total ? AFTER_ALL_EVENTS : origin->ts;
    origin->cpu = sample.attr->is_off_cpu ? NO_CPU : origin->cpu;
    struct event *event = batch_add(batch, sample.is_total ? RECORD_DATA : RECORD_EVENT,
                                    reading->ts = origin->ts, reading->cpu = origin->cpu);
    if (!event)
        return job_no_memory(reading->job);
    event->untimed = origin->untimed || sample.is_total;
    /* A begin would be paired with the end of another, if some were left out. */
    bool has_record = attr_has_records(sample.attr), is_sample = !has_record || sample.attr->is_thinned;
    if (!has_record) {
        event->schema = sample.attr->schema;
        event->payload = SPAN("");
        event->tid = kernel_number(file, origin->tid, origin->ts);
    } else if (!tracepoint_read(perf_records_of(&reading->reader->base), sample.raw,
                                reading->fields && !is_sample, event, batch, reading->job)) {
        batch->events.count--;
        return reading->job->status == JOB_OK &&
               add_corruption(reading, "a record was skipped: the file has no usable format for it");
    }
    set_task(file, origin, event);
    if (!reading->fields || !(is_sample || sample.chain.size || sample.user_stack.size))
        return true;
    struct sample_place place = {reading->block->offset + (uint64_t)(record->body.at - batch->bytes.bytes),
                                 (uint32_t)record->body.size, reading->block->stream,
                                 record->misc & MISC_MODE};
    return ((!is_sample || set_sample_fields(reading, sample.period, event)) &&
            perf_record_stack(reading->reader, &sample, place, batch, &event->stack)) ||
           job_no_memory(reading->job);
}

static bool add_switch(const struct reading *reading, const struct record *record,
                       const struct origin *origin)
{
    const struct perf_file *file = reading->file;
    if (origin->untimed)
        return true;
    struct event *change = batch_add(reading->batch, RECORD_DATA, origin->ts, origin->cpu);
    if (!change || !batch_set_type(reading->batch, change, file->as_switch->known))
        return job_no_memory(reading->job);
    change->schema = file->as_switch;
    change->tid = kernel_number(file, origin->tid, origin->ts);
    set_task(file, origin, change);
    change->fields[SWITCH_KIND].number = !(record->misc & MISC_SWITCH_OUT) ? SWITCH_IN
                                         : record->misc & MISC_PREEMPTED   ? SWITCH_PREEMPTED
                                                                           : SWITCH_OUT;
    change->present = 1U << SWITCH_KIND;
    return true;
}

static bool add_task(const struct reading *reading, const struct record *record, struct binary body,
                     int64_t ts)
{
    const struct perf_file *file = reading->file;
    bool is_birth = record->type == PERF_FORK;
    int32_t pid = (int32_t)binary_number(&body, 4);
    binary_bytes(&body, is_birth ? 4 : 0);
    int32_t tid = kernel_number(file, (int32_t)binary_number(&body, 4), ts);
    if (body.overrun || tid <= 0 || (is_birth && (file->has_fork_events || !ts)))
        return true;
    struct event *task = batch_add(reading->batch, RECORD_DATA, ts, NO_CPU);
    const struct schema *schema = is_birth ? file->as_birth : file->as_task;
    if (!task || !batch_set_type(reading->batch, task, schema->known))
        return job_no_memory(reading->job);
    task->schema = schema;
    task->untimed = true;
    task->tid = tid;
    task->pid = kernel_number(file, pid, ts);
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
    if (!perf_is_in_blocks(record->type) || !trailer_take(&reading->file->attrs, &body.rest, &origin))
        return true;
    if (record->type == PERF_SWITCH || record->type == PERF_SWITCH_CPU_WIDE)
        return add_switch(reading, record, &origin);
    if (record->type != PERF_LOST)
        return add_task(reading, record, body, origin.ts);
    binary_number(&body, 8);
    uint64_t count = binary_number(&body, 8);
    return batch_add_loss(reading->batch, origin.ts, origin.cpu, count < TIME_LIMIT ? count : 0) ||
           job_no_memory(reading->job);
}

bool perf_read_bytes(const struct perf_file *file, uint32_t stream, uint64_t offset, size_t size,
                     struct buffer *out, struct job *job)
{
    char *into = buffer_reserve(out, size);
    if (!into)
        return job_no_memory(job);
    if (stream == IN_FILE)
        return source_read(file->base.source, offset, into, size, &out->size, job);
    while (out->size < size) {
        ssize_t got = pread(file->spool, into + out->size, size - out->size, (off_t)(offset + out->size));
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
        (struct perf_reader *)base, file, block, wanted.fields, batch, job, block->earliest, NO_CPU};
    if (!perf_read_bytes(file, block->stream, block->offset, (size_t)block->size, &batch->bytes, job))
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
