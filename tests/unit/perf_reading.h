/* For the tests of perf.data: imports a file, and reads every event again. */
#ifndef FTRACE_TESTS_PERF_READING_H
#define FTRACE_TESTS_PERF_READING_H

#include "parsers/import/trace_file.h"
#include "tests/unit/check.h"

#include <unistd.h>

struct perf_outcome {
    uint64_t events, stacks, errors;
};

static inline bool read_again(struct trace_file *file, const struct directory_entry *entry,
                              struct fetcher *fetcher, struct job *job)
{
    const struct trace_format *format = file->content->format;
    struct batch batch = {0};
    struct buffer text = {0};
    struct values values = {0};
    const struct event *event = directory_fetch(entry, fetcher, &batch, job);
    bool read = event && format->payload(fetcher->reader, event, &text, job) &&
                format->raw_fields(fetcher->reader, event, &values, job) &&
                format->typed_fields(fetcher->reader, event, &values, job) &&
                ((!text.failed && !values.failed) || job_no_memory(job));
    CHECK(!event || (event->ts == entry->ts && event->ts >= 0 && event->ts < TIME_LIMIT));
    batch_free(&batch);
    buffer_free(&text);
    values_free(&values);
    return read;
}

/* It counts for something only if the job did not fail. */
static inline struct perf_outcome read_perf(struct span bytes, struct job *job)
{
    enum { MOST_READ_AGAIN = 500 };
    int descriptor = platform_temporary_file();
    CHECK(descriptor >= 0 && write(descriptor, bytes.at, bytes.size) == (ssize_t)bytes.size);
    CHECK(lseek(descriptor, 0, SEEK_SET) == 0);
    struct perf_outcome outcome = {0};
    struct trace_file *file = trace_file_open(descriptor, "", 1, job);
    if (file && trace_file_import(file, 1, job) && trace_file_name_stacks(file, job) &&
        trace_file_list_events(file, 1, job)) {
        const struct trace *trace = file->trace;
        outcome = (struct perf_outcome){trace->event_count, trace->stacks.locators.count,
                                        problems_total(&trace->problems, false)};
        CHECK(file->directory->entries.count == outcome.events && trace_file_bytes(file));
        struct fetcher fetcher = {file->content, {.payloads = true}};
        for (size_t i = 0; i < outcome.events && i < MOST_READ_AGAIN && job->status == JOB_OK; i++)
            read_again(file, &file->directory->entries.items[i], &fetcher, job);
        fetcher_free(&fetcher);
    }
    CHECK(job->status != JOB_FAILED || *job->message);
    trace_file_close(file);
    return outcome;
}

#endif
