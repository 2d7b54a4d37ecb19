/* The function_graph tracer's lines, which have a prefix of their own with optional columns. */
#ifndef FTRACE_TEXT_GRAPH_H
#define FTRACE_TEXT_GRAPH_H

#include "parsers/base/job.h"
#include "parsers/events/batch.h"
#include "parsers/formats/text/body.h"

/* A task switch: `pid` and `payload` are the task that leaves, `tid` and `comm` the one that comes. */
#define RECORD_GRAPH_SWITCH (RECORD_PRIVATE + 0)
/* A rule, an interrupt arrow or a count of overruns, which says nothing more. */
#define RECORD_GRAPH_DECORATION (RECORD_PRIVATE + 1)

/* Fills in an event, but for its schema, whose name is left in `body`; or one of the records above. A call's
 * payload starts at the duration column, as it does in trace-cmd's output. Without the task column `tid` is
 * NO_TASK. */
bool graph_parse(struct span line, struct event *event, struct body *body, bool *ticks);

/* The task on each CPU, by the switches so far. */
struct graph_tasks {
    VEC(struct graph_task) by_cpu;
};

/* Gives a task to the batch's events that lack one. False if memory ran out. */
bool graph_assign_tasks(struct graph_tasks *tasks, struct batch *batch);
void graph_tasks_free(struct graph_tasks *tasks);

#endif
