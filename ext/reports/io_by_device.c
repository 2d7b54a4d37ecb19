#include "ext/functions/quantile.h"
#include "ext/reports/sweep.h"
#include "parsers/base/sort.h"

#include <stdlib.h>

struct device {
    struct span name;
    string_id track;
    int64_t requests, errors, unfinished;
    int64_t bytes, read_bytes, write_bytes; /* NULL_KEY until a request has a size */
    VEC(int64_t) latencies;
};

struct devices {
    VEC(struct device) all;
    struct map by_track;
    string_id read, write;
};

/* NULL if memory ran out. */
static struct device *device_of(const struct trace *trace, struct devices *devices, string_id track)
{
    struct map_key key = {.c = track};
    row_id id = map_get(&devices->by_track, key);
    if (id)
        return ROW(devices->all, id);
    struct device device = {strings_text(&trace->strings, track), track, .bytes = NULL_KEY, NULL_KEY,
                            NULL_KEY};
    id = (row_id)devices->all.count + 1;
    return VEC_PUSH(&devices->all, device) && map_put(&devices->by_track, key, id) ? ROW(devices->all, id)
                                                                                   : NULL;
}

/* False if memory ran out. */
static bool add_request(const struct trace *trace, struct devices *devices, const struct slice *request)
{
    struct device *device = device_of(trace, devices, request->track);
    if (!device)
        return false;
    int64_t bytes = slice_arg_key(trace, request, "bytes"), op = slice_arg_key(trace, request, "op"),
            error = slice_arg_key(trace, request, "error");
    device->requests++;
    device->errors += error && error != NULL_KEY;
    device->unfinished += request->unfinished;
    if (bytes != NULL_KEY) {
        device->bytes = add_amounts(device->bytes, bytes);
        device->read_bytes = add_amounts(device->read_bytes, op == devices->read ? bytes : 0);
        device->write_bytes = add_amounts(device->write_bytes, op == devices->write ? bytes : 0);
    }
    return request->unfinished || VEC_PUSH(&device->latencies, request->time.end - request->time.ts);
}

static int64_t rounded_percentile(const int64_t *sorted, size_t count, double p)
{
    if (!count)
        return NULL_KEY;
    struct position at = position_of(p, count);
    struct quantile found = between_integers(sorted[at.rank], sorted[at.rank + (at.fraction > 0)], at);
    return found.whole + (found.rest >= 0.5);
}

static void add_device(struct result *result, struct device *device, struct job *job)
{
    static const double percents[] = {50, 90, 99, 100};
    if (!sort_in_job(device->latencies.items, NULL, device->latencies.count, job))
        return;
    result_add(result, id_key(device->track));
    result_add(result, device->requests);
    result_add(result, device->bytes);
    result_add(result, device->read_bytes);
    result_add(result, device->write_bytes);
    for (size_t i = 0; i < COUNT_OF(percents); i++)
        result_add(result, rounded_percentile(device->latencies.items, device->latencies.count, percents[i]));
    result_add(result, device->errors);
    result_add(result, device->unfinished);
}

static int compare_names(const void *a, const void *b)
{
    return span_compare(((const struct device *)a)->name, ((const struct device *)b)->name);
}

static bool list_devices(struct request *request, struct result *result)
{
    const struct trace *trace = request->contents.trace;
    struct job *job = &request->job;
    struct devices devices = {.read = find_string(trace, "read"), .write = find_string(trace, "write")};
    string_id category = find_string(trace, "block");
    for (size_t i = 0; i < trace->async.rows.count && sweep_continues(job, i); i++) {
        if (category_of(trace, &trace->async.rows.items[i]) == category)
            sweep_check(job, add_request(trace, &devices, &trace->async.rows.items[i]));
    }
    if (devices.all.count)
        qsort(devices.all.items, devices.all.count, sizeof(struct device), compare_names);
    for (size_t i = 0; i < devices.all.count; i++) {
        if (sweep_continues(job, i))
            add_device(result, &devices.all.items[i], job);
        VEC_FREE(&devices.all.items[i].latencies);
    }
    VEC_FREE(&devices.all);
    map_free(&devices.by_track);
    return job->status == JOB_OK;
}

static const struct column columns[] = {
    {"device", "Its major and minor number, as 254,0.", COLUMN_STRING, NULL, SPREAD_MEDIUM, .slot = 0},
    RESULT_INTEGER(1, "requests", "How many were issued to it.", SPREAD_MEDIUM),
    RESULT_INTEGER(2, "bytes", "Their size in all.", SPREAD_MEDIUM),
    RESULT_INTEGER(3, "read_bytes", "That of the reads.", SPREAD_MEDIUM),
    RESULT_INTEGER(4, "write_bytes", "That of the writes.", SPREAD_MEDIUM),
    RESULT_INTEGER(5, "p50_latency", "The median nanoseconds from issue to completion.", SPREAD_MEDIUM),
    RESULT_INTEGER(6, "p90_latency", "The 90th percentile.", SPREAD_MEDIUM),
    RESULT_INTEGER(7, "p99_latency", "The 99th percentile.", SPREAD_MEDIUM),
    RESULT_INTEGER(8, "max_latency", "The longest.", SPREAD_MEDIUM),
    RESULT_INTEGER(9, "errors", "How many failed.", SPREAD_MEDIUM),
    RESULT_INTEGER(10, "unfinished", "How many did not complete in the trace; they have no latency.",
                   SPREAD_MEDIUM),
};

const struct table io_by_device_table = {
    .name = "io_by_device",
    .description = "How much did each block device do, and how long did its requests take?",
    .columns = columns,
    .column_count = COUNT_OF(columns),
    .relative_size = 0.01,
    .list_rows = list_devices,
    .source = &kept_rows,
    .is_report = true,
    .needs = {"block_rq_issue block_rq_complete"},
};
