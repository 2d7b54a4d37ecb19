/* The records that are no events, but describe the recording or its tasks. One that is too short for its type
 * is passed over. */
#include "parsers/formats/perf/file.h"

static bool keep(struct perf_file *file, struct span text, struct span *kept, struct job *job)
{
    *kept = arena_copy(&file->storage, text);
    return kept->at || job_no_memory(job);
}

static bool note_mapping(struct perf_file *file, const struct record *record, struct binary body,
                         struct task_change change, struct job *job)
{
    enum { IDENTITY_SIZE = 32, BUILD_ID_START = 4, LONGEST_ID = 20 };
    change.kind = CHANGE_MAP;
    change.start = binary_number(&body, 8);
    change.size = binary_number(&body, 8);
    uint64_t offset = binary_number(&body, 8);
    struct span identity = binary_bytes(&body, record->type == PERF_MMAP2 ? IDENTITY_SIZE : 0);
    struct span path = until_nul(body.rest), anchor = path;
    if (body.overrun || record->misc & MISC_NOT_CODE)
        return true;
    if (change.pid == KERNEL_PID && span_take(&anchor, SPAN(KERNEL_FILE))) {
        struct recorded_kernel *kernel = &file->kernel;
        if (kernel->anchor.at)
            return true;
        kernel->anchor_address = offset;
        struct span id =
            identity.size && record->misc & MISC_HAS_BUILD_ID
                ? span_front((struct span){identity.at + BUILD_ID_START, LONGEST_ID}, (uint8_t)*identity.at)
                : SPAN("");
        return keep(file, anchor, &kernel->anchor, job) && keep(file, id, &kernel->build_id, job);
    }
    return tasks_add(&file->tasks, change, path, job);
}

static bool note_task(struct perf_file *file, const struct record *record, struct job *job)
{
    struct binary body = {record->body, file->attrs.big_endian};
    struct origin origin;
    if (!trailer_take(&file->attrs, &body.rest, &origin))
        return true;
    struct task_change change = {origin.ts, .pid = (int32_t)binary_number(&body, 4)};
    if (record->type == PERF_FORK) {
        change.kind = CHANGE_FORK;
        change.parent_pid = (int32_t)binary_number(&body, 4);
        change.tid = (int32_t)binary_number(&body, 4);
        change.parent_tid = (int32_t)binary_number(&body, 4);
        return body.overrun || record->misc & MISC_NOT_A_BIRTH ||
               tasks_add(&file->tasks, change, SPAN(""), job);
    }
    change.tid = (int32_t)binary_number(&body, 4);
    if (record->type != PERF_COMM)
        return note_mapping(file, record, body, change, job);
    change.kind = record->misc & MISC_EXEC ? CHANGE_EXEC : CHANGE_NAME;
    return body.overrun || tasks_add(&file->tasks, change, until_nul(body.rest), job);
}

/* The kernel may put off a sample's user frames until the task returns to them. */
static bool note_deferred_chain(struct perf_file *file, struct binary body, struct job *job)
{
    struct map_key cookie = {binary_number(&body, 8)};
    const char *start = body.rest.at;
    uint64_t count = binary_number(&body, 8);
    if (body.overrun || count > body.rest.size / 8)
        return true;
    size_t place = file->deferred_chains.size / 8;
    if (place >= VEC_MAX_COUNT)
        return job_fail(job, "the perf.data has more than 32 GiB of deferred call chains");
    buffer_append(&file->deferred_chains, (struct span){start, 8 + 8 * (size_t)count});
    return (!file->deferred_chains.failed && map_put(&file->deferred, cookie, (uint32_t)place + 1)) ||
           job_no_memory(job);
}

static bool note_attr(struct perf_file *file, struct binary body, struct job *job)
{
    struct binary start = body;
    binary_number(&start, 4);
    struct span attr = binary_bytes(&body, binary_number(&start, 4));
    return !attr.size || (attrs_add(&file->attrs, attr, job) && attrs_add_ids(&file->attrs, body.rest, job));
}

static bool note_event_ids(struct perf_file *file, struct binary body, struct job *job)
{
    for (binary_number(&body, 8); body.rest.size >= 16;) {
        uint64_t position = binary_number(&body, 8);
        if (!attrs_add_id(&file->attrs, (size_t)position, binary_number(&body, 8), job))
            return false;
    }
    return true;
}

static bool append_to_feature(struct perf_file *file, enum feature feature, struct span bytes,
                              struct job *job)
{
    if (file->features[feature].size < FEATURE_LIMIT)
        buffer_append(&file->features[feature], bytes);
    return !file->features[feature].failed || job_no_memory(job);
}

static void add_to(uint64_t *total, uint64_t count)
{
    *total = count < TIME_LIMIT - *total ? *total + count : TIME_LIMIT;
}

bool perf_note_record(struct perf_file *file, const struct record *record, struct job *job)
{
    struct binary body = {record->body, file->attrs.big_endian};
    switch (record->type) {
    case PERF_COMM:
    case PERF_FORK:
    case PERF_MMAP:
    case PERF_MMAP2:
        return note_task(file, record, job);
    case PERF_LOST:
        binary_number(&body, 8);
        add_to(&file->lost, binary_number(&body, 8));
        return true;
    case PERF_LOST_SAMPLES:
        add_to(&file->lost_in_all, record->misc & MISC_FILTERED ? 0 : binary_number(&body, 8));
        return true;
    case PERF_THROTTLE:
        file->throttles++;
        return true;
    case PERF_THREAD_MAP: /* its first task is -1 if whole CPUs were recorded */
        file->follows_some_tasks = binary_number(&body, 8) && (int32_t)binary_number(&body, 8) > 0;
        return true;
    case PERF_DEFERRED_CHAIN:
        return note_deferred_chain(file, body, job);
    case PERF_ATTR:
        return note_attr(file, body, job);
    case SIMPLEPERF_EVENT_IDS:
        return note_event_ids(file, body, job);
    case PERF_FEATURE: {
        uint64_t number = binary_number(&body, 8);
        return perf_set_feature(file, number, body.rest, job);
    }
    case PERF_BUILD_ID:
        return append_to_feature(file, FEATURE_BUILD_IDS,
                                 span_between(body.rest.at - RECORD_HEADER_SIZE, span_end(body.rest)), job);
    case PERF_TRACING_DATA:
    case SIMPLEPERF_TRACING_DATA:
        return append_to_feature(file, FEATURE_TRACING_DATA, binary_sized(&body, 4), job);
    case SIMPLEPERF_KALLSYMS:
        return append_to_feature(file, FEATURE_KALLSYMS, binary_sized(&body, 4), job);
    default:
        return true;
    }
}
