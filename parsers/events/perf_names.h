/* What perf calls an event, such as "sched:sched_switch/call-graph=no/" or "cycles:ppp". */
#ifndef FTRACE_EVENTS_PERF_NAMES_H
#define FTRACE_EVENTS_PERF_NAMES_H

#include "parsers/base/span.h"

/* What `perf record --off-cpu` calls its samples. Those that are totals have this time or a later one. */
#define OFF_CPU_EVENT "offcpu-time"
#define OFF_CPU_TOTALS_TIME (UINT64_MAX << 32)
#define OFF_CPU_TOTALS_SECONDS "18446744069."

/* The EVENT of SYSTEM:EVENT. Empty if the name has no such form. */
struct span perf_tracepoint_name(struct span full);

/* The name without its modifiers, and the terms that only say how it was recorded. What says what was counted
 * stays, as in "cpu_core/cycles/", "cpu/event=0x3c/" and "L2_RQSTS:MISS". */
struct span perf_counter_name(struct span full);

#endif
