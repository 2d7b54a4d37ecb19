/* ftrace_dump_on_oops prints through the kernel's log, which puts its own columns before each line. */
#ifndef FTRACE_TEXT_LOG_COLUMNS_H
#define FTRACE_TEXT_LOG_COLUMNS_H

#include "parsers/base/span.h"

struct span without_log_columns(struct span line);

#endif
