/* What the module's tables and its cursors share. */
#ifndef FTRACE_EXT_VIRTUAL_TABLE_H
#define FTRACE_EXT_VIRTUAL_TABLE_H

#include "ext/query/module.h"
#include "ext/query/request.h"

/* After the table's own arguments. xFilter's idxNum has a bit for each argument that is given. */
enum { ARGUMENT_TRACE, ARGUMENT_CLOCK, TRACE_ARGUMENTS };

struct virtual_table {
    sqlite3_vtab base;
    struct session *session;
    struct declared_table declared;
    const struct row_source *source;
    int own_arguments;
    char *path; /* from CREATE VIRTUAL TABLE, or NULL */
    enum trace_clock clock;
    const struct table_maker *maker;
    struct table *made; /* by the maker */
};

int cursor_open(sqlite3_vtab *vtab, sqlite3_vtab_cursor **opened);
int cursor_close(sqlite3_vtab_cursor *base);
int cursor_start(sqlite3_vtab_cursor *base, int given, const char *plan, int count, sqlite3_value **values);
int cursor_advance(sqlite3_vtab_cursor *base);
int cursor_at_end(sqlite3_vtab_cursor *base);
int cursor_column(sqlite3_vtab_cursor *base, sqlite3_context *result, int number);
int cursor_rowid(sqlite3_vtab_cursor *base, sqlite3_int64 *rowid);

#endif
