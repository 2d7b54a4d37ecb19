/* Before 3.42, SQLite may give no arguments to the table in `RIGHT JOIN t(...)`, which would then read the
 * current trace and match nothing. Its plan is that of a query that merely shows the argument's column, so
 * only the statement's text can tell. */
#ifndef FTRACE_EXT_RIGHT_JOIN_H
#define FTRACE_EXT_RIGHT_JOIN_H

#include "ext/sqlite.h"

#include <stdbool.h>

/* Whether this is such a SQLite, and a running statement has such a join. */
bool right_join_loses_arguments(sqlite3 *db);

#endif
