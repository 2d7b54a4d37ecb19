/* A view that is searched by its first column, which SQLite could not do if that is computed or the start of
 * a recursion. Its SELECT gives the rows in which that column is between :first and :last. */
#ifndef FTRACE_EXT_PERFETTO_VIEWS_LOOKUP_H
#define FTRACE_EXT_PERFETTO_VIEWS_LOOKUP_H

#include "ext/sqlite.h"

/* Makes it a table. If the column is called start_id, it is hidden, and so is the table's argument. The
 * SELECT must last as long as the connection. */
int lookup_register(sqlite3 *db, const char *name, const char *select);

#endif
