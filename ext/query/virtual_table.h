/* What the module's tables and its cursors share. */
#ifndef FTRACE_EXT_VIRTUAL_TABLE_H
#define FTRACE_EXT_VIRTUAL_TABLE_H

#include "ext/query/module.h"
#include "ext/query/request.h"

/* After the table's own arguments. xFilter's idxNum has a bit for each argument that is given. */
enum { ARGUMENT_TRACE, ARGUMENT_CLOCK, TRACE_ARGUMENTS };

/* In idxNum too: the statement uses an argument's column, but this plan has no value for it. */
enum { LACKS_USED_ARGUMENT = 1 << (MAX_ARGUMENTS + TRACE_ARGUMENTS) };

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

/* After the end of a plan's text comes the statement that it is for, where EXPLAIN does not show it. */
static inline statement_tag statement_of_plan(const char *text)
{
    return load_u64(text + strlen(text) + 1);
}

/* NULL if memory ran out. */
struct request *request_create(const struct virtual_table *virtual, statement_tag statement);
void request_destroy(struct request *request);

/* Takes xFilter's values, of which the arguments that are `given` come first, and starts the row source. */
bool request_start(struct request *request, const struct virtual_table *virtual, unsigned given,
                   sqlite3_value **values);

/* Makes one of the table's own arguments the result. */
void request_give_argument(const struct request *request, int argument, sqlite3_context *result);

int cursor_open(sqlite3_vtab *vtab, sqlite3_vtab_cursor **opened);
int cursor_close(sqlite3_vtab_cursor *base);
int cursor_start(sqlite3_vtab_cursor *base, int given, const char *plan, int count, sqlite3_value **values);
int cursor_advance(sqlite3_vtab_cursor *base);
int cursor_at_end(sqlite3_vtab_cursor *base);
int cursor_column(sqlite3_vtab_cursor *base, sqlite3_context *result, int number);
int cursor_rowid(sqlite3_vtab_cursor *base, sqlite3_int64 *rowid);

#endif
