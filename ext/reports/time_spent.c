#include "ext/reports/time_spent.h"

#include "parsers/base/sort.h"

#include <stdlib.h>

/* Where time that no report asks about is added up. */
enum { SPENT_OTHERWISE = ACTIVITY_COUNT };

/* A row's whole duration is added when it begins, so a sum is ahead until the row ends. */
struct thread_sums {
    struct {
        int64_t sum, ahead_until;
    } of[ACTIVITY_COUNT + 1];
    /* Both are one more than a time, so that 0 is "never". */
    uint64_t known_until, state_until;
    int64_t state_ts;             /* of the latest state */
    uint64_t earlier_state_until; /* of the states that began before that time */
};

struct sweep {
    const struct trace *trace;
    struct job *job;
    size_t next_state, next_slice;
    struct thread_sums *threads; /* of `thread_count` utids, from `first_utid` on */
    row_id first_utid, thread_count;
    const struct activities *activities;
};

static enum activity activity_of_state(enum thread_state state)
{
    static const uint8_t not_sleeping[STATE_COUNT] = {
        [STATE_UNKNOWN] = 1 + SPENT_OTHERWISE,
        [STATE_RUNNING] = 1 + SPENT_RUNNING,
        [STATE_RUNNABLE] = 1 + SPENT_RUNNABLE,
        [STATE_UNINTERRUPTIBLE] = 1 + SPENT_UNINTERRUPTIBLE,
    };
    return not_sleeping[state] ? not_sleeping[state] - 1 : SPENT_SLEEPING;
}

struct activities classify_kinds(const struct trace *trace)
{
    struct activities activities = {0};
    string_id reclaim = find_string(trace, "memreclaim"), fence_wait = find_string(trace, "fence_wait"),
              shrinker = find_string(trace, "shrinker");
    for (size_t kind = 0; kind < trace->kinds.count; kind++) {
        string_id category = trace->kinds.categories[kind];
        activities.of_kind[kind] = category == reclaim      ? SPENT_RECLAIMING
                                   : category == fence_wait ? SPENT_ON_FENCES
                                   : category == shrinker   ? SPENT_SHRINKING
                                                            : SPENT_OTHERWISE;
    }
    return activities;
}

/* NULL if the sweep is not about this thread. */
static struct thread_sums *sums_of(const struct sweep *sweep, row_id utid)
{
    return utid - sweep->first_utid < sweep->thread_count ? &sweep->threads[utid - sweep->first_utid] : NULL;
}

/* Time that is already counted, as that of a wait within a wait, is not counted again. */
static void add_time(struct thread_sums *thread, enum activity activity, struct interval time)
{
    int64_t counted_until = thread->of[activity].ahead_until;
    thread->of[activity].sum += later_of(time.end - later_of(time.ts, counted_until), 0);
    thread->of[activity].ahead_until = later_of(time.end, counted_until);
}

static void add_state(struct thread_sums *thread, const struct state_row *row)
{
    add_time(thread, activity_of_state(row->state), row->time);
    if (row->time.ts > thread->state_ts)
        thread->earlier_state_until = thread->state_until;
    thread->state_ts = row->time.ts;
    thread->state_until = (uint64_t)row->time.end + 1;
    if (row->state != STATE_UNKNOWN)
        thread->known_until = thread->state_until;
}

static inline void add_slice(struct sweep *sweep, const struct slice *slice)
{
    enum activity activity = sweep->activities->of_kind[slice->kind];
    struct thread_sums *thread = slice->utid ? sums_of(sweep, slice->utid) : NULL;
    if (thread && activity < ACTIVITY_COUNT)
        add_time(thread, activity, slice->time);
}

/* Takes in the rows that begin by `ts`. */
static void advance(struct sweep *sweep, int64_t ts)
{
    const struct state_row *states = sweep->trace->sched.states.items;
    size_t at = sweep->next_state, count = sweep->trace->sched.states.count;
    for (; at < count && states[at].time.ts <= ts && sweep_continues(sweep->job, at); at++) {
        struct thread_sums *thread = sums_of(sweep, states[at].utid);
        if (thread)
            add_state(thread, &states[at]);
    }
    sweep->next_state = at;

    const struct slice *slices = sweep->trace->slices.rows.items;
    at = sweep->next_slice, count = sweep->trace->slices.rows.count;
    for (; at < count && slices[at].time.ts <= ts && sweep_continues(sweep->job, at); at++)
        add_slice(sweep, &slices[at]);
    sweep->next_slice = at;
}

static int64_t sum_at(const struct thread_sums *thread, enum activity activity, int64_t ts)
{
    return thread->of[activity].sum - later_of(thread->of[activity].ahead_until - ts, 0);
}

static void begin_period(struct sweep *sweep, struct period period, struct time_spent *spent)
{
    advance(sweep, period.time.ts);
    for (enum activity activity = 0; activity < ACTIVITY_COUNT; activity++)
        spent->in[activity] =
            sum_at(&sweep->threads[period.utid - sweep->first_utid], activity, period.time.ts);
}

static void end_period(struct sweep *sweep, struct period period, struct time_spent *spent)
{
    const struct thread_sums *thread = &sweep->threads[period.utid - sweep->first_utid];
    advance(sweep, period.time.end);
    for (enum activity activity = 0; activity < ACTIVITY_COUNT; activity++)
        spent->in[activity] = sum_at(thread, activity, period.time.end) - spent->in[activity];
    uint64_t until = thread->state_ts < period.time.end ? thread->state_until : thread->earlier_state_until;
    spent->touches_known_state = thread->known_until > (uint64_t)period.time.ts;
    spent->overlaps_state = until > (uint64_t)period.time.ts + 1;
}

static struct period period_at(struct periods periods, size_t position)
{
    const char *row = (const char *)periods.rows + position * periods.row_size;
    return (struct period){*(const struct interval *)row,
                           *(const row_id *)(row + offsetof(struct period, utid))};
}

bool measure_periods(const struct trace *trace, struct periods periods, struct time_spent *first,
                     size_t stride, struct job *job)
{
    struct activities activities = classify_kinds(trace);
    struct sweep sweep = {trace, job, .activities = &activities,
                          .threads = array_by_utid(trace, sizeof *sweep.threads, job),
                          .thread_count = (row_id)trace->threads.all.count + 1};
    VEC(int64_t) ends = {0};
    VEC(uint32_t) by_end = {0};
    bool has_room = VEC_RESERVE(&ends, periods.count) && VEC_RESERVE(&by_end, periods.count);
    sweep_check(job, has_room);
    if (sweep.threads && has_room) {
        for (size_t i = 0; i < periods.count; i++) {
            ends.items[i] = period_at(periods, i).time.end;
            by_end.items[i] = (uint32_t)i;
        }
        sort_in_job(ends.items, by_end.items, periods.count, job);
        for (size_t begun = 0, ended = 0; ended < periods.count && sweep_continues(job, begun + ended);) {
            bool begins = begun < periods.count && period_at(periods, begun).time.ts <= ends.items[ended];
            size_t position = begins ? begun++ : by_end.items[ended++];
            struct time_spent *spent = (struct time_spent *)((char *)first + position * stride);
            (begins ? begin_period : end_period)(&sweep, period_at(periods, position), spent);
        }
    }
    VEC_FREE(&ends);
    VEC_FREE(&by_end);
    free(sweep.threads);
    return job->status == JOB_OK;
}

/* The position of the first row that begins at `ts` or later. */
static size_t first_from(struct periods rows, int64_t ts)
{
    size_t low = 0;
    for (size_t high = rows.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (period_at(rows, middle).time.ts < ts)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Goes back to the thread's last state that began before the period. */
static void seek_states(struct sweep *sweep, struct period period)
{
    const struct state_row *states = sweep->trace->sched.states.items;
    size_t at = first_from(PERIODS_OF(sweep->trace->sched.states), period.time.ts);
    while (at && states[--at].utid != period.utid && sweep_continues(sweep->job, at))
        continue;
    sweep->next_state = at;
}

/* Of earlier slices, only those around this one reach into it. If the trace does not promise that, this goes
 * back to the thread's last outermost one. Returns how many it took in. */
static size_t seek_slices(struct sweep *sweep, size_t position)
{
    const struct slice *slices = sweep->trace->slices.rows.items, *slice = &slices[position];
    if (sweep->trace->slices.any_overlap) {
        size_t at = first_from(PERIODS_OF(sweep->trace->slices.rows), slice->time.ts);
        while (at && (slices[--at].utid != slice->utid || slices[at].parent) &&
               sweep_continues(sweep->job, at))
            continue;
        sweep->next_slice = at;
        return 0;
    }
    sweep->next_slice = position;
    for (row_id id = slice->parent; id; id = slices[id - 1].parent)
        add_slice(sweep, &slices[id - 1]);
    return slice->depth;
}

bool measure_slice(const struct trace *trace, const struct activities *activities, size_t position,
                   struct time_spent *spent, size_t *cost, struct job *job)
{
    /* Most of the rows are other threads', which are only passed over. */
    enum { COST_OF_SEEKING = 40, ROWS_PASSED_FOR_ONE = 8 };
    const struct slice *slice = &trace->slices.rows.items[position];
    struct period period = {slice->time, slice->utid};
    struct thread_sums thread = {0};
    struct sweep sweep = {trace,
                          job,
                          .threads = &thread,
                          .first_utid = period.utid,
                          .thread_count = 1,
                          .activities = activities};
    *spent = (struct time_spent){0};
    if (!period.utid)
        return true;
    seek_states(&sweep, period);
    size_t around = seek_slices(&sweep, position), start = sweep.next_state + sweep.next_slice;
    begin_period(&sweep, period, spent);
    end_period(&sweep, period, spent);
    *cost += COST_OF_SEEKING + around + (sweep.next_state + sweep.next_slice - start) / ROWS_PASSED_FOR_ONE;
    return job->status == JOB_OK;
}
