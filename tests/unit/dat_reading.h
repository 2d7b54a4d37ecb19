/* For the tests of parsers/dat: uses everything that a reader offers, and checks what it promises. */
#ifndef FTRACE_TESTS_DAT_READING_H
#define FTRACE_TESTS_DAT_READING_H

#include "parsers/base/hash.h"
#include "parsers/base/number.h"
#include "parsers/base/utf8.h"
#include "parsers/formats/dat/dat.h"
#include "parsers/formats/registry.h"
#include "tests/unit/check.h"

#include <sys/mman.h>
#include <unistd.h>

struct reading {
    size_t most_records; /* stops after this many; 0 for no limit */
    size_t events, errors;
    uint64_t digest; /* of the events */
};

/* False if the job failed. */
static inline bool describe_event(struct reader *reader, const struct event *event, struct buffer *out,
                                  struct job *job)
{
    buffer_clear(out);
    if (!reader->ops->args(reader, event, out, job))
        return false;
    CHECK(utf8_valid_prefix(buffer_span(out)) == out->size);
    buffer_printf(out, "%d %u %u ", event->tid, event->cpu, event->context);
    buffer_append(out, event->comm);
    buffer_append(out, event->name);
    for (int i = 0; event->type && !event->malformed && i < EVENT_MAX_FIELDS; i++) {
        const struct field *field = &event->type->layout->fields[i];
        CHECK(event_has(event, i) ? field->name != NULL : !field->name || field->optional);
        if (event_has(event, i) && field_is_number(field->type))
            buffer_append_integer(out, event_number(event, i));
        else if (event_has(event, i))
            buffer_append(out, event_text(event, i));
    }
    return reader->ops->payload(reader, event, out, job);
}

static inline bool read_event(struct reader *reader, const struct event *event, struct reading *reading,
                              struct job *job)
{
    CHECK(event->ts >= 0 && event->ts < TIME_LIMIT && event->cpu < CPU_LIMIT && event->name.size);
    struct buffer first = {0}, second = {0};
    struct batch again = {0};
    bool read = describe_event(reader, event, &first, job) &&
                reader->ops->fetch(reader, event->locator, &again, job) &&
                describe_event(reader, again.events.items, &second, job);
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

static inline void read_records(struct reader *reader, struct reading *reading, struct job *job)
{
    reader->decode = true;
    const struct batch *batch;
    for (size_t records = 0; reader->ops->next(reader, &batch, job) && batch;) {
        for (size_t i = 0; i < batch->events.count; i++) {
            const struct event *record = &batch->events.items[i];
            if (record->kind == RECORD_EVENT && !read_event(reader, record, reading, job))
                return;
            if (record->kind == RECORD_PROBLEM) {
                CHECK(record->notice.message.size);
                reading->errors += record->notice.problem < PROBLEM_FIRST_WARNING;
            }
            if (++records == reading->most_records)
                return;
        }
    }
}

/* The outcome is in the job. */
static inline void read_dat(struct span bytes, const struct decoder *decoder, struct reading *reading,
                            struct job *job)
{
    int descriptor = memfd_create("trace.dat", 0);
    CHECK(descriptor >= 0 && write(descriptor, bytes.at, bytes.size) == (ssize_t)bytes.size);
    CHECK(lseek(descriptor, 0, SEEK_SET) == 0);
    struct source *source = source_open(descriptor, is_binary_trace, job);
    struct dat_file *file = source ? dat_open(source, decoder, job) : NULL;
    struct reader *reader = file ? dat_reader_open(file, job) : NULL;
    CHECK(!reader == (job->status != JOB_OK));
    if (reader) {
        read_records(reader, reading, job);
        CHECK(dat_bytes(file) > 0);
        reader->ops->close(reader);
    }
    CHECK(job->status != JOB_FAILED || *job->message);
    dat_close(file);
    if (source)
        source_close(source);
}

#endif
