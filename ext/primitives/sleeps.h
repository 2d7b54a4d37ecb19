/* What a sleep was for, by the calls around it, the functions that it slept in, and what woke it. */
#ifndef FTRACE_EXT_PRIMITIVES_SLEEPS_H
#define FTRACE_EXT_PRIMITIVES_SLEEPS_H

#include "ext/primitives/wakers.h"

struct sleep {
    enum cause cause; /* unless the time goes to a waker */
    enum call call;   /* CALL_COUNT if it is in none */
    const char *detail;
    row_id culprit;
    bool inferred, ends_chain;
};

/* The step's state is Sleeping, Idle or Uninterruptible Sleep. */
struct sleep explain_sleep(struct history *history, const struct step *step);

/* By the calls that are locks. */
extern const char *const lock_labels[];

static inline bool is_lock(enum call call)
{
    return call <= CALL_MUTEX;
}

#endif
