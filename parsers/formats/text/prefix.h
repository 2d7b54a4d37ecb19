/* The columns that come before an event's name, in every layout that kernels, trace-cmd and perf print. */
#ifndef FTRACE_TEXT_PREFIX_H
#define FTRACE_TEXT_PREFIX_H

#include "parsers/events/event.h"

/* The columns before the time. They repeat from line to line. */
struct task_columns {
    int32_t tid, pid;
    uint16_t cpu; /* CPU_LIMIT if it is too high; NO_CPU if perf printed none */
    uint8_t comm_size, context : 3, instance : 5, comm_start;
    bool perf;
};

struct prefix {
    struct task_columns task;
    size_t task_size; /* of those columns' text, if only blanks and a plain time follow them; else 0 */
    int64_t ts;       /* TIME_LIMIT for a total of `perf record --off-cpu` */
    bool ticks;
    unsigned joined_flags; /* how many flags ran into the time, if that was beyond doubt; else 0 */
    struct span body;      /* the rest of the line */
};

static inline struct span without_line_ending(struct span line)
{
    while (line.size && (line.at[line.size - 1] == '\r' || line.at[line.size - 1] == '\0'))
        line.size--;
    return line;
}

/* Whether a line that is no event shows that it is a damaged one. */
bool holds_part_of_prefix(struct span line);

/* Whether two lines were run together: a CPU, a time and an event's name follow each other in it, and it has
 * the padding that every tool gives those columns. */
bool holds_another_event(struct span payload);

/* Some tools let a long time run into the flags, whose last can be a digit too. `joined_flags` says
 * how many flags there are then. */
bool prefix_parse(struct span line, unsigned joined_flags, struct prefix *prefix);

/* Consumes "91.000250" or a unitless "91000250". */
bool take_timestamp(struct span *s, int64_t *ts, bool *ticks);

/* CONTEXT_UNKNOWN if the text is no flags column. */
enum irq_context context_of_flags(struct span flags);

/* Splits "name-123". */
bool split_task(struct span text, struct span *comm, int32_t *tid);

#endif
