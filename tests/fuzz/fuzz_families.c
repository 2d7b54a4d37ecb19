/* Any text imports without harm, into tables that keep their invariants. */
#include "parsers/import/trace_file.h"
#include "tests/unit/check.h"

#include <sys/mman.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check_intervals(const void *rows, size_t count, size_t row_size)
{
    int64_t previous_ts = 0;
    for (size_t i = 0; i < count; i++) {
        const struct interval *time = (const struct interval *)((const char *)rows + i * row_size);
        CHECK(time->ts >= previous_ts && time->end >= time->ts);
        previous_ts = time->ts;
    }
}

#define CHECK_INTERVALS(vec) check_intervals((vec).items, (vec).count, sizeof *(vec).items)

static void check_scheduling(const struct trace *trace)
{
    int64_t *cpu_free = calloc(trace->cpus.count + 1, sizeof *cpu_free);
    const struct state_row **latest = calloc(trace->threads.all.count + 1, sizeof *latest);
    CHECK(cpu_free && latest);
    for (size_t i = 0; i < trace->sched.cpu_slices.count; i++) {
        const struct cpu_slice *slice = &trace->sched.cpu_slices.items[i];
        CHECK(slice->time.ts >= cpu_free[slice->cpu]);
        cpu_free[slice->cpu] = slice->time.end;
    }
    for (size_t i = 0; i < trace->sched.states.count; i++) {
        const struct state_row *row = &trace->sched.states.items[i];
        CHECK(!latest[row->utid] || latest[row->utid]->time.end == row->time.ts);
        latest[row->utid] = row;
    }
    free(cpu_free);
    free(latest);
}

static void check_slices(const struct trace *trace)
{
    struct buffer args = {0};
    for (size_t i = 0; i < trace->slices.rows.count; i++) {
        const struct slice *slice = &trace->slices.rows.items[i];
        const struct slice *parent = slice->parent ? ROW(trace->slices.rows, slice->parent) : NULL;
        CHECK(parent ? parent->utid == slice->utid && parent->depth + 1 == slice->depth : !slice->depth);
        CHECK(!parent || (parent->time.ts <= slice->time.ts && slice->time.end <= parent->time.end));
        slice_append_args(trace, slice, &args);
    }
    for (size_t i = 0; i < trace->async.rows.count; i++)
        slice_append_args(trace, &trace->async.rows.items[i], &args);
    for (size_t i = 0; i < trace->interrupts.rows.count; i++)
        interrupt_append_args(trace, &trace->interrupts.rows.items[i], &args);
    buffer_free(&args);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    int descriptor = memfd_create("input", 0);
    CHECK(descriptor >= 0 && write(descriptor, data, size) == (ssize_t)size);
    struct job job = {0};
    struct trace_file *file = trace_file_open(descriptor, "", 1, &job);
    if (file && !source_is_binary(file->source) && trace_file_import(file, 1, &job)) {
        const struct trace *trace = file->trace;
        CHECK_INTERVALS(trace->sched.cpu_slices);
        CHECK_INTERVALS(trace->sched.states);
        CHECK_INTERVALS(trace->slices.rows);
        CHECK_INTERVALS(trace->async.rows);
        CHECK_INTERVALS(trace->interrupts.rows);
        CHECK_INTERVALS(trace->counters.samples);
        check_scheduling(trace);
        check_slices(trace);
        CHECK(trace_file_list_events(file, 1, &job) && file->directory->entries.count == trace->event_count);
    }
    CHECK(job.status == JOB_OK || (job.status == JOB_FAILED && !strstr(job.message, "changed")));
    trace_file_close(file);
    return 0;
}
