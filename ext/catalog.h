/* The tables and functions that a connection is given. */
#ifndef FTRACE_EXT_CATALOG_H
#define FTRACE_EXT_CATALOG_H

#include "ext/functions.h"
#include "ext/query/table.h"
#include "ext/session/session.h"

/* Each list ends with NULL. */
struct catalog {
    const struct table *const *tables[2]; /* those written in C, and the reports written in SQL */
    const struct sql_function *const *functions;
    const struct sql_function *last; /* registered last, so its presence says that all the rest are there */
};

/* Adds the session's catalog to its connection. */
int catalog_register(struct session *session);

#endif
