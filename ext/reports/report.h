/* The files of sql/, as tables. A report runs once for a trace, and its rows are then searched like any
 * table's. */
#ifndef FTRACE_EXT_REPORT_H
#define FTRACE_EXT_REPORT_H

#include "ext/query/table.h"

/* All of them, then NULL. */
extern const struct table *const all_reports[];

#endif
