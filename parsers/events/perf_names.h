/* What perf calls an event, such as "sched:sched_switch/call-graph=no/" or "cycles:ppp". */
#ifndef FTRACE_EVENTS_PERF_NAMES_H
#define FTRACE_EVENTS_PERF_NAMES_H

#include "parsers/base/span.h"

/* The name without its system, its modifiers, and the terms that only say how it was recorded. Terms that
 * say what was counted stay, as in "cpu_core/cycles/" and "cpu/event=0x3c/". */
struct span perf_event_name(struct span full, bool *has_system);

#endif
