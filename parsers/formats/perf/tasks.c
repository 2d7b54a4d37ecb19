#include "parsers/formats/perf/tasks.h"

#include "parsers/base/bisect.h"
#include "parsers/base/buffer.h"
#include "parsers/base/map.h"
#include "parsers/base/sort.h"

/* A process from its fork or exec on. It also has what was mapped before that, since until an exec returns,
 * the user's frames are those of the old program. */
struct address_space {
    int64_t since;
    uint32_t parent; /* a position plus one */
};

struct mapping {
    uint64_t start, size;
    int64_t ts;
    uint32_t space; /* a position plus one */
    string_id file;
};

bool tasks_add(struct tasks *tasks, struct task_change change, struct span name, struct job *job)
{
    if (name.size && !(change.name = strings_intern(&tasks->texts, name)))
        return job_no_memory(job);
    return VEC_PUSH(&tasks->changes, change) || job_no_memory(job);
}

/* The latest values, while the changes are gone through in time order. */
struct present {
    struct map names, spaces;
};

static struct map_key key_of_number(int32_t number)
{
    return (struct map_key){.c = (uint32_t)number};
}

static bool begin_period(struct periods *periods, struct map *present, struct period period)
{
    return !period.value ||
           (VEC_PUSH(periods, period) && map_put(present, key_of_number(period.number), period.value));
}

static bool begin_space(struct tasks *tasks, struct present *present, int32_t pid, int64_t ts,
                        uint32_t parent)
{
    return VEC_PUSH(&tasks->spaces, (struct address_space){ts, parent}) &&
           begin_period(&tasks->spaces_by_pid, &present->spaces,
                        (struct period){ts, pid, (uint32_t)tasks->spaces.count});
}

static bool apply_change(struct tasks *tasks, struct present *present, const struct task_change *change)
{
    struct map_key process = key_of_number(change->pid);
    if (change->kind == CHANGE_MAP)
        return (map_get(&present->spaces, process) || begin_space(tasks, present, change->pid, 0, 0)) &&
               VEC_PUSH(&tasks->mappings, (struct mapping){change->start, change->size, change->ts,
                                                           map_get(&present->spaces, process), change->name});
    bool forks = change->kind == CHANGE_FORK;
    string_id name = forks ? map_get(&present->names, key_of_number(change->parent_tid)) : change->name;
    if (!begin_period(&tasks->names, &present->names, (struct period){change->ts, change->tid, name}))
        return false;
    if (forks && change->pid != change->parent_pid)
        return begin_space(tasks, present, change->pid, change->ts,
                           map_get(&present->spaces, key_of_number(change->parent_pid)));
    return change->kind != CHANGE_EXEC ||
           begin_space(tasks, present, change->pid, change->ts, map_get(&present->spaces, process));
}

/* Stable, and it can be interrupted. */
static bool sort_items(void *items, size_t count, size_t size,
                       int64_t (*key_at)(const void *items, size_t position), struct job *job)
{
    VEC(uint32_t) order = {0};
    struct buffer copy = {0};
    if (count < 2)
        return true;
    buffer_append(&copy, (struct span){items, count * size});
    bool ok = !copy.failed && VEC_RESERVE(&order, count);
    if (!ok)
        job_no_memory(job);
    ok = ok && sort_positions(order.items, count, key_at, items, job);
    for (size_t i = 0; ok && i < count; i++)
        memcpy((char *)items + i * size, copy.bytes + order.items[i] * size, size);
    VEC_FREE(&order);
    buffer_free(&copy);
    return ok;
}

#define SORT(vec, key_at, job) sort_items((vec).items, (vec).count, sizeof *(vec).items, key_at, job)

static int64_t time_of_change(const void *changes, size_t position)
{
    return ((const struct task_change *)changes)[position].ts;
}

static int64_t number_of_period(const void *periods, size_t position)
{
    return ((const struct period *)periods)[position].number;
}

static int64_t start_of_mapping(const void *mappings, size_t position)
{
    return (int64_t)(((const struct mapping *)mappings)[position].start ^ UINT64_C(1) << 63);
}

static int64_t space_of_mapping(const void *mappings, size_t position)
{
    return ((const struct mapping *)mappings)[position].space;
}

bool tasks_settle(struct tasks *tasks, struct job *job)
{
    struct present present = {0};
    bool ok = SORT(tasks->changes, time_of_change, job);
    for (size_t i = 0; ok && i < tasks->changes.count; i++)
        ok = job_continues_at(job, i) &&
             (apply_change(tasks, &present, &tasks->changes.items[i]) || job_no_memory(job));
    map_free(&present.names);
    map_free(&present.spaces);
    VEC_FREE(&tasks->changes);
    return ok && SORT(tasks->names, number_of_period, job) &&
           SORT(tasks->spaces_by_pid, number_of_period, job) &&
           SORT(tasks->mappings, start_of_mapping, job) && SORT(tasks->mappings, space_of_mapping, job);
}

static uint32_t value_at(const struct periods *periods, int32_t number, int64_t ts)
{
    const struct period *all = periods->items;
    size_t end =
        BISECT(i, 0, periods->count, all[i].number < number || (all[i].number == number && all[i].ts <= ts));
    return end && all[end - 1].number == number ? all[end - 1].value : 0;
}

struct span task_name_at(const struct tasks *tasks, int32_t tid, int64_t ts)
{
    return strings_text(&tasks->texts, value_at(&tasks->names, tid, ts));
}

/* Nothing records an unmapping, so the latest of those that hold the address counts. */
static const struct mapping *find_mapping(const struct tasks *tasks, uint32_t space, uint64_t address,
                                          int64_t ts)
{
    enum { MOST_OVERLAPPING = 16 };
    const struct mapping *all = tasks->mappings.items;
    size_t end = BISECT(i, 0, tasks->mappings.count,
                        all[i].space < space || (all[i].space == space && all[i].start <= address));
    const struct mapping *found = NULL;
    for (size_t i = end; i-- && end - i <= MOST_OVERLAPPING && tasks->mappings.items[i].space == space;) {
        const struct mapping *mapping = &tasks->mappings.items[i];
        if (address - mapping->start < mapping->size && mapping->ts <= ts &&
            (!found || mapping->ts > found->ts))
            found = mapping;
    }
    return found;
}

struct span mapped_file_at(const struct tasks *tasks, int32_t pid, uint64_t address, int64_t ts)
{
    enum { MOST_ANCESTORS = 16 };
    uint32_t space = value_at(&tasks->spaces_by_pid, pid, ts);
    for (int ancestors = 0; space && ancestors <= MOST_ANCESTORS; ancestors++) {
        const struct mapping *mapping = find_mapping(tasks, space, address, ts);
        if (mapping)
            return strings_text(&tasks->texts, mapping->file);
        ts = tasks->spaces.items[space - 1].since;
        space = tasks->spaces.items[space - 1].parent;
    }
    return SPAN("");
}

size_t tasks_bytes(const struct tasks *tasks)
{
    return strings_bytes(&tasks->texts) + VEC_BYTES(&tasks->names) + VEC_BYTES(&tasks->spaces_by_pid) +
           VEC_BYTES(&tasks->spaces) + VEC_BYTES(&tasks->mappings);
}

void tasks_free(struct tasks *tasks)
{
    strings_free(&tasks->texts);
    VEC_FREE(&tasks->changes);
    VEC_FREE(&tasks->names);
    VEC_FREE(&tasks->spaces_by_pid);
    VEC_FREE(&tasks->spaces);
    VEC_FREE(&tasks->mappings);
}
