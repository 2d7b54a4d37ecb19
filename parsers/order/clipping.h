/* Leaves out the records that lie outside a window. */
#ifndef FTRACE_ORDER_CLIPPING_H
#define FTRACE_ORDER_CLIPPING_H

#include "parsers/base/window.h"
#include "parsers/events/batch.h"

/* Gives such records a kind that everyone skips. They keep their places, by which the others are found. */
void clip_batch(struct batch *batch, struct window window);

/* A loss is told only after it, so one that is told after the window may have begun inside. That shows once
 * the records are in time order. A zeroed one is ready. */
struct window_end {
    bool was_passed_by[CPU_LIMIT];
};

/* Takes the clipped records from the window's end on, in time order. True for those that still count. */
bool counts_after_window(struct window_end *end, const struct event *record);

#endif
