/* A layout's spellings, compiled into steps, and the matching of a payload against them. */
#ifndef FTRACE_EVENTS_SPELLING_H
#define FTRACE_EVENTS_SPELLING_H

#include "parsers/base/arena.h"
#include "parsers/events/labels.h"

struct spelling;

/* NULL if memory ran out, or if the text has over 32 values or names a field that the layout lacks. */
const struct spelling *spelling_compile(struct arena *arena, const struct event_layout *layout,
                                        const char *text, enum dialect dialect);

int spelling_field_count(const struct spelling *spelling);
bool spelling_skips_nothing(const struct spelling *spelling);

/* These set the event's `fields`, `present` and `dialect`. The second passes over words that the spelling
 * lacks, wherever it has a blank and at either end. */
bool spelling_match(const struct spelling *spelling, struct span payload, struct event *event);
bool spelling_match_loosely(const struct spelling *spelling, struct span payload, struct event *event);

#endif
