/* tracefs can record into several instances at once. An event that two of them recorded happened once. */
#ifndef FTRACE_EVENTS_INSTANCES_H
#define FTRACE_EVENTS_INSTANCES_H

#include "parsers/events/event.h"
#include "parsers/model/trace.h"

/* A zeroed one is empty. */
struct latest_events {
    VEC(struct latest_event) all;
    struct map numbers; /* by CPU, context and type: a position in `all`, plus one */
};

/* Whether another instance has just given this event. Call it for each event of a CPU, from the first that
 * names an instance. */
bool is_copy(struct latest_events *latest, struct trace *trace, const struct cpu *cpu,
             const struct event *event);

void latest_events_free(struct latest_events *latest);

#endif
