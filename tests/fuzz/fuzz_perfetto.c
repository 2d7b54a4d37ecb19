/* Any run of Perfetto's packets imports without harm, into rows that are in order, and each of its events can
 * be shown. A packet is put in front of the input, so that damage at its start does not turn it into text. */
#include "parsers/base/number.h"
#include "parsers/base/utf8.h"
#include "parsers/import/trace_file.h"
#include "parsers/model/frames.h"
#include "parsers/model/logs.h"
#include "parsers/model/samples.h"
#include "parsers/order/pass.h"
#include "tests/unit/check.h"

#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check_intervals(const void *rows, size_t count, size_t row_size)
{
    int64_t previous_ts = 0;
    for (size_t i = 0; i < count; i++) {
        const struct interval *time = (const struct interval *)((const char *)rows + i * row_size);
        CHECK(time->ts >= previous_ts && time->end >= time->ts && time->end < TIME_LIMIT);
        previous_ts = time->ts;
    }
}

#define CHECK_INTERVALS(vec) check_intervals((vec).items, (vec).count, sizeof *(vec).items)

static void check_rows(const struct trace *trace)
{
    static const struct row_type *const types[] = {&app_frames, &log_entries, &profile_samples};
    CHECK_INTERVALS(trace->sched.cpu_slices);
    CHECK_INTERVALS(trace->sched.states);
    CHECK_INTERVALS(trace->slices.rows);
    CHECK_INTERVALS(trace->async.rows);
    CHECK_INTERVALS(trace->counters.samples);
    for (size_t i = 0; i < COUNT_OF(types); i++)
        check_intervals(row_set_of(trace, types[i]).items, row_set_of(trace, types[i]).count,
                        types[i]->row_size);
}

static void show_event(struct reader *reader, const struct event *event, struct job *job)
{
    const struct trace_format *format = reader->file->format;
    struct values values = {0};
    struct buffer text = {0};
    CHECK(event->ts >= 0 && event->ts < TIME_LIMIT && event->cpu < CPU_LIMIT && event_name(event).size);
    CHECK(format->raw_fields(reader, event, &values, job) &&
          format->typed_fields(reader, event, &values, job));
    values_append_json(&values, &text);
    CHECK(utf8_valid_prefix(buffer_span(&text)) == text.size);
    CHECK(format->payload(reader, event, &text, job));
    values_free(&values);
    buffer_free(&text);
}

/* Returns how many there are. */
static uint64_t show_events(struct format_file *file, struct job *job)
{
    struct pass pass = {file, {.payloads = true}};
    struct reader *reader = NULL;
    const struct pass_step *step;
    uint64_t count = 0;
    do {
        step = pass_next(&pass, job);
        CHECK(step && reader_open(&reader, file, job));
        for (size_t i = 0; i < step->loaded->batch.events.count; i++) {
            const struct event *record = &step->loaded->batch.events.items[i];
            count += record->kind == RECORD_EVENT;
            if (record->kind == RECORD_EVENT)
                show_event(reader, record, job);
        }
    } while (!step->is_ending);
    reader_close(reader);
    pass_free(&pass);
    return count;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct span start = SPAN("\x0a\x02\x50\x01\x0a\x00");
    int descriptor = platform_temporary_file();
    CHECK(descriptor >= 0 && write(descriptor, start.at, start.size) == (ssize_t)start.size);
    CHECK(write(descriptor, data, size) == (ssize_t)size && lseek(descriptor, 0, SEEK_SET) == 0);
    struct job job = {0};
    struct trace_file *file = trace_file_open(descriptor, "", 1, &job);
    if (file && trace_file_import(file, 1, &job) && trace_file_name_stacks(file, &job)) {
        check_rows(file->trace);
        CHECK(show_events(file->content, &job) == file->trace->event_count);
    }
    CHECK(job.status == JOB_OK || (job.status == JOB_FAILED && !strstr(job.message, "changed")));
    trace_file_close(file);
    return 0;
}
