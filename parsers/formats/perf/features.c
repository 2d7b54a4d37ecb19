/* Makes use of the header's parts, once all of them have been found. */
#include "parsers/events/perf_names.h"
#include "parsers/formats/perf/file.h"
#include "parsers/symbols/kallsyms.h"

#include <inttypes.h>
#include <stdio.h>

static struct span string_of(struct binary feature)
{
    return until_nul(binary_sized(&feature, 4));
}

static void read_event_names(struct perf_file *file)
{
    struct binary list = perf_feature(file, FEATURE_EVENT_NAMES);
    uint64_t count = binary_number(&list, 4), attr_size = binary_number(&list, 4);
    struct span lines = simpleperf_meta(file, SPAN("event_type_info"));
    for (size_t i = 0; i < file->attrs.all.count; i++) {
        binary_bytes(&list, attr_size);
        uint64_t ids = binary_number(&list, 4);
        struct span name = until_nul(binary_sized(&list, 4)), line = span_take_until(&lines, '\n');
        binary_bytes(&list, 8 * ids);
        file->attrs.all.items[i].name = i < count ? name : span_take_until(&line, ',');
    }
}

/* For a file that names no events. */
static struct span name_by_number(const struct attr *attr, char *room, size_t size)
{
    static const char *const common[][6] = {
        [ATTR_HARDWARE] = {"cycles", "instructions", "cache-references", "cache-misses", "branches",
                           "branch-misses"},
        [ATTR_SOFTWARE] = {"cpu-clock", "task-clock", "page-faults", "context-switches", "cpu-migrations",
                           "minor-faults"},
    };
    if (attr->type < COUNT_OF(common) && attr->config < COUNT_OF(*common))
        return span_of(common[attr->type][attr->config]);
    snprintf(room, size, "event-%" PRIu32 "-0x%" PRIx64, attr->type, attr->config);
    return span_of(room);
}

static const struct schema *schema_of(const struct perf_file *file, const struct attr *attr, struct span name)
{
    enum { LONGEST_NAME = 256 };
    char room[48];
    /* A name with a blank could pass for that of a RECORD_DATA. */
    if (!name.size || span_find_char(name, ' '))
        name = name_by_number(attr, room, sizeof room);
    return schemas_get(file->base.schemas, span_front(name, LONGEST_NAME));
}

/* Counters whose names differ only in what is left out, as cycles and cycles:u, keep their whole names. */
static bool name_attrs(struct perf_file *file)
{
    struct attr *attrs = file->attrs.all.items;
    struct map first_by_name = {0};
    bool ok = true;
    for (uint32_t i = 0; ok && i < file->attrs.all.count; i++) {
        struct attr *attr = &attrs[i];
        struct span name = attr->type == ATTR_TRACEPOINT ? perf_tracepoint_name(attr->name) : SPAN("");
        attr->schema = schema_of(file, attr, name.size ? name : perf_counter_name(attr->name));
        if (!(ok = attr->schema != NULL))
            break;
        attr->is_off_cpu = span_equals(attr->schema->name, SPAN(OFF_CPU_EVENT));
        file->has_fork_events |= !attr->is_thinned && is_one_of(name, "task_newtask sched_process_fork");
        file->base.code.needs_unwinding |= attr_copies_stacks(attr);
        struct map_key key = {attr->schema->id};
        uint32_t first = map_get(&first_by_name, key);
        if (!first)
            ok = map_put(&first_by_name, key, i + 1);
        else if (!name.size && !span_equals(attrs[first - 1].name, attr->name))
            ok = (attr->schema = schema_of(file, attr, attr->name)) &&
                 (attrs[first - 1].schema = schema_of(file, &attrs[first - 1], attrs[first - 1].name));
    }
    map_free(&first_by_name);
    return ok;
}

/* Before it noted their sizes, perf filled short ids up with zeros. */
static struct span build_id_in(struct span room, uint64_t misc)
{
    struct span id = span_front(room, BUILD_ID_SIZE);
    if (misc & MISC_HAS_BUILD_ID_SIZE)
        return span_front(id, (uint8_t)room.at[BUILD_ID_SIZE]);
    while (id.size && !load_u32(span_end(id) - 4))
        id.size -= 4;
    return id;
}

static bool read_build_ids(struct perf_file *file)
{
    enum { PID_SIZE = 4, ID_ROOM = 24 };
    struct recorded_code *code = &file->base.code;
    for (struct binary list = perf_feature(file, FEATURE_BUILD_IDS); list.rest.size && !list.overrun;) {
        binary_number(&list, 4);
        uint64_t misc = binary_number(&list, 2), size = binary_number(&list, 2);
        struct binary entry = {binary_bytes(&list, size - RECORD_HEADER_SIZE)};
        binary_bytes(&entry, PID_SIZE);
        struct span room = binary_bytes(&entry, ID_ROOM), path = until_nul(entry.rest);
        if (entry.overrun)
            continue;
        struct span id = build_id_in(room, misc);
        if ((misc & MISC_MODE) == MODE_KERNEL &&
            (span_equals(path, SPAN(KERNEL_FILE)) || span_find(path, SPAN("vmlinux"))))
            code->kernel.build_id = id;
        code_file_id number = code_file_get(code, path, SPAN(""), 0);
        if (!number)
            return false;
        struct code_file *named = &code->files.items[number - 1];
        named->is_ambiguous |= named->build_id.size && !span_equals(named->build_id, id);
        named->build_id = id;
    }
    return true;
}

static struct span own_names(const struct perf_file *file, enum name_kind kind)
{
    struct span part = file->tracing_data.parts[part_of_names(kind)], lines = SPAN("");
    if (part.size)
        tracing_data_names(part, kind, file->tracing_data.big_endian, &lines);
    return kind == NAMES_SYMBOLS && !lines.size ? perf_feature(file, FEATURE_KALLSYMS).rest : lines;
}

static bool load_names(void *owner, enum name_kind kind, struct buffer *storage, struct span *text,
                       struct job *job)
{
    const struct perf_file *file = owner;
    const struct recorded_code *code = &file->base.code;
    if (kind == NAMES_SYMBOLS && code->kernel.names)
        kallsyms_load(&code->kernel, code->sources, storage, job);
    else
        buffer_append(storage, own_names(file, kind));
    *text = buffer_span(storage);
    return job->status == JOB_OK && (!storage->failed || job_no_memory(job));
}

static void describe_kernel(struct perf_file *file)
{
    const struct tasks *tasks = &file->tasks;
    struct recorded_kernel *kernel = &file->base.code.kernel;
    kernel->release = file->base.facts.kernel;
    /* Old versions of perf, and simpleperf on request, put the whole table in the file. */
    if (kallsyms_address_of(own_names(file, NAMES_SYMBOLS), SPAN("_stext")))
        return;
    kernel->names = file->names;
    kernel->is_printed = file->tracepoints != NULL;
    kernel->needs_names =
        file->has_kernel_samples && !file->base.code.files.items[file->kernel_file - 1].listed.count;
    /* Where perf did not know the kernel's end, it took that of memory, or the first module's start. */
    uint64_t end = kernel->anchor_address + kernel->size;
    if (!kernel->build_id.size || kernel->size >= INT32_MAX || end + 1 <= 1 ||
        mapping_at(&tasks->mappings, history_at(&tasks->spaces_by_pid, KERNEL_PID, 0), end))
        kernel->size = 0;
}

static bool open_formats(struct perf_file *file, struct job *job)
{
    bool needed = false;
    for (size_t i = 0; i < file->attrs.all.count; i++)
        needed |= attr_has_records(&file->attrs.all.items[i]);
    if (!needed) {
        kernel_names_init(file->names = &file->own_names, load_names, file);
        return true;
    }
    if (!tracing_data_read(perf_feature(file, FEATURE_TRACING_DATA).rest, &file->tracing_data))
        return job_fail(job,
                        "the perf.data is truncated or corrupt: it lacks the formats of its tracepoints%s",
                        file->is_pipe ? "" : ", which perf writes at its end");
    file->tracepoints =
        tracepoints_open(&file->tracing_data, "perf.data", file->base.schemas, load_names, file, job);
    if (file->tracepoints)
        file->names = tracepoints_names(file->tracepoints);
    return file->tracepoints != NULL;
}

bool perf_apply_features(struct perf_file *file, struct job *job)
{
    if (!file->attrs.all.count)
        return job_fail(job, "the perf.data is truncated or corrupt: it describes no event");
    struct binary cpus = perf_feature(file, FEATURE_CPUS);
    uint64_t available = binary_number(&cpus, 4);
    file->base.facts = (struct file_facts){"perf.data", string_of(perf_feature(file, FEATURE_RELEASE)),
                                           string_of(perf_feature(file, FEATURE_MACHINE)),
                                           available <= CPU_LIMIT ? (uint32_t)available : 0};
    file->follows_some_tasks |=
        span_equals(simpleperf_meta(file, SPAN("system_wide_collection")), SPAN("false"));
    file->base.code.host = string_of(perf_feature(file, FEATURE_HOST));
    read_event_names(file);
    if (!name_attrs(file) || !read_build_ids(file))
        return job_no_memory(job);
    if (!simpleperf_read_functions(file, job) || !open_formats(file, job))
        return false;
    describe_kernel(file);
    return true;
}
