/* A Perfetto trace has no print formats, so payloads are printed from templates of our own. */
#ifndef FTRACE_PERFETTO_TEMPLATES_H
#define FTRACE_PERFETTO_TEMPLATES_H

#include "parsers/events/values.h"

/* Prints typed fields as the kernel would, if the event has a template and all of that template's fields. Any
 * other is printed as `key=value` pairs, which is how the kernel prints most. */
void print_event(struct span name, const struct values *fields, struct buffer *out);

#endif
