/* What the model's tables have in common. */
#ifndef FTRACE_MODEL_ROWS_H
#define FTRACE_MODEL_ROWS_H

#include "parsers/base/strings.h"
#include "parsers/model/context.h"

struct trace;
struct thread;
struct cpu;

/* A row's position plus one, so that 0 is "none". Once the trace is finished, it is the row's id. */
typedef uint32_t row_id;
#define ROW(vec, id) (&(vec).items[(id)-1])

/* The first member of every row that has a duration. */
struct interval {
    int64_t ts, end;
};

/* The `end` of a row that has none yet. */
#define STILL_OPEN (-1)

static inline int64_t later_of(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

/* Nearly all rows are added in time order. This remembers the others, so that only they need sorting. */
struct row_order {
    int64_t latest_ts;
    VEC(uint32_t) late; /* positions, ascending */
};

/* Call for each row that is added. False if memory ran out. */
static inline bool row_order_note(struct row_order *order, size_t position, int64_t ts)
{
    if (UNLIKELY(ts < order->latest_ts))
        return VEC_PUSH(&order->late, (uint32_t)position);
    order->latest_ts = ts;
    return true;
}

/* The numbers from 0, for free(). NULL if memory ran out. */
uint32_t *own_positions(size_t count);

/* Sorts the rows by ts, stably. If `moved_to` is given, it must hold each row's own position, and is updated
 * to its new one. False if memory ran out. */
bool row_order_restore(struct row_order *order, void *rows, size_t row_size, uint32_t *moved_to);

#endif
