#include "parsers/formats/perf/tasks.h"

#include "parsers/base/bisect.h"
#include "parsers/base/merge_sort.h"

/* From `ts` on, the task or process `number` has `value`. */
struct period {
    int64_t ts;
    int32_t number;
    uint32_t value;
};

/* NULL if it has none yet. */
static struct period *latest_period(const struct history *history, int32_t number)
{
    uint32_t place = map_get(&history->latest, (struct map_key){.c = (uint32_t)number});
    return place ? &history->periods.items[place - 1] : NULL;
}

static uint32_t latest_value(const struct history *history, int32_t number)
{
    const struct period *period = latest_period(history, number);
    return period ? period->value : 0;
}

static bool begin_period(struct history *history, int64_t ts, int32_t number, uint32_t value)
{
    return VEC_PUSH(&history->periods, (struct period){ts, number, value}) &&
           map_put(&history->latest, (struct map_key){.c = (uint32_t)number},
                   (uint32_t)history->periods.count);
}

/* The number holds from the task's birth, though only a later tracepoint shows it. */
static bool learn_kernel_tid(struct history *history, const struct task_change *change)
{
    struct period *life = latest_period(history, change->tid);
    if (life && !life->value)
        life->value = change->value;
    return (life && life->value == change->value) ||
           begin_period(history, life ? change->ts : 0, change->tid, change->value);
}

static bool apply_fork(struct tasks *tasks, const struct task_change *fork)
{
    struct history *names = &tasks->names_by_tid, *spaces = &tasks->spaces_by_pid;
    return begin_period(names, fork->ts, fork->tid, latest_value(names, fork->parent_tid)) &&
           (!tasks->in_namespace || begin_period(&tasks->kernel_tids, fork->ts, fork->tid, 0)) &&
           (fork->pid == fork->parent_pid ||
            begin_period(spaces, fork->ts, fork->pid, latest_value(spaces, fork->parent_pid)));
}

/* An exec keeps the mappings: until it returns, the user's frames are those of the old program. */
static bool apply_change(struct tasks *tasks, const struct task_change *change)
{
    if (change->kind == CHANGE_NAME)
        return begin_period(&tasks->names_by_tid, change->ts, change->tid, change->value);
    if (change->kind == CHANGE_FORK)
        return apply_fork(tasks, change);
    if (change->kind == CHANGE_KERNEL_TID)
        return learn_kernel_tid(&tasks->kernel_tids, change);
    address_space space = latest_value(&tasks->spaces_by_pid, change->pid);
    return mappings_apply(&tasks->mappings, &space, change->value) &&
           begin_period(&tasks->spaces_by_pid, change->ts, change->pid, space);
}

static int compare_changes(const void *a, const void *b, const void *unused)
{
    (void)unused;
    return ORDER_OF(((const struct task_change *)a)->ts, ((const struct task_change *)b)->ts);
}

static int compare_periods(const void *a, const void *b, const void *unused)
{
    (void)unused;
    return ORDER_OF(((const struct period *)a)->number, ((const struct period *)b)->number);
}

static bool settle_history(struct history *history, struct job *job)
{
    map_free(&history->latest);
    return merge_sort(history->periods.items, history->periods.count,
                      (struct ordering){sizeof(struct period), compare_periods}, job);
}

bool tasks_settle(struct tasks *tasks, struct job *job)
{
    bool ok = mappings_prepare(&tasks->mappings, job) &&
              merge_sort(tasks->changes.items, tasks->changes.count,
                         (struct ordering){sizeof(struct task_change), compare_changes}, job);
    for (size_t i = 0; ok && i < tasks->changes.count; i++)
        ok =
            job_continues_at(job, i) && (apply_change(tasks, &tasks->changes.items[i]) || job_no_memory(job));
    VEC_FREE(&tasks->changes);
    return ok && settle_history(&tasks->names_by_tid, job) && settle_history(&tasks->kernel_tids, job) &&
           settle_history(&tasks->spaces_by_pid, job);
}

uint32_t history_at(const struct history *history, int32_t number, int64_t ts)
{
    const struct period *all = history->periods.items;
    size_t end = BISECT(i, 0, history->periods.count,
                        all[i].number < number || (all[i].number == number && all[i].ts <= ts));
    return end && all[end - 1].number == number ? all[end - 1].value : 0;
}

size_t tasks_bytes(const struct tasks *tasks)
{
    return strings_bytes(&tasks->names) + mappings_bytes(&tasks->mappings) +
           VEC_BYTES(&tasks->names_by_tid.periods) + VEC_BYTES(&tasks->kernel_tids.periods) +
           VEC_BYTES(&tasks->spaces_by_pid.periods);
}

static void free_history(struct history *history)
{
    VEC_FREE(&history->periods);
    map_free(&history->latest);
}

void tasks_free(struct tasks *tasks)
{
    strings_free(&tasks->names);
    mappings_free(&tasks->mappings);
    VEC_FREE(&tasks->changes);
    free_history(&tasks->names_by_tid);
    free_history(&tasks->kernel_tids);
    free_history(&tasks->spaces_by_pid);
}
