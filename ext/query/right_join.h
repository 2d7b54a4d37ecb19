/* From 3.39 to 3.41, SQLite may look for the matches of `RIGHT JOIN t(...)` without the table's arguments, so
 * that it would read the current trace. A table cannot tell that from a query that merely shows an argument's
 * column, but the plan of the whole statement can. */
#ifndef FTRACE_EXT_RIGHT_JOIN_H
#define FTRACE_EXT_RIGHT_JOIN_H

#include "ext/query/request.h"

/* For a search that has LACKS_USED_ARGUMENT. Fails the request if a running statement has such a join. */
bool check_right_joins(struct request *request);

#endif
