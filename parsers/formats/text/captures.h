/* Finds out whether a file of several captures has two that cover one CPU at the same time. Sorting by time
 * weaves those into one history that never happened. */
#ifndef FTRACE_TEXT_CAPTURES_H
#define FTRACE_TEXT_CAPTURES_H

#include "parsers/events/batch.h"

/* A zeroed one is empty. */
struct captures {
    VEC(struct cpu_stretch) stretches;
    VEC(uint32_t) latest_by_cpu; /* from 1 */
    size_t first_of_capture;     /* the stretches from here on are those of the current capture */
};

/* Takes the file's batches in order. False if memory ran out. */
bool captures_add(struct captures *captures, const struct batch *batch, bool only_events);

/* After the last batch: a CPU that two captures cover at once, or NO_CPU. */
unsigned captures_find_overlap(struct captures *captures);

void captures_free(struct captures *captures);

#endif
