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
        !(file->as_switch = schemas_get(base->schemas, SPAN(SWITCH_RECORD))) ||
        !(file->as_clocks = schemas_get(base->schemas, SPAN(CLOCKS_RECORD))) ||
        !(file->kernel_file = code_file_get(&base->code, SPAN(KERNEL_FILE), SPAN(""), 0)))
        return job_no_memory(job);
    base->code.files.items[file->kernel_file - 1].base = FROM_ADDRESS_ZERO;
    return perf_read_header(file, job) && perf_scan(file, job) && tasks_settle(&file->tasks, job) &&
           perf_apply_features(file, job);
}

static void close_file(struct format_file *base)
{
    struct perf_file *file = (struct perf_file *)base;
    if (file->names == &file->own_names)
        kernel_names_free(&file->own_names);
    tracepoints_close(file->tracepoints);
    attrs_free(&file->attrs);
    tasks_free(&file->tasks);
    map_free(&file->deferred);
    buffer_free(&file->deferred_chains);
    for (size_t i = 0; i < FEATURE_COUNT; i++)
        buffer_free(&file->features[i]);
    if (file->has_spool)
        close(file->spool);
}

static size_t file_bytes(const struct format_file *base)
{
    const struct perf_file *file = (const struct perf_file *)base;
    size_t bytes =
        sizeof *file + VEC_BYTES(&file->attrs.all) + map_bytes(&file->attrs.by_id) +
        tasks_bytes(&file->tasks) + map_bytes(&file->deferred) + file->deferred_chains.size +
        (file->tracepoints ? tracepoints_bytes(file->tracepoints) : kernel_names_bytes(file->names));
    for (size_t i = 0; i < FEATURE_COUNT; i++)
        bytes += file->features[i].size;
    return bytes;
}

static void close_reader(struct reader *base)
{
    struct perf_reader *reader = (struct perf_reader *)base;
    tracepoint_reader_free(&reader->records);
    buffer_free(&reader->chain);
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
    bool has_switches = false, thins_tracepoints = false;
    for (const struct attr *attr = file->attrs.all.items;
         attr < file->attrs.all.items + file->attrs.all.count; attr++) {
        has_switches |= attr_has_records(attr) && span_equals(attr->schema->name, SPAN("sched_switch"));
        thins_tracepoints |= attr->is_thinned;
    }
    char throttled[96];
    snprintf(throttled, sizeof throttled,
             "the kernel throttled perf %" PRIu64 " times, so samples are missing", file->throttles);
    return (!file->throttles || add_problem(batch, PROBLEM_LOST_EVENTS, throttled)) &&
           (!thins_tracepoints || add_problem(batch, PROBLEM_LOST_EVENTS,
                                              "a tracepoint was recorded with a frequency or a period, so "
                                              "only some of its events are here, as samples")) &&
           (!has_switches || !file->follows_some_tasks || file->has_record[PERF_SWITCH] ||
            add_problem(
                batch, PROBLEM_LOST_EVENTS,
                "only some tasks were recorded, so the switches back to them are missing; record with -a"));
}

static bool add_unread_data(const struct perf_file *file, struct batch *batch)
{
    static const char *const records[PERF_TYPE_LIMIT] = {
        [8] = "counter readings",
        [16] = "namespaces",
        [19] = "cgroups",
        [20] = "changes to the kernel's code",
        [PERF_AUXTRACE] = "hardware traces",
        [76] = "counter readings",
    };
    bool ok = true;
    for (size_t type = 0; ok && type < PERF_TYPE_LIMIT; type++)
        ok = !file->has_record[type] || add_problem(batch, PROBLEM_NOT_READ, records[type]);
    for (size_t i = 0; i < file->attrs.all.count; i++) {
        const char *part;
        for (size_t number = 0; ok && (part = attr_unread_part(&file->attrs.all.items[i], number)); number++)
            ok = add_problem(batch, PROBLEM_NOT_READ, part);
    }
    return ok && (!file->has_user_stacks || knows_registers(file) ||
                  add_problem(batch, PROBLEM_NOT_READ, "copies of stacks"));
}

static bool ending(struct reader *reader, struct batch *batch, struct job *job)
{
    const struct perf_file *file = (const struct perf_file *)reader->file;
    struct source_ending source = source_ending(file->base.source);
    bool ok = add_clocks(file, batch) && add_caveats(file, batch) && add_unread_data(file, batch) &&
              add_problem(batch, PROBLEM_TRUNCATED_INPUT, source.truncated) &&
              add_problem(batch, PROBLEM_TRAILING_DATA, source.trailing_data);
    for (enum problem_kind kind = 0; ok && kind < PROBLEM_KIND_COUNT; kind++)
        ok = add_problem(batch, kind, file->flaws[kind]);
    /* perf's final totals include the losses that have a place. */
    if (ok && file->lost_in_all > file->lost)
        ok = batch_add_loss(batch, AFTER_ALL_EVENTS, NO_CPU, file->lost_in_all - file->lost);
    return ok || job_no_memory(job);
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
    .list_frames = perf_list_frames,
};
