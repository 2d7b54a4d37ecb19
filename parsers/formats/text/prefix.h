/* The columns that come before an event's name, in every layout that kernels, trace-cmd and perf print. */
#ifndef FTRACE_TEXT_PREFIX_H
#define FTRACE_TEXT_PREFIX_H

#include "parsers/events/event.h"

/* The columns before the time. They repeat from line to line. */
struct task_columns {
    int32_t tid, pid;
    uint32_t cpu; /* may be CPU_LIMIT or more */
    uint8_t context;
    bool perf;
    uint8_t comm_start, comm_size;
};

struct prefix {
    struct task_columns task;
    size_t task_size; /* of those columns' text, if only blanks and a plain time follow them; else 0 */
    int64_t ts;
    bool ticks;
    unsigned joined_flags; /* how many flags ran into the time, if that was beyond doubt; else 0 */
    struct span body;      /* the rest of the line */
};

/* trace-cmd lets a long unitless time run into the flags, whose last can be a digit too. `joined_flags` says
 * how many flags there are then. */
bool prefix_parse(struct span line, unsigned joined_flags, struct prefix *prefix);

/* Consumes "91.000250" or a unitless "91000250". */
bool take_timestamp(struct span *s, int64_t *ts, bool *ticks);

/* CONTEXT_UNKNOWN if the text is no flags column. */
enum irq_context context_of_flags(struct span flags);

/* Splits "name-123". */
bool split_task(struct span text, struct span *comm, int32_t *tid);

#endif
