/* The binary format of perf and of Android's simpleperf. */
#include "parsers/events/data_records.h"
#include "parsers/families/births.h"
#include "parsers/formats/perf/file.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

static enum recognition recognise(struct span head, bool ended)
{
    (void)ended;
    return head.size >= 8 && is_one_of(span_front(head, 8), "PERFILE2 2ELIFREP PERFFILE ELIFFREP")
               ? RECOGNISED
               : NOT_RECOGNISED;
}

static bool open_file(struct format_file *base, struct job *job)
{
    struct perf_file *file = (struct perf_file *)base;
    if (!(file->as_sample = schemas_get(base->schemas, SPAN(SAMPLE_RECORD))) ||
        !(file->as_task = schemas_get(base->schemas, SPAN(TASK_RECORD))) ||
        !(file->as_birth = schemas_get(base->schemas, SPAN(BIRTH_RECORD))) ||
        !(file->as_clocks = schemas_get(base->schemas, SPAN(CLOCKS_RECORD))))
        return job_no_memory(job);
    return perf_read_header(file, job) && perf_scan(file, job) && perf_apply_features(file, job);
}

static void close_file(struct format_file *base)
{
    struct perf_file *file = (struct perf_file *)base;
    if (file->names == &file->own_names)
        kernel_names_free(&file->own_names);
    tracepoints_close(file->tracepoints);
    kallsyms_release(file->supplied);
    attrs_free(&file->attrs);
    tasks_free(&file->tasks);
    map_free(&file->kernel_tids);
    map_free(&file->deferred);
    buffer_free(&file->deferred_chains);
    for (size_t i = 0; i < FEATURE_COUNT; i++)
        buffer_free(&file->features[i]);
    arena_free(&file->storage);
    if (file->has_spool)
        close(file->spool);
}

static size_t file_bytes(const struct format_file *base)
{
    const struct perf_file *file = (const struct perf_file *)base;
    size_t bytes =
        sizeof *file + VEC_BYTES(&file->attrs.all) + map_bytes(&file->attrs.by_id) +
        tasks_bytes(&file->tasks) + map_bytes(&file->kernel_tids) + map_bytes(&file->deferred) +
        file->deferred_chains.size +
        (file->tracepoints ? tracepoints_bytes(file->tracepoints) : kernel_names_bytes(file->names));
    for (size_t i = 0; i < FEATURE_COUNT; i++)
        bytes += file->features[i].size;
    return bytes;
}

static void close_reader(struct reader *base)
{
    struct perf_reader *reader = (struct perf_reader *)base;
    tracepoint_reader_free(&reader->records);
    VEC_FREE(&reader->frames);
}

/* A profile sample has no payload, and so no fields. */

static bool payload(struct reader *reader, const struct event *event, struct buffer *out, struct job *job)
{
    return !event->payload.size || tracepoint_payload(perf_records_of(reader), event->payload, out, job);
}

static bool raw_fields(struct reader *reader, const struct event *event, struct values *out, struct job *job)
{
    return !event->payload.size || tracepoint_raw_fields(perf_records_of(reader), event->payload, out, job);
}

static bool typed_fields(struct reader *reader, const struct event *event, struct values *out,
                         struct job *job)
{
    return !event->payload.size || tracepoint_typed_fields(perf_records_of(reader), event->payload, out, job);
}

/* `perf record -k CLOCK` notes the wall clock beside its own. */
static bool add_clocks(const struct perf_file *file, struct batch *batch)
{
    struct event *clocks = batch_add(batch, RECORD_DATA, AFTER_ALL_EVENTS, NO_CPU);
    if (!clocks || !batch_set_type(batch, clocks, file->as_clocks->known))
        return false;
    struct binary feature = perf_feature(file, FEATURE_CLOCK);
    binary_bytes(&feature, 8);
    uint64_t wall = binary_number(&feature, 8), own = binary_number(&feature, 8);
    bool has_wall = !feature.overrun && wall < TIME_LIMIT && own < TIME_LIMIT;
    clocks->schema = file->as_clocks;
    clocks->untimed = true;
    clocks->fields[CLOCKS_PARENT].number = 0;
    clocks->fields[CLOCKS_REALTIME].number = (int64_t)(wall - own);
    clocks->present = (unsigned)file->attrs.all.items->is_monotonic << CLOCKS_PARENT | (unsigned)has_wall
                                                                                           << CLOCKS_REALTIME;
    return true;
}

static bool add_problem(struct batch *batch, enum problem_kind kind, const char *message)
{
    return !message || batch_add_problem(batch, AFTER_ALL_EVENTS, kind, message);
}

/* What makes a recording less than the whole story. */
static bool add_caveats(const struct perf_file *file, struct batch *batch)
{
    bool has_switches = false, thins_tracepoints = false, reads_group = false;
    for (const struct attr *attr = file->attrs.all.items;
         attr < file->attrs.all.items + file->attrs.all.count; attr++) {
        has_switches |= attr_has_records(attr) && span_equals(attr->schema->name, SPAN("sched_switch"));
        thins_tracepoints |= attr_has_records(attr) && attr->period != 1;
        reads_group |= attr_reads_its_group(attr) && file->attrs.all.count > 1;
    }
    char throttled[96];
    snprintf(throttled, sizeof throttled,
             "the kernel throttled perf %" PRIu64 " times, so samples are missing", file->throttles);
    return (!file->throttles || add_problem(batch, PROBLEM_LOST_EVENTS, throttled)) &&
           (!thins_tracepoints || add_problem(batch, PROBLEM_LOST_EVENTS,
                                              "a tracepoint was recorded with a frequency or a period, so "
                                              "only some of its events are here")) &&
           (!reads_group || add_problem(batch, PROBLEM_UNSUPPORTED_VALUE,
                                        "only the leader of a sampled group gives samples; read the output "
                                        "of `perf script` for the others")) &&
           (!has_switches || !file->follows_some_tasks ||
            add_problem(
                batch, PROBLEM_LOST_EVENTS,
                "only some tasks were recorded, so the switches back to them are missing; record with -a"));
}

static bool ending(struct reader *reader, struct batch *batch, struct job *job)
{
    const struct perf_file *file = (const struct perf_file *)reader->file;
    bool lacks_symbols =
        file->has_kernel_samples && !kernel_names_table(file->names, NAMES_SYMBOLS, job)->entries.count;
    struct source_ending source = source_ending(file->base.source);
    bool ok = add_clocks(file, batch) && add_caveats(file, batch) &&
              add_problem(batch, PROBLEM_TRUNCATED_INPUT, source.truncated) &&
              add_problem(batch, PROBLEM_TRAILING_DATA, source.trailing_data);
    for (enum problem_kind kind = 0; ok && kind < PROBLEM_KIND_COUNT; kind++)
        ok = add_problem(batch, kind, file->flaws[kind]);
    /* perf's final totals include the losses that have a place. */
    if (ok && file->lost_in_all > file->lost)
        ok = batch_add_loss(batch, AFTER_ALL_EVENTS, NO_CPU, file->lost_in_all - file->lost);
    if (ok && lacks_symbols)
        ok = add_problem(
            batch, PROBLEM_UNSUPPORTED_VALUE,
            "kernel functions have no names: copy /proc/kallsyms as root on the machine that recorded, "
            "and give it to ftrace_symbols(path)");
    return job->status == JOB_OK && (ok || job_no_memory(job));
}

const struct trace_format perf_format = {
    .file_size = sizeof(struct perf_file),
    .reader_size = sizeof(struct perf_reader),
    .recognise = recognise,
    .open = open_file,
    .close = close_file,
    .bytes = file_bytes,
    .close_reader = close_reader,
    .read_block = perf_read_block,
    .payload = payload,
    .raw_fields = raw_fields,
    .typed_fields = typed_fields,
    .ending = ending,
};
