#ifndef FTRACE_FAMILIES_CGROUP_H
#define FTRACE_FAMILIES_CGROUP_H

#include "parsers/model/trace.h"

/* The thread's own cgroup, unless its whole process has moved since. NO_STRING if that is not known. */
string_id thread_cgroup(const struct trace *trace, const struct thread *thread);

#endif
