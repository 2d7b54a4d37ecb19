/* Makes use of the header's parts, once all of them have been found. */
#include "parsers/events/perf_names.h"
#include "parsers/formats/perf/file.h"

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

static bool name_attr(struct perf_file *file, struct attr *attr)
{
    enum { LONGEST_NAME = 256 };
    char room[48];
    bool has_system;
    struct span name =
        attr->name.size ? perf_event_name(span_front(attr->name, LONGEST_NAME), &has_system) : SPAN("");
    /* A name with a blank could pass for that of a RECORD_DATA. */
    if (!name.size || span_find_char(name, ' '))
        name = name_by_number(attr, room, sizeof room);
    file->has_fork_events |= is_one_of(name, "task_newtask sched_process_fork");
    return (attr->schema = schemas_get(file->base.schemas, name)) != NULL;
}

static void find_kernel_build_id(struct perf_file *file)
{
    enum { PID_SIZE = 4, ID_ROOM = 24, LONGEST_ID = 20 };
    for (struct binary list = perf_feature(file, FEATURE_BUILD_IDS); list.rest.size && !list.overrun;) {
        binary_number(&list, 4);
        uint64_t misc = binary_number(&list, 2), size = binary_number(&list, 2);
        struct binary entry = {binary_bytes(&list, size - RECORD_HEADER_SIZE)};
        binary_bytes(&entry, PID_SIZE);
        struct span id = binary_bytes(&entry, ID_ROOM), path = until_nul(entry.rest);
        bool is_kernel = span_equals(path, SPAN(KERNEL_FILE)) || span_find(path, SPAN("vmlinux"));
        if (!entry.overrun && (misc & MISC_MODE) == MODE_KERNEL && is_kernel)
            file->kernel.build_id =
                span_front(span_front(id, LONGEST_ID),
                           misc & MISC_HAS_BUILD_ID_SIZE ? (uint8_t)id.at[LONGEST_ID] : LONGEST_ID);
    }
}

static bool open_formats(struct perf_file *file, struct job *job)
{
    bool needed = false;
    for (size_t i = 0; i < file->attrs.all.count; i++)
        needed |= attr_has_records(&file->attrs.all.items[i]);
    if (!needed) {
        kernel_names_init(file->names = &file->own_names, perf_load_names, file);
        return true;
    }
    if (!tracing_data_read(perf_feature(file, FEATURE_TRACING_DATA).rest, &file->tracing_data))
        return job_fail(job,
                        "the perf.data is truncated or corrupt: it lacks the formats of its tracepoints%s",
                        file->is_pipe ? "" : ", which perf writes at its end");
    file->tracepoints =
        tracepoints_open(&file->tracing_data, "perf.data", file->base.schemas, perf_load_names, file, job);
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
    find_kernel_build_id(file);
    read_event_names(file);
    for (size_t i = 0; i < file->attrs.all.count; i++) {
        if (!name_attr(file, &file->attrs.all.items[i]))
            return job_no_memory(job);
    }
    return open_formats(file, job);
}
