/* Every trace format, and how a file's first bytes choose one. */
#ifndef FTRACE_FORMATS_REGISTRY_H
#define FTRACE_FORMATS_REGISTRY_H

#include "parsers/input/source.h"

/* For source_open. */
enum recognition is_binary_trace(struct span head, bool ended);

#endif
