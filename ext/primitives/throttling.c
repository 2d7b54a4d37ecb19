/* Which waits for a CPU were imposed by a limit. The kernel traces no throttling, but it leaves marks:
 *
 * - The scheduler picks the idle task while the thread is runnable. Nothing else makes it do that.
 * - The thread's long waits end right after the timer that refills a cgroup's quota.
 * - It waits behind far weaker threads for longer than their turn, and comes back on the beat of a period.
 * - It was woken on an idle CPU, yet starts only together with a thread that was throttled. */
#include "ext/primitives/history.h"
#include "parsers/base/sort.h"
#include "parsers/model/quota_refills.h"

#define MS INT64_C(1000000)

#define SHORTEST_THROTTLE MS
#define LONGEST_WAKEUP (10 * MS)   /* of a virtual CPU, which its host can stall */
#define LONGEST_TURN (15 * MS)     /* that the scheduler gives a weak thread: a slice, and a tick at 100 Hz */
#define LONGEST_PERIOD (1000 * MS) /* that cpu.max allows */

enum { FAR_WEAKER = 10 }; /* steps of nice, which leave a ninth of the weight */

struct long_wait {
    const struct state_row *state;
    bool was_passed_over, follows_refill, was_behind_weaker, was_on_idle_cpu;
};

struct finder {
    struct history *history;
    struct row_set refills;
    VEC(struct long_wait) waits; /* of one thread */
    VEC(int64_t) gaps, throttle_ends;
    VEC(const struct state_row *) idle_waits;
    struct job *job;
};

static int64_t dur_of(const struct state_row *state)
{
    return state->time.end - state->time.ts;
}

/* The thread then waits for the next tick at most. Many cgroups' timers would make that true of any wait. */
static bool follows_refill(const struct finder *finder, const struct state_row *state)
{
    const int64_t *refills = finder->refills.items;
    size_t first = BISECT(i, 0, finder->refills.count, refills[i] < state->time.ts);
    size_t end = BISECT(i, first, finder->refills.count, refills[i] <= state->time.end);
    int64_t margin = LONGEST_TURN;
    end_by(&margin, end > first ? dur_of(state) / 3 / (int64_t)(end - first) : 0);
    return end > first && state->time.end - refills[end - 1] <= margin;
}

static bool is_far_weaker(int priority, int than)
{
    return than != UNKNOWN_PRIORITY && priority >= FIRST_FAIR_PRIORITY &&
           (than < FIRST_FAIR_PRIORITY || priority >= than + FAR_WEAKER);
}

/* Looks at a few of the CPU's turns only, since a long queue has as many as it has threads. */
static struct long_wait survey(const struct finder *finder, struct thread_history *thread, size_t place)
{
    enum { MOST_TURNS = 32 };
    struct history *history = finder->history;
    const struct state_row *state = lane_row(&thread->states, place);
    struct long_wait wait = {state, .follows_refill = follows_refill(finder, state)};
    int64_t dur = dur_of(state), idle = 0, weaker = 0;
    int priority = dur >= LONGEST_TURN ? priority_near(history, thread, place) : UNKNOWN_PRIORITY;
    for (int64_t now = state->time.ts, end; now < state->time.end; now = end) {
        end = state->time.end;
        uint16_t cpu = queue_at(thread, place, now, &end);
        struct cpu_turn turn = cpu_turn_at(history, cpu, now);
        end_by(&end, turn.time.end);
        /* A thread that was woken may not have reached the queue yet. */
        if (turn.is_idle && cpu == state->queue_cpu && turn.time.ts >= state->time.ts)
            wait.was_passed_over |= end - turn.time.ts >=
                                    (state->reason == REASON_PREEMPTED ? SHORTEST_THROTTLE : LONGEST_WAKEUP);
        if (end - now < dur / MOST_TURNS)
            end = state->time.end - now < dur / MOST_TURNS ? state->time.end : now + dur / MOST_TURNS;
        idle += turn.is_idle ? end - now : 0;
        weaker += turn.stay && is_far_weaker(turn.stay->priority, priority) ? end - now : 0;
    }
    if (state->reason == REASON_PREEMPTED) {
        struct cpu_turn next = cpu_turn_at(history, state->queue_cpu, state->time.ts);
        wait.was_passed_over |= next.is_idle && next.time.end - state->time.ts >= SHORTEST_THROTTLE;
    }
    wait.was_on_idle_cpu = idle >= dur / 4 * 3;
    wait.was_behind_weaker = weaker && idle + weaker >= dur / 4 * 3;
    return wait;
}

/* Whether the waits behind weaker threads end a whole number of periods apart. */
static bool keeps_a_beat(struct finder *finder)
{
    enum { MANY_GAPS = 5 };
    int64_t last_end = NO_TIME;
    finder->gaps.count = 0;
    for (size_t i = 0; i < finder->waits.count; i++) {
        const struct long_wait *wait = &finder->waits.items[i];
        if (!wait->was_behind_weaker && !wait->was_passed_over)
            continue;
        if (last_end != NO_TIME && !VEC_PUSH(&finder->gaps, wait->state->time.end - last_end))
            return job_no_memory(finder->job);
        last_end = wait->state->time.end;
    }
    size_t count = finder->gaps.count, misses = 0;
    if (count < 2 || !sort_in_job(finder->gaps.items, NULL, count, finder->job))
        return false;
    /* A few gaps agree more easily by chance, so they must agree better. */
    int64_t period = finder->gaps.items[(count - 1) / 2], tolerance = period / (count < MANY_GAPS ? 25 : 8);
    end_by(&tolerance, LONGEST_TURN);
    for (size_t i = 0; i < count; i++) {
        int64_t offset = finder->gaps.items[i] % period;
        misses += offset > tolerance && period - offset > tolerance;
    }
    return period <= LONGEST_PERIOD + tolerance && misses <= count / 4;
}

/* Some waits of any thread end after a refill by chance, but not most. */
static bool keeps_to_refills(const struct finder *finder)
{
    int64_t balance = 0, count = 0;
    for (size_t i = 0; i < finder->waits.count; i++) {
        const struct long_wait *wait = &finder->waits.items[i];
        balance += wait->follows_refill ? dur_of(wait->state) : -dur_of(wait->state);
        count += wait->follows_refill;
    }
    return balance > 0 && count >= 3;
}

static void set_throttled(struct history *history, const struct state_row *state)
{
    history->throttled[state - history->trace->sched.states.items] = true;
}

static bool judge_thread(struct finder *finder, struct thread_history *thread)
{
    finder->waits.count = 0;
    for (size_t place = 0; place < thread->states.rows.count; place++) {
        const struct state_row *state = lane_row(&thread->states, place);
        if (state->state == STATE_RUNNABLE && dur_of(state) >= SHORTEST_THROTTLE &&
            !VEC_PUSH(&finder->waits, survey(finder, thread, place)))
            return job_no_memory(finder->job);
        if (!job_continues_at(finder->job, place))
            return false;
    }
    bool has_beat = keeps_a_beat(finder), has_timer = keeps_to_refills(finder), ok = true;
    for (size_t i = 0; ok && i < finder->waits.count; i++) {
        const struct long_wait *wait = &finder->waits.items[i];
        if (wait->was_passed_over || (has_timer && wait->follows_refill) ||
            (has_beat && wait->was_behind_weaker)) {
            set_throttled(finder->history, wait->state);
            ok = VEC_PUSH(&finder->throttle_ends, wait->state->time.end);
        } else if (wait->was_on_idle_cpu) {
            ok = VEC_PUSH(&finder->idle_waits, wait->state);
        }
    }
    return ok ? job_continues(finder->job) : job_no_memory(finder->job);
}

bool find_throttling(struct history *history, struct job *job)
{
    struct finder finder = {history, row_set_of(history->trace, &quota_refills), .job = job};
    bool ok = true;
    for (size_t utid = 1; ok && utid < history->threads.count; utid++)
        ok = judge_thread(&finder, &history->threads.items[utid]);
    const int64_t *ends = finder.throttle_ends.items;
    size_t count = finder.throttle_ends.count;
    ok = ok && (!count || sort_in_job(finder.throttle_ends.items, NULL, count, job));
    for (size_t i = 0; ok && i < finder.idle_waits.count; i++) {
        const struct state_row *state = finder.idle_waits.items[i];
        size_t near = BISECT(at, 0, count, ends[at] < state->time.end - SHORTEST_THROTTLE);
        if (near < count && ends[near] - state->time.end <= SHORTEST_THROTTLE)
            set_throttled(history, state);
    }
    VEC_FREE(&finder.waits);
    VEC_FREE(&finder.gaps);
    VEC_FREE(&finder.throttle_ends);
    VEC_FREE(&finder.idle_waits);
    return ok;
}
