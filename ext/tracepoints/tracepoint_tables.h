/* Makes each event name of the current trace a table, and offers the module `tracepoint`. */
#ifndef FTRACE_EXT_TRACEPOINT_TABLES_H
#define FTRACE_EXT_TRACEPOINT_TABLES_H

#include "ext/session/session.h"

/* These return an SQLite code. */
int tracepoint_module_register(struct session *session);

/* Call it whenever the current trace has been set or forgotten. */
int tracepoint_tables_update(struct session *session);

#endif
