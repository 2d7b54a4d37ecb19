#include "ext/primitives/wakers.h"

void wakers_start(struct waker_chain *chain, struct history *history, row_id utid, int64_t end)
{
    chain->history = history;
    chain->max_depth = MAX_CHAIN_DEPTH;
    chain->depth = 0;
    chain->links[0] = (struct link){utid, end};
}

/* A worker of the kernel answers only for the time since its last rest: what it did before was other work. */
static int64_t at_work_since(struct thread_history *waker, int64_t wake_ts)
{
    const struct interval *rest = lane_row(&waker->rests, lane_seek(&waker->rests, wake_ts) - 1);
    return rest ? rest->end : INT64_MIN;
}

/* No sleep in the chain ends later than the one before it, so only equal times can bring a thread in twice.
 */
static bool has_thread(const struct waker_chain *chain, row_id utid, int64_t wake_ts)
{
    const struct link *link = &chain->links[chain->depth];
    while (link->utid != utid && link->sleep && link->sleep->time.end == wake_ts)
        link--;
    return link->utid == utid;
}

struct step wakers_look(struct waker_chain *chain, int64_t now)
{
    while (chain->links[chain->depth].end <= now)
        chain->depth--;
    const struct link *link = &chain->links[chain->depth];
    struct step step = {link->utid, link->end, &chain->history->threads.items[link->utid]};
    step.state = lane_at(&step.thread->states, now, &step.end);
    step.place = step.thread->states.last_found;
    const struct state_row *next = lane_row(&step.thread->states, step.place + 1);
    if (!step.state || step.state->state <= STATE_RUNNABLE)
        return step;
    step.is_tangled = link->sleep && step.state->time.end > link->sleep->time.end;
    if (!next || next->reason != REASON_WAKEUP)
        return step;
    step.wakeup = next;
    if (!next->waker || next->waker == step.utid)
        return step;
    int64_t since = at_work_since(&chain->history->threads.items[next->waker], next->time.ts);
    if (since > now) {
        end_by(&step.end, since);
    } else {
        step.waker = next->waker;
        step.is_tangled |= chain->depth == chain->max_depth || has_thread(chain, step.waker, next->time.ts);
    }
    return step;
}
