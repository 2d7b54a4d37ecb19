/* The SQL functions that work on any query's rows and read no files. */
#ifndef FTRACE_EXT_FUNCTIONS_ANALYSIS_H
#define FTRACE_EXT_FUNCTIONS_ANALYSIS_H

#include "ext/registry.h"

#define PURE_FUNCTION (SQLITE_DETERMINISTIC | SQLITE_INNOCUOUS)

#endif
