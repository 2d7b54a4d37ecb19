/* The tables and functions that a connection is given. */
#ifndef FTRACE_EXT_CATALOG_H
#define FTRACE_EXT_CATALOG_H

#include "ext/functions.h"
#include "ext/query/table.h"
#include "ext/session/session.h"

/* Each list ends with NULL. */
struct catalog {
    const struct table *const *tables; /* those written in C; the session has the reports */
    const struct sql_function *const *functions;
    const struct sql_function *last; /* registered last, so its presence says that all the rest are there */
};

extern const struct catalog whole_catalog;

/* Adds the session's catalog to its connection. */
int catalog_register(struct session *session);

struct table_list {
    const struct table **items;
    size_t count, capacity;
};

/* The tables and reports that the user can name, in the order of their names. False if memory ran out. */
bool catalog_list_tables(const struct session *session, struct table_list *list);

#endif
