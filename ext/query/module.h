/* The virtual table module that serves every table description. */
#ifndef FTRACE_EXT_MODULE_H
#define FTRACE_EXT_MODULE_H

#include "ext/query/table.h"
#include "ext/session/session.h"

int table_register_as(struct session *session, const char *name, const struct table *table);

static inline int table_register(struct session *session, const struct table *table)
{
    return table_register_as(session, table->name, table);
}

/* What a statement said to bring a table into being. */
struct table_origin {
    const char *module;
    const char *path;      /* from CREATE VIRTUAL TABLE, or NULL */
    const char *parameter; /* likewise */
    bool is_new;           /* it is being created, and not read back from a stored schema */
};

/* Makes tables whose columns are known only at run time. */
struct table_maker {
    /* What CREATE VIRTUAL TABLE needs between the path and the clock, as "an event". If this is NULL, the
     * module's name is itself a table of the current trace, and cannot be used in CREATE VIRTUAL TABLE. */
    const char *parameter;

    /* The description lasts until it is discarded. Its contents need an `owner`, since another description
     * may then get its address. On failure returns an SQLite code, and a message for sqlite3_free. */
    int (*describe)(struct session *session, const struct table_origin *origin, struct table **table,
                    char **message);
    void (*discard)(struct table *table);
};

/* Replaces any module of that name. If there is a `handle`, it is set for as long as SQLite holds this
 * module, which is until another has replaced it and no prepared statement uses it. */
int table_maker_register(struct session *session, const char *name, const struct table_maker *maker,
                         struct registration **handle);

/* Does nothing if the handle is not set. */
int module_remove(const char *name, struct registration **handle);

#endif
