/* A prepared statement keeps a table's columns after the current trace has changed. These find out, from
 * the SQL of the statements that are running, whether it is safe to have it prepared again. */
#ifndef FTRACE_EXT_STALE_STATEMENTS_H
#define FTRACE_EXT_STALE_STATEMENTS_H

#include "ext/sqlite.h"

#include <stdbool.h>

/* Has SQLite prepare every statement again before it next runs. One that is running fails at the next
 * ordinary table that it opens. */
void statements_expire(sqlite3 *db);

/* Whether none would fail so. */
bool statements_can_expire(sqlite3 *db);

/* SQLITE_SCHEMA has SQLite run a statement again from its start, even if it has given rows, as an earlier
 * part of a UNION may have. */
bool statements_can_restart(sqlite3 *db);

/* A view remembers the names of its columns, and would put a table's new columns under them. Only a temporary
 * view can use our tables. Fails only for want of memory. */
int views_forget_columns(sqlite3 *db);

#endif
