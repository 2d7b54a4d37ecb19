/* What follows a line's prefix: the event's name and its payload. */
#ifndef FTRACE_TEXT_BODY_H
#define FTRACE_TEXT_BODY_H

#include "parsers/base/arena.h"
#include "parsers/events/event.h"

#define KERNEL_STACK_EVENT "kernel_stack"
#define USER_STACK_EVENT "user_stack"
#define FUNCTION_EVENT "function"

/* Sets `name` and `payload`. Lines that print no name get the one that the kernel knows their event by.
 * False if the text is no event. If the name needs `scratch`, and that is NULL or runs out of memory,
 * `name.at` is NULL. */
bool body_parse(struct span body, bool perf, struct event *event, struct arena *scratch);

/* Whether this is trace-cmd's name for free text, whose payload says if it is a marker. */
bool is_print_event(struct span name);

/* Turns `trace-cmd report -R`'s "ARRAY[64, 62, 00]" back into the name that it was. */
enum { RAW_ARRAY_SIZE = 64 };
bool raw_array_text(struct span printed, char text[RAW_ARRAY_SIZE], size_t *size);

#endif
