/* A call stack is kept as the trace gives it, and its frames are listed only when a query asks for them. */
#ifndef FTRACE_PERFETTO_STACKS_H
#define FTRACE_PERFETTO_STACKS_H

#include "parsers/formats/perfetto/file.h"

/* These set a record's stack, and are false if memory ran out. The first takes the number of an interned
 * stack, and the second a track event's own list of frames. */
bool set_interned_stack(struct event *record, uint32_t generation, uint64_t number, struct arena *arena);
bool set_inline_stack(struct event *record, struct span frames, struct arena *arena);

/* Takes the names that `traceconv symbolize` found for one file. False if memory ran out. */
bool add_module_symbols(struct interned *interned, struct span module);

void list_stack_frames(struct format_file *file, struct span stack, struct namer *namer);

#endif
