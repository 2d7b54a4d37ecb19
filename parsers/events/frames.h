/* The two forms of `event->stack`.
 *
 * Where the file names the frames, a stack is folded: their names, outermost first, joined by semicolons.
 * Where it does not, the stack is unnamed: bytes that only its format can turn into frames. Either has every
 * frame that the file has. The tracer's own are dropped later, in one place. */
#ifndef FTRACE_EVENTS_FRAMES_H
#define FTRACE_EVENTS_FRAMES_H

#include "parsers/base/arena.h"
#include "parsers/model/stacks.h"

/* The events that hold the stack of an earlier one. */
#define KERNEL_STACK_EVENT "kernel_stack"
#define USER_STACK_EVENT "user_stack"

static inline bool is_stack_event(struct span name)
{
    return span_equals(name, SPAN(KERNEL_STACK_EVENT)) || span_equals(name, SPAN(USER_STACK_EVENT));
}

#define UNKNOWN_FRAME "[unknown]"

/* Either part may be empty. */
struct frame {
    struct span name; /* without an offset */
    struct span file; /* its path, or a name in brackets such as [vdso] */
};

/* These two take frames innermost first, set `*folded` to text in `arena`, and are false if memory ran out.
 * Without frames the first gives NULL, and the second "". */
bool fold_frames(const struct frame *frames, size_t count, struct arena *arena, const char **folded);

/* The payload of a stack entry, as the kernel or trace-cmd prints it. */
bool fold_printed_stack(struct span payload, struct arena *arena, const char **folded);

/* NULL if memory ran out. */
const char *keep_unnamed_stack(struct span content, struct arena *arena);

/* All the bytes of a stack of either form. */
struct span recorded_stack(const char *stack);

struct span unnamed_stack_content(struct span recorded);

/* Drops the tracer's innermost frames. One of them may name the class of the event that it wrote. */
struct span without_tracer(struct span folded, bool is_entry, struct span *event_class);

#endif
