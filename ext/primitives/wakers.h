/* The chain of wakers: while a thread sleeps, its time goes to the thread that woke it, and so on down.
 *
 * A caller moves forward in time. At each time it looks at the chain's end, and either takes that step or
 * follows its waker and looks again. */
#ifndef FTRACE_EXT_PRIMITIVES_WAKERS_H
#define FTRACE_EXT_PRIMITIVES_WAKERS_H

#include "ext/primitives/history.h"

enum { MAX_CHAIN_DEPTH = 1000 };

struct link {
    row_id utid;
    int64_t end;                   /* it is the chain's until then */
    const struct state_row *sleep; /* of the link before, which it ended; NULL for the first */
};

struct waker_chain {
    struct history *history;
    size_t max_depth, depth;
    struct link links[MAX_CHAIN_DEPTH + 1];
};

/* What the thread at the chain's end is doing. */
struct step {
    row_id utid;
    int64_t end; /* the caller may bring it forward before it follows */
    struct thread_history *thread;
    const struct state_row *state;  /* NULL if the thread was not seen */
    size_t place;                   /* of that state in its lane */
    const struct state_row *wakeup; /* the Runnable state that ends a sleep, if there is one */
    row_id waker;                   /* 0 unless a thread ended the sleep, and was at work by now */
    /* The sleep cannot be explained: the thread woke another in it, as if by lost events, or the wakers go in
     * a circle, or the chain is as long as it may get. */
    bool is_tangled;
};

void wakers_start(struct waker_chain *chain, struct history *history, row_id utid, int64_t end);

/* `now` is before the chain's `end`, and not before the last call's. */
struct step wakers_look(struct waker_chain *chain, int64_t now);

/* The step has a waker, and is not tangled. */
static inline void wakers_follow(struct waker_chain *chain, const struct step *step)
{
    chain->links[++chain->depth] = (struct link){step->waker, step->end, step->state};
}

#endif
