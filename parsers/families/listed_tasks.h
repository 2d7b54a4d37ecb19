/* For records that name a task, but were not made by the kernel while it ran. */
#ifndef FTRACE_FAMILIES_LISTED_TASKS_H
#define FTRACE_FAMILIES_LISTED_TASKS_H

#include "parsers/events/family.h"

/* The latest thread with this number, which may have died since it was seen. It is made if need be, and
 * joins the process `pid`. NULL if the tid is unknown or the idle task's. */
struct thread *listed_thread(struct trace *trace, int32_t tid, int32_t pid);

/* The same for a record's own task, which takes the name that the record gives it. */
struct thread *recorded_thread(struct trace *trace, const struct event *record);

#endif
