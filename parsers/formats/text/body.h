/* What follows a line's prefix: the event's name and its payload. */
#ifndef FTRACE_TEXT_BODY_H
#define FTRACE_TEXT_BODY_H

#include "parsers/events/frames.h"
#include "parsers/formats/text/prefix.h"

#define FUNCTION_EVENT "function"

enum body_kind {
    BODY_EVENT,
    BODY_SAMPLE,    /* an event of perf's profiler; `number` is its period, or 0 */
    BODY_UNPRINTED, /* an event whose content the `fields` option has left out */
    /* These are perf's own records, which are no events. */
    BODY_LOSS,   /* of `number` events */
    BODY_SWITCH, /* `number` is an enum switch_kind */
    BODY_REMARK,
};

struct body {
    enum body_kind kind;
    struct span name, payload;
    uint64_t number;
    bool has_system; /* perf printed one before the name */
    char room[128];  /* for a name that the line does not spell out */
};

/* Lines that print no name get the one that the kernel knows their event by. False if the text is no event.
 */
bool body_parse(struct span body, const struct task_columns *task, struct body *parsed);

/* The same for what stands in one of function_graph's comments, where any other text is a marker. */
void body_parse_comment(struct span text, struct body *parsed);

/* Whether this is trace-cmd's name for free text, whose payload says if it is a marker. */
bool is_print_event(struct span name);

#endif
