/* Tells the trace formats apart. The Makefile lists every one that the sources define. */
#ifndef FTRACE_FORMATS_REGISTRY_H
#define FTRACE_FORMATS_REGISTRY_H

#include "parsers/input/source.h"

/* A binary_trace_test. */
enum recognition is_binary_trace(struct span head, bool ended);

/* The format of a source that was opened with that test; NULL on failure. */
const struct trace_format *format_of_source(struct source *source, struct job *job);

#endif
