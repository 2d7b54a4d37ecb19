/* Labels that several of the memory manager's events print. */
#ifndef FTRACE_EVENTS_MEMORY_NAMES_H
#define FTRACE_EVENTS_MEMORY_NAMES_H

#include "parsers/events/labels.h"

/* The flags have moved between releases, so they stay a number unless the release is known, and is 5.1 or
 * later. */
extern const struct label_names gfp_names;

#endif
