/* The order in which pictures list names. */
#ifndef FTRACE_EXT_PICTURES_NAME_ORDER_H
#define FTRACE_EXT_PICTURES_NAME_ORDER_H

#include "parsers/base/span.h"

/* By bytes, except that "cpu 2" comes before "cpu 10". 0 only for equal names. */
int compare_names(struct span a, struct span b);

#endif
