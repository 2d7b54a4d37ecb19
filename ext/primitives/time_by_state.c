/* How a thread spent an interval. Each thread has running sums of its time in each activity, and an
 * interval's time is the difference between those at its two ends. So a call costs the same however long that
 * is. */
#include "ext/query/row_sources.h"
#include "ext/tables/common.h"
#include "parsers/base/bisect.h"

#include <stdlib.h>

enum activity {
    /* A thread is in one of these at a time. */
    SLEEPING, /* in any state that is none of the next three */
    RUNNING,
    RUNNABLE,
    BLOCKED,
    /* Inside a slice of such a category, in whichever state. */
    RECLAIMING,
    ON_FENCES,
    SHRINKING,
    ACTIVITY_COUNT,
    NO_ACTIVITY = ACTIVITY_COUNT,
};

static const uint8_t of_state[STATE_COUNT] = {
    [STATE_RUNNING] = RUNNING, [STATE_RUNNABLE] = RUNNABLE, [STATE_UNINTERRUPTIBLE] = BLOCKED};

static const char *const categories[ACTIVITY_COUNT] = {
    [RECLAIMING] = "memreclaim", [ON_FENCES] = "fence_wait", [SHRINKING] = "shrinker"};

/* The periods of one thread in one activity follow each other, and do not overlap. */
struct period {
    int64_t ts;
    int64_t sum; /* of its own duration and those of the earlier ones */
};

struct period_list {
    struct period *items;
    uint32_t count;
    uint32_t latest; /* how many began by the time that was last asked for, since a join moves through time */
};

struct sums {
    VEC(struct period) periods;
    struct period_list (*lists)[ACTIVITY_COUNT]; /* by utid */
};

static int64_t end_of(const struct period_list *list, size_t at)
{
    return list->items[at].ts + (list->items[at].sum - (at ? list->items[at - 1].sum : 0));
}

/* Without `items`, a list only counts. Time that it has already, as that of a wait within a wait, is left
 * out. */
static inline void add_period(struct period_list *list, struct interval time)
{
    if (list->items) {
        int64_t ts = list->count ? later_of(time.ts, end_of(list, list->count - 1)) : time.ts;
        int64_t before = list->count ? list->items[list->count - 1].sum : 0;
        list->items[list->count] = (struct period){ts, before + later_of(time.end - ts, 0)};
    }
    list->count++;
}

static bool add_periods(const struct trace *trace, struct sums *sums, struct job *job)
{
    for (size_t i = 0; i < trace->sched.states.count && job_continues_at(job, i); i++) {
        const struct state_row *row = &trace->sched.states.items[i];
        if (row->state != STATE_UNKNOWN)
            add_period(&sums->lists[row->utid][of_state[row->state]], row->time);
    }
    uint8_t of_kind[MAX_SLICE_KINDS];
    for (size_t kind = 0; kind < trace->kinds.count; kind++) {
        of_kind[kind] = RECLAIMING;
        while (of_kind[kind] < NO_ACTIVITY &&
               strcmp(trace->kinds.kinds[kind]->category, categories[of_kind[kind]]) != 0)
            of_kind[kind]++;
    }
    for (size_t i = 0; i < trace->slices.rows.count && job_continues_at(job, i); i++) {
        const struct slice *slice = &trace->slices.rows.items[i];
        if (of_kind[slice->kind] != NO_ACTIVITY)
            add_period(&sums->lists[slice->utid][of_kind[slice->kind]], slice->time);
    }
    return job->status == JOB_OK;
}

static bool make_sums(struct request *request, void *made, size_t *bytes)
{
    const struct trace *trace = request->contents.trace;
    struct sums *sums = made;
    size_t threads = trace->threads.all.count + 1;
    if (!(sums->lists = calloc(threads, sizeof *sums->lists)) ||
        !VEC_RESERVE(&sums->periods, trace->sched.states.count + trace->slices.rows.count))
        return job_no_memory(&request->job);
    if (!add_periods(trace, sums, &request->job))
        return false;
    for (size_t utid = 0; utid < threads; utid++) {
        for (struct period_list *list = sums->lists[utid]; list < sums->lists[utid] + ACTIVITY_COUNT;
             list++) {
            list->items = sums->periods.items + sums->periods.count;
            sums->periods.count += list->count;
            list->count = 0;
        }
    }
    *bytes = VEC_BYTES(&sums->periods) + threads * sizeof *sums->lists;
    return add_periods(trace, sums, &request->job);
}

static void free_sums(void *made)
{
    struct sums *sums = made;
    VEC_FREE(&sums->periods);
    free(sums->lists);
}

/* The time up to `ts`. */
static int64_t sum_at(struct period_list *list, int64_t ts)
{
    enum { NEAR = 4 };
    size_t low = list->latest > NEAR ? list->latest - NEAR : 0, high = list->latest + NEAR;
    low = low && list->items[low].ts <= ts ? low : 0;
    high = high < list->count && list->items[high].ts > ts ? high : list->count;
    size_t begun = list->latest = (uint32_t)BISECT(i, low, high, list->items[i].ts <= ts);
    return begun ? list->items[begun - 1].sum - later_of(end_of(list, begun - 1) - ts, 0) : 0;
}

enum { OF_UTID, FROM_TS, TO_TS };

static bool list_times(struct request *request, struct result *result)
{
    static const struct recipe recipe = {sizeof(struct sums), make_sums, free_sums};
    int64_t utid, from, to, dur, shift = request->contents.shift;
    if (!request_integer(request, FROM_TS, &from) || !request_integer(request, TO_TS, &to))
        return request_refuse(request, "from_ts and to_ts must be whole numbers of nanoseconds");
    if (to < from)
        return request_refuse(request, "to_ts is before from_ts; pass an end, not a duration");
    if (__builtin_sub_overflow(to, from, &dur) || __builtin_sub_overflow(from, shift, &from) ||
        __builtin_sub_overflow(to, shift, &to))
        return request_refuse(request, "the interval is too long for an INTEGER");
    if (!request_integer(request, OF_UTID, &utid) || utid < 1 ||
        (uint64_t)utid > request->contents.trace->threads.all.count)
        return true;
    struct sums *sums = made_from_trace(request, &recipe);
    if (!sums)
        return false;
    int64_t spent[ACTIVITY_COUNT], unknown = dur;
    bool is_seen = false;
    for (enum activity activity = 0; activity < ACTIVITY_COUNT; activity++) {
        struct period_list *list = &sums->lists[utid][activity];
        int64_t before = sum_at(list, from);
        spent[activity] = sum_at(list, to) - before;
        if (activity <= BLOCKED) {
            is_seen |= list->latest && end_of(list, list->latest - 1) >= from;
            unknown -= spent[activity];
        }
    }
    for (enum activity activity = 0; activity < ACTIVITY_COUNT; activity++)
        result_add(result, is_seen || activity > BLOCKED ? spent[activity] : NULL_KEY);
    result_add(result, unknown);
    return true;
}

static const struct column columns[] = {
    RESULT_INTEGER(RUNNING, "running_dur",
                   "Time on a CPU. Like the next three, NULL if no state of the thread is known then.",
                   SPREAD_BROAD),
    RESULT_INTEGER(RUNNABLE, "runnable_dur", "Time waiting for a CPU.", SPREAD_BROAD),
    RESULT_INTEGER(SLEEPING, "sleeping_dur", "Time in any sleep but the uninterruptible.", SPREAD_BROAD),
    RESULT_INTEGER(BLOCKED, "blocked_dur", "Time in uninterruptible sleep.", SPREAD_BROAD),
    RESULT_INTEGER(ACTIVITY_COUNT, "unknown_dur", "What those four leave of the interval.", SPREAD_BROAD),
    RESULT_INTEGER(RECLAIMING, "reclaim_dur", "Time in direct reclaim or as kswapd, in whichever state.",
                   SPREAD_BROAD),
    RESULT_INTEGER(ON_FENCES, "fence_wait_dur", "Time waiting on fences, in whichever state.", SPREAD_BROAD),
    RESULT_INTEGER(SHRINKING, "shrinker_dur", "Time in slab shrinkers, in whichever state.", SPREAD_BROAD),
};

const struct table time_by_state_table = {
    .name = "time_by_state",
    .description = "One row with the time that a thread spent in each state during an interval.",
    .columns = columns,
    .column_count = COUNT_OF(columns),
    .relative_size = 1e-9,
    .list_rows = list_times,
    .source = &fresh_rows,
    .arguments = {{"of_utid", "INTEGER"}, {"from_ts", "INTEGER"}, {"to_ts", "INTEGER"}},
    .example = "s.utid, s.ts, s.end_ts",
};
