/* Applies records to a trace, through the families that handle them. */
#ifndef FTRACE_EVENTS_DISPATCH_H
#define FTRACE_EVENTS_DISPATCH_H

#include "parsers/events/event.h"
#include "parsers/model/trace.h"

struct dispatch;

/* NULL if memory ran out. */
struct dispatch *dispatch_create(struct trace *trace);
void dispatch_free(struct dispatch *dispatch);

/* Call it first, or stack entries are not attached to their events. */
void dispatch_expect_stack_entries(struct dispatch *dispatch);

/* Applies records, which must come in time order. It stops if the trace runs out of memory. */
void dispatch_records(struct dispatch *dispatch, const struct event *const *records, size_t count);

/* Tells the families that the last event has been applied. */
void dispatch_finish(struct dispatch *dispatch);

#endif
