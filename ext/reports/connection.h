/* Reports run on a connection of their own. No table of the user's can hide one of ours there, and the user's
 * settings, such as query_only, do not reach it. */
#ifndef FTRACE_EXT_REPORTS_CONNECTION_H
#define FTRACE_EXT_REPORTS_CONNECTION_H

#include "ext/session/session.h"

/* Opens one on which every table reads `trace`, which is imported, or NULL. It has the internal reports too.
 * Its work stops when the job should. Whether or not that succeeds, the caller closes `*db`. Returns an
 * SQLite code. */
int report_connection_open(struct session *session, const struct named_trace *trace, struct job *job,
                           sqlite3 **db);

#endif
