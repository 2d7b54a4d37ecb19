/* The records that are no events, but describe the recording or its tasks. One that is too short for its type
 * is passed over. */
#include "parsers/formats/perf/file.h"

static bool add_change(struct perf_file *file, struct task_change change, struct job *job)
{
    return VEC_PUSH(&file->tasks.changes, change) || job_no_memory(job);
}

static bool add_mapping(struct perf_file *file, int64_t ts, int32_t pid, struct mapping mapping,
                        struct job *job)
{
    struct mappings *mappings = &file->tasks.mappings;
    struct task_change change = {ts, pid, .kind = CHANGE_MAP, .value = (uint32_t)mappings->all.count};
    return VEC_PUSH(&mappings->all, mapping) ? add_change(file, change, job) : job_no_memory(job);
}

/* Code that is in no file was written by a JIT. */
static bool is_memory(struct span path)
{
    static const char *const starts[] = {
        "//anon", "/dev/zero", "/anon_hugepage", "/SYSV", "/memfd:", "[anon", "[heap]", "[stack", NULL};
    return span_take_any(&path, starts);
}

/* The path of the kernel's own mapping ends with a symbol, whose address stands in place of the offset. */
static bool note_kernel(struct recorded_code *code, struct mapping mapping, struct span anchor,
                        struct span build_id)
{
    struct recorded_kernel *kernel = &code->kernel;
    kernel->anchor_address = mapping.offset;
    kernel->size = mapping.start == mapping.offset ? mapping.size : 0;
    return (kernel->anchor = recorded_code_keep(code, anchor)).at &&
           (kernel->build_id = recorded_code_keep(code, build_id)).at;
}

static bool note_mapping(struct perf_file *file, const struct record *record, struct binary body,
                         struct task_change change, struct job *job)
{
    enum { IDENTITY_SIZE = 32, BUILD_ID_START = 4 };
    struct recorded_code *code = &file->base.code;
    struct mapping mapping = {binary_number(&body, 8)};
    mapping.size = binary_number(&body, 8);
    mapping.offset = binary_number(&body, 8);
    struct span identity = binary_bytes(&body, record->type == PERF_MMAP2 ? IDENTITY_SIZE : 0);
    struct span path = until_nul(body.rest), build_id = SPAN("");
    if (body.overrun || record->misc & MISC_NOT_CODE)
        return true;
    if (identity.size && record->misc & MISC_HAS_BUILD_ID)
        build_id =
            span_front((struct span){identity.at + BUILD_ID_START, BUILD_ID_SIZE}, (uint8_t)*identity.at);
    if (change.pid == KERNEL_PID && span_take(&path, SPAN(KERNEL_FILE))) {
        mapping.file =
            code->kernel.anchor.at || note_kernel(code, mapping, path, build_id) ? file->kernel_file : 0;
    } else {
        /* simpleperf has its own list of what a JIT wrote. */
        bool is_of_jit = is_memory(path) && !perf_feature(file, FEATURE_META).rest.size;
        mapping.file = code_file_get(code, path, build_id, is_of_jit ? change.pid : 0);
        code->has_programs |= change.pid != KERNEL_PID && !perf_feature(file, FEATURE_META).rest.size;
    }
    return mapping.file ? add_mapping(file, change.ts, change.pid, mapping, job) : job_no_memory(job);
}

/* The kernel has loaded or unloaded a BPF program or a trampoline. */
static bool note_loaded_code(struct perf_file *file, const struct record *record, struct job *job)
{
    enum { UNLOADED = 1 };
    struct binary body = {record->body, file->attrs.big_endian};
    struct origin origin;
    if (!trailer_take(&file->attrs, &body.rest, &origin))
        return true;
    struct mapping mapping = {binary_number(&body, 8)};
    mapping.size = binary_number(&body, 4);
    binary_number(&body, 2);
    if (!(binary_number(&body, 2) & UNLOADED)) {
        if (!(mapping.file = code_file_get(&file->base.code, until_nul(body.rest), SPAN(""), 0)))
            return job_no_memory(job);
        file->base.code.files.items[mapping.file - 1].is_function = true;
    }
    return body.overrun || add_mapping(file, origin.ts, KERNEL_PID, mapping, job);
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
        return body.overrun || record->misc & MISC_NOT_A_BIRTH || add_change(file, change, job);
    }
    change.tid = (int32_t)binary_number(&body, 4);
    if (record->type != PERF_COMM)
        return note_mapping(file, record, body, change, job);
    change.kind = CHANGE_NAME;
    change.value = strings_intern(&file->tasks.names, until_nul(body.rest));
    return change.value ? body.overrun || add_change(file, change, job) : job_no_memory(job);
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
    if (record->type < PERF_TYPE_LIMIT)
        file->has_record[record->type] = true;
    switch (record->type) {
    case PERF_COMM:
    case PERF_FORK:
    case PERF_MMAP:
    case PERF_MMAP2:
        return note_task(file, record, job);
    case PERF_KSYMBOL:
        return note_loaded_code(file, record, job);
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
