/* The kernel's `trace` file goes on for as long as events come faster than it is read. */
#ifndef FTRACE_INPUT_TRACEFS_H
#define FTRACE_INPUT_TRACEFS_H

#include <stdint.h>

/* How many events the buffer behind an open `trace` file holds now. -1 for any other file. */
int64_t tracefs_count_events(int descriptor);

#endif
