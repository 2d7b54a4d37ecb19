/* What follows a line's prefix: the event's name and its payload. */
#ifndef FTRACE_TEXT_BODY_H
#define FTRACE_TEXT_BODY_H

#include "parsers/events/event.h"

#define KERNEL_STACK_EVENT "kernel_stack"
#define USER_STACK_EVENT "user_stack"
#define FUNCTION_EVENT "function"

struct body {
    struct span name, payload;
    char room[128]; /* for a name that the line does not spell out */
};

/* Lines that print no name get the one that the kernel knows their event by. False if the text is no event.
 */
bool body_parse(struct span body, bool perf, struct body *parsed);

/* Whether this is trace-cmd's name for free text, whose payload says if it is a marker. */
bool is_print_event(struct span name);

bool is_stack_event(struct span name);

#endif
