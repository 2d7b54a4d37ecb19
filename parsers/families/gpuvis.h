/* The markers that programs write for the gpuvis viewer. */
#ifndef FTRACE_FAMILIES_GPUVIS_H
#define FTRACE_FAMILIES_GPUVIS_H

#include "parsers/events/family.h"

/* False if the text is none of them. `beginners` is its own, and starts empty. */
bool take_gpuvis_marker(const struct scope *scope, const struct event *event, struct span text,
                        struct map *beginners);

#endif
