/* A prepared statement keeps a table's columns after the current trace has changed. These have SQLite prepare
 * it again. */
#ifndef FTRACE_EXT_STALE_STATEMENTS_H
#define FTRACE_EXT_STALE_STATEMENTS_H

#include "ext/sqlite.h"

#include <stdbool.h>

/* Has SQLite prepare every statement again before it next runs. One that is running fails at the next
 * ordinary table that it opens. */
void statements_expire(sqlite3 *db);

/* Does that when the statement that calls a function of ours has ended, unless another is running then. */
void statements_expire_after(sqlite3_context *call);

/* SQLITE_SCHEMA has SQLite run a statement again from its start, even if it has given rows. True if none of
 * those that are running can have given one. */
bool statements_can_restart(sqlite3 *db);

/* A view remembers the names of its columns, and would put a table's new columns under them. Only a temporary
 * view can use our tables. Fails only for want of memory. */
int views_forget_columns(sqlite3 *db);

#endif
