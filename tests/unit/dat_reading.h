/* For the tests of trace.dat: uses everything that the format offers, and checks what it promises. */
#ifndef FTRACE_TESTS_DAT_READING_H
#define FTRACE_TESTS_DAT_READING_H

#include "parsers/base/hash.h"
#include "parsers/base/number.h"
#include "parsers/base/utf8.h"
#include "parsers/formats/registry.h"
#include "parsers/order/fetcher.h"
#include "parsers/order/pass.h"
#include "tests/unit/check.h"

#include <unistd.h>

struct reading {
    size_t most_records; /* stops after this many; 0 for no limit */
    size_t records, events, errors;
    uint64_t digest; /* of the events */
};

static inline bool describe_values(struct reader *reader, const struct event *event, bool typed,
                                   struct buffer *out, struct job *job)
{
    const struct trace_format *format = reader->file->format;
    struct values values = {0};
    bool read = (typed ? format->typed_fields : format->raw_fields)(reader, event, &values, job);
    if (read)
        values_append_json(&values, out);
    values_free(&values);
    return read;
}

/* False if the job failed. */
static inline bool describe_event(struct reader *reader, const struct event *event, struct buffer *out,
                                  struct job *job)
{
    if (!describe_values(reader, event, false, out, job) || !describe_values(reader, event, true, out, job))
        return false;
    CHECK(out->failed || utf8_valid_prefix(buffer_span(out)) == out->size);
    buffer_printf(out, "%d %u %u ", event->tid, event->cpu, event->context);
    buffer_append(out, event_comm(event));
    buffer_append(out, event_name(event));
    for (int i = 0; event->type && !event->malformed && i < EVENT_MAX_FIELDS; i++) {
        const struct field *field = &event->type->layout->fields[i];
        CHECK(event_has(event, i) ? field->name != NULL : !field->name || field->optional);
        if (event_has(event, i) && field_is_number(field->type))
            buffer_append_integer(out, event_number(event, i));
        else if (event_has(event, i))
            buffer_append(out, event_text(event, i));
    }
    return reader->file->format->payload(reader, event, out, job);
}

static inline bool read_event(struct fetcher *fetcher, const struct event *event, struct reading *reading,
                              struct job *job)
{
    CHECK(event->ts >= 0 && event->ts < TIME_LIMIT && event->cpu < CPU_LIMIT && event_name(event).size);
    struct buffer first = {0}, second = {0};
    struct batch again = {0};
    bool read = fetch_event(fetcher, event->locator, &again, job) &&
                describe_event(fetcher->reader, event, &first, job) &&
                describe_event(fetcher->reader, again.events.items, &second, job);
    /* What was read once can be read again. */
    CHECK(read ? span_equals(buffer_span(&first), buffer_span(&second)) : job->status != JOB_FAILED);
    reading->events++;
    reading->digest =
        hash_mix(hash_mix(reading->digest, (uint64_t)event->ts), hash_span(buffer_span(&first)));
    buffer_free(&first);
    buffer_free(&second);
    batch_free(&again);
    return read;
}

/* False once the job has failed, or enough has been read. */
static inline bool read_batch(struct fetcher *fetcher, const struct batch *batch, struct reading *reading,
                              struct job *job)
{
    for (size_t i = 0; i < batch->events.count; i++) {
        const struct event *record = &batch->events.items[i];
        if (record->kind == RECORD_EVENT && !read_event(fetcher, record, reading, job))
            return false;
        if (record->kind == RECORD_PROBLEM) {
            CHECK(record->notice->message.size);
            reading->errors += record->notice->problem < PROBLEM_FIRST_WARNING;
        }
        if (++reading->records == reading->most_records)
            return false;
    }
    return true;
}

static inline void read_records(struct format_file *file, struct reading *reading, struct job *job)
{
    struct wanted wanted = {.fields = true, .payloads = true};
    struct pass pass = {file, wanted};
    struct fetcher fetcher = {file, wanted};
    const struct pass_step *step;
    do
        step = pass_next(&pass, job);
    while (step && read_batch(&fetcher, &step->loaded->batch, reading, job) && !step->is_ending);
    fetcher_free(&fetcher);
    pass_free(&pass);
}

/* The outcome is in the job. */
static inline void read_dat(struct span bytes, struct reading *reading, struct job *job)
{
    int descriptor = platform_temporary_file();
    CHECK(descriptor >= 0 && write(descriptor, bytes.at, bytes.size) == (ssize_t)bytes.size);
    CHECK(lseek(descriptor, 0, SEEK_SET) == 0);
    struct source *source = source_open(descriptor, "", is_binary_trace, job);
    struct schemas *schemas = source ? schemas_create() : NULL;
    if (!schemas)
        job_no_memory(job);
    struct format_file *file =
        schemas && source_is_binary(source) ? format_open(source, schemas, WHOLE_TRACE, 1, job) : NULL;
    if (file) {
        read_records(file, reading, job);
        CHECK(file->format->bytes(file) > 0);
    } else {
        job_fail(job, "not a trace.dat");
    }
    CHECK(job->status != JOB_FAILED || *job->message);
    format_close(file);
    schemas_free(schemas);
    if (source)
        source_close(source);
}

#endif
