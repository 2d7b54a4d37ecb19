/* What no single line can tell, and is learnt from a file's first lines. */
#ifndef FTRACE_TEXT_STYLE_H
#define FTRACE_TEXT_STYLE_H

#include "parsers/events/batch.h"

struct text_style {
    unsigned joined_flags; /* for prefix_parse */
    bool escaped_ends;     /* it was cut out of an old systrace page, whose lines end in \n\ */
    bool converted;        /* by Perfetto's traceconv, which makes up a header and flags */
    bool met_event;        /* without one, the rest is a guess */
};

struct text_style style_of(struct span head);

/* Overwrites those ends with carriage returns, so that every byte keeps its place. */
void blank_escaped_ends(char *text, size_t size);

/* Gives an event from traceconv the kernel's spelling. False if memory ran out. */
bool amend_converted_event(struct event *event, struct batch *batch);

#endif
