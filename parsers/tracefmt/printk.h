/* trace_printk, whose records hold the arguments of a format in binary. */
#ifndef FTRACE_TRACEFMT_PRINTK_H
#define FTRACE_TRACEFMT_PRINTK_H

#include "parsers/tracefmt/evaluate.h"

/* Where the format and the arguments stop agreeing, the rest of the format is appended as it is. */
void printk_append(struct evaluation *evaluation, struct span format, struct span packed, struct buffer *out);

#endif
