/* The times at which the kernel refilled some cgroup's CPU quota. A row is an int64_t. */
#ifndef FTRACE_MODEL_QUOTA_REFILLS_H
#define FTRACE_MODEL_QUOTA_REFILLS_H

#include "parsers/model/row_sets.h"

extern const struct row_type quota_refills;

#endif
