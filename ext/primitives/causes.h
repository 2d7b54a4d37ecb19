/* Splits a thread's time into parts, each with its cause and culprit. */
#ifndef FTRACE_EXT_PRIMITIVES_CAUSES_H
#define FTRACE_EXT_PRIMITIVES_CAUSES_H

#include "ext/primitives/sleeps.h"

struct part {
    struct interval time;
    row_id utid; /* at the chain's end */
    row_id culprit;
    const char *detail;
    const struct state_row *state; /* that thread's; NULL if it was not seen */
    const struct slice *stall;     /* the slice that is the cause, if one is */
    uint16_t depth;
    uint8_t cause;
    uint8_t call; /* that the asked thread slept in, or CALL_COUNT */
    bool inferred;
};

struct explainer {
    struct waker_chain chain;
    /* Optional. Says whether to follow the waker of one of the asked thread's own sleeps. */
    bool (*follows)(struct history *history, const struct step *step, enum call call);
    struct step step;  /* of the last part */
    enum call call;    /* of the first link's sleep */
    size_t lock_depth; /* how many links from the first on wait for a lock; the first may be a binder call */
};

/* The part that begins at `now`, under the rules of wakers_look. */
struct part explain(struct explainer *explainer, int64_t now);

#endif
