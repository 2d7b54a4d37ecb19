/* On which CPU's queue each runnable thread waited. */
#ifndef FTRACE_EXT_REPORTS_QUEUE_WAITS_H
#define FTRACE_EXT_REPORTS_QUEUE_WAITS_H

#include "ext/reports/sweep.h"

/* All or part of a Runnable state. */
struct queue_wait {
    struct interval time;
    row_id utid, state_id;
    row_id culprit; /* left 0 here */
    uint16_t cpu;   /* NO_CPU if it is not known */
};

/* Splits each Runnable state at its thread's migrations. The waits are in the order of their states, and
 * none is empty. */
void find_queue_waits(const struct trace *trace, struct row_list *waits, struct job *job);

#endif
