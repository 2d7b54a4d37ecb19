#include "ext/primitives/causes.h"

#include "parsers/families/cgroup.h"

/* Reclaim holds a thread in any state. Compaction leaves out its waits for a CPU, and a fence is waited for
 * only asleep. */
static bool is_stalled(const struct stall *stall, const struct state_row *state)
{
    if (!state || stall->cause == CAUSE_RECLAIM)
        return true;
    return state->state != STATE_RUNNABLE && (state->state != STATE_RUNNING || stall->cause != CAUSE_FENCE);
}

static bool find_interrupt(struct history *history, unsigned cpu, struct part *part)
{
    if (cpu >= history->cpus.count)
        return false;
    const struct irq_slice *irq =
        lane_at(&history->cpus.items[cpu].interrupts, part->time.ts, &part->time.end);
    if (irq) {
        part->cause = CAUSE_INTERRUPT;
        part->detail = irq->name ? strings_text(&history->trace->strings, irq->name).at : NULL;
    }
    return irq;
}

/* Only the fair class has limits by cgroup. */
static const char *limit_of(struct history *history, const struct step *step)
{
    int priority = priority_near(history, step->thread, step->place);
    if (priority != UNKNOWN_PRIORITY && priority < FIRST_FAIR_PRIORITY)
        return priority < 0 ? "deadline runtime" : "real-time runtime";
    string_id cgroup = thread_cgroup(history->trace, *ROW(history->trace->threads.all, step->utid));
    return cgroup ? strings_text(&history->trace->strings, cgroup).at : NULL;
}

static void explain_runnable(struct history *history, const struct step *step, struct part *part)
{
    if (is_throttled(history, step->state)) {
        part->cause = CAUSE_THROTTLED;
        part->detail = limit_of(history, step);
        part->inferred = true;
        return;
    }
    uint16_t cpu = queue_at(step->thread, step->place, part->time.ts, &part->time.end);
    if (find_interrupt(history, cpu, part))
        return;
    struct cpu_turn turn = cpu_turn_at(history, cpu, part->time.ts);
    end_by(&part->time.end, turn.time.end);
    const struct thread *other = turn.stay ? *ROW(history->trace->threads.all, turn.stay->utid) : NULL;
    bool serves_softirqs = other && span_starts_with(other->name_text, SPAN("ksoftirqd/"));
    part->cause = serves_softirqs ? CAUSE_INTERRUPT : CAUSE_CPU;
    part->detail = serves_softirqs ? "ksoftirqd" : NULL;
    part->culprit = other && !serves_softirqs ? other->utid : 0;
}

/* False if the time goes to the waker, which is then the chain's end. */
static bool explain_asleep(struct explainer *explainer, struct step *step, struct part *part)
{
    struct waker_chain *chain = &explainer->chain;
    struct sleep sleep = explain_sleep(chain->history, step);
    if (!chain->depth)
        part->call = explainer->call = sleep.call;
    if (step->is_tangled && !sleep.ends_chain)
        return true;
    if (!step->waker || sleep.ends_chain ||
        (!chain->depth && explainer->follows && !explainer->follows(chain->history, step, sleep.call))) {
        part->cause = sleep.cause;
        part->detail = sleep.detail;
        part->culprit = sleep.culprit;
        part->inferred = sleep.inferred;
        return true;
    }
    if (chain->depth <= explainer->lock_depth)
        explainer->lock_depth =
            chain->depth + (is_lock(sleep.call) || (!chain->depth && sleep.call == CALL_BINDER));
    wakers_follow(chain, step);
    return false;
}

static bool is_dead_at(const struct thread_history *thread, int64_t ts)
{
    const struct state_row *last = lane_row(&thread->states, thread->states.rows.count - 1);
    return last && last->state >= STATE_ZOMBIE && last->time.ts <= ts;
}

struct part explain(struct explainer *explainer, int64_t now)
{
    struct waker_chain *chain = &explainer->chain;
    struct step *step = &explainer->step;
    for (;;) {
        *step = wakers_look(chain, now);
        const struct stall *stall = lane_at(&step->thread->stalls, now, &step->end);
        struct part part = {{now, step->end},
                            step->utid,
                            .state = step->state,
                            .depth = (uint16_t)chain->depth,
                            .call = chain->depth ? explainer->call : CALL_COUNT};
        enum thread_state state = step->state ? step->state->state : STATE_UNKNOWN;
        if (stall && is_stalled(stall, step->state)) {
            part.cause = stall->cause;
            part.detail = stall->detail;
            part.stall = stall->slice;
        } else if (state == STATE_RUNNING) {
            part.cause = CAUSE_RUNNING;
            find_interrupt(chain->history, step->state->cpu, &part);
        } else if (state == STATE_RUNNABLE) {
            explain_runnable(chain->history, step, &part);
        } else if (state == STATE_UNKNOWN) {
            part.cause = is_dead_at(step->thread, now) ? CAUSE_STOPPED : CAUSE_UNKNOWN;
        } else if (state >= STATE_STOPPED) {
            part.cause = CAUSE_STOPPED;
        } else if (!explain_asleep(explainer, step, &part)) {
            continue;
        }
        return part;
    }
}
