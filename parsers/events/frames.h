/* Folds call stacks, for `event->stack`: the frames' names, outermost first, joined by semicolons.
 *
 * A format gives every frame that its file has. The tracer's own are dropped later, in one place. */
#ifndef FTRACE_EVENTS_FRAMES_H
#define FTRACE_EVENTS_FRAMES_H

#include "parsers/base/arena.h"

/* The events that hold the stack of an earlier one. */
#define KERNEL_STACK_EVENT "kernel_stack"
#define USER_STACK_EVENT "user_stack"

#define UNKNOWN_FRAME "[unknown]"

/* Either part may be empty. */
struct frame {
    struct span name; /* without an offset */
    struct span file; /* its path, or a name in brackets such as [vdso] */
};

/* Each of these takes frames innermost first. It sets `*folded` to text in `arena`, or to NULL if there is no
 * frame, and is false if memory ran out. */

bool fold_frames(const struct frame *frames, size_t count, struct arena *arena, const char **folded);

/* The payload of a stack entry, as the kernel or trace-cmd prints it. */
bool fold_printed_stack(struct span payload, struct arena *arena, const char **folded);

#endif
