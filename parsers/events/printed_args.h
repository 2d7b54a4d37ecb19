/* The `args` of a printed payload. */
#ifndef FTRACE_EVENTS_PRINTED_ARGS_H
#define FTRACE_EVENTS_PRINTED_ARGS_H

#include "parsers/events/values.h"

/* A number where it looks like one, and NULL where it is empty. */
struct value printed_arg(struct span text);

/* Adds the payload's `key=value` pairs, as numbers where they look like numbers. */
void values_add_pairs(struct values *values, struct span payload);

/* Turns `trace-cmd report -R`'s "ARRAY[64, 62, 00]", or the `fields` option's "d. (64:e9:00)", back into the
 * name that it was, which then lies in `scratch`. Any other text is left alone. False if memory ran out. */
bool restore_raw_array(struct span *text, struct arena *scratch);

#endif
