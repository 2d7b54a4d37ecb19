/* The names of polled counters, as in /proc. NULL for a number that we do not know. */
#ifndef FTRACE_PERFETTO_COUNTER_NAMES_H
#define FTRACE_PERFETTO_COUNTER_NAMES_H

#include "parsers/base/span.h"

const char *meminfo_name(uint64_t number);
const char *vmstat_name(uint64_t number);

#endif
