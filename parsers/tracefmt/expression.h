/* Parses the C expressions of a `print fmt`, with the kernel's helpers such as __print_flags. */
#ifndef FTRACE_TRACEFMT_EXPRESSION_H
#define FTRACE_TRACEFMT_EXPRESSION_H

#include "parsers/tracefmt/node.h"

/* Consumes one argument, up to its comma. NULL if it is not understood, or if the job failed. */
const struct node *expression_take(struct span *text, struct node_maker *maker);

#endif
