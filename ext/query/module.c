#include "ext/query/module.h"

#include "ext/query/row_sources.h"
#include "ext/query/virtual_table.h"

#include <stdlib.h>

/* It has a table or a maker. */
struct registration {
    struct session *session;
    const struct table *table;
    const struct table_maker *maker;
    struct registration **handle; /* if set, it points back at this */
};

/* A tracepoint's field may have taken the name. */
static void declare_trace_argument(sqlite3_str *schema, const struct table *table, const char *name)
{
    bool taken = false;
    for (int i = 0; i < table->column_count; i++)
        taken |= sqlite3_stricmp(table->columns[i].name, name) == 0;
    sqlite3_str_appendf(schema, ", %s%s TEXT HIDDEN", taken ? "common_" : "", name);
}

static void declare_columns(sqlite3_str *schema, const struct table *table, int first, int end)
{
    for (int i = first; i < end; i++) {
        const struct column *column = &table->columns[i];
        sqlite3_str_appendf(schema, "%s\"%w\" %s%s%s", i ? ", " : "", column->name,
                            column_declared_type(column), column->hidden ? " HIDDEN" : "",
                            column->never_null || column->type == COLUMN_ID ? " NOT NULL" : "");
    }
}

static int declare(struct virtual_table *virtual, const struct table *table)
{
    struct declared_table *declared = &virtual->declared;
    virtual->source = table->source ? table->source : &imported_rows;
    virtual->own_arguments = table_argument_count(table);
    *declared = (struct declared_table){
        table, 0, virtual->own_arguments + (table->needs_no_trace ? 0 : TRACE_ARGUMENTS),
        virtual->source->make_column != NULL};
    while (declared->first_argument < table->column_count && !table->columns[declared->first_argument].hidden)
        declared->first_argument++;

    sqlite3_str *schema = sqlite3_str_new(NULL);
    sqlite3_str_appendall(schema, "CREATE TABLE x(");
    declare_columns(schema, table, 0, declared->first_argument);
    for (int i = 0; i < virtual->own_arguments; i++)
        sqlite3_str_appendf(schema, ", \"%w\" %s HIDDEN", table->arguments[i].name, table->arguments[i].type);
    if (!table->needs_no_trace) {
        declare_trace_argument(schema, table, "trace");
        declare_trace_argument(schema, table, "clock");
    }
    declare_columns(schema, table, declared->first_argument, table->column_count);
    sqlite3_str_appendall(schema, ")");
    char *text = sqlite3_str_finish(schema);
    int code = text ? sqlite3_declare_vtab(virtual->session->db, text) : SQLITE_NOMEM;
    sqlite3_free(text);
    return code == SQLITE_OK ? sqlite3_vtab_config(virtual->session->db, SQLITE_VTAB_DIRECTONLY) : code;
}

/* CREATE VIRTUAL TABLE passes its arguments as they were typed, quotes included. */
static char *unquote(const char *argument)
{
    char *text = sqlite3_mprintf("%s", argument), *end = text;
    char quote = argument[0];
    if (!text || (quote != '\'' && quote != '"'))
        return text;
    for (const char *at = argument + 1; *at && (*at != quote || *++at == quote); at++)
        *end++ = *at;
    *end = '\0';
    return text;
}

/* Reads "path [, parameter] [, clock]". */
static int read_creation(struct virtual_table *virtual, const char *module, int count,
                         const char *const *typed, char **parameter, char **message)
{
    const char *needed = virtual->maker ? virtual->maker->parameter : NULL;
    int clock_at = needed ? 2 : 1;
    if (needed && (count < clock_at || count > clock_at + 1))
        return fail_with(message, sqlite3_mprintf("ftrace: %s takes a path, %s and perhaps a clock, in "
                                                  "CREATE VIRTUAL TABLE",
                                                  module, needed));
    if (count > clock_at + 1)
        return fail_with(message, sqlite3_mprintf("ftrace: %s takes a path and a clock at most", module));
    if ((count && !(virtual->path = unquote(typed[0]))) || (needed && !(*parameter = unquote(typed[1]))))
        return SQLITE_NOMEM;
    if (count <= clock_at)
        return SQLITE_OK;
    char *name = unquote(typed[clock_at]);
    int code = clock_from_name(name, &virtual->clock, message);
    sqlite3_free(name);
    return code;
}

static int disconnect(sqlite3_vtab *vtab)
{
    struct virtual_table *virtual = (struct virtual_table *)vtab;
    if (virtual->made)
        virtual->maker->discard(virtual->made);
    sqlite3_free(virtual->path);
    session_release(virtual->session);
    free(virtual);
    return SQLITE_OK;
}

static int set_up(const struct registration *registration, bool is_new, int argc, const char *const *argv,
                  sqlite3_vtab **vtab, char **message)
{
    enum { MODULE_NAME, FIRST_TYPED = 3 };
    struct virtual_table *virtual = calloc(1, sizeof *virtual);
    if (!virtual)
        return SQLITE_NOMEM;
    virtual->session = session_retain(registration->session);
    virtual->maker = registration->maker;
    char *parameter = NULL;
    int code = read_creation(virtual, argv[MODULE_NAME], argc - FIRST_TYPED, argv + FIRST_TYPED, &parameter,
                             message);
    if (code == SQLITE_OK && virtual->maker) {
        struct table_origin origin = {argv[MODULE_NAME], virtual->path, parameter, is_new};
        code = virtual->maker->describe(virtual->session, &origin, &virtual->made, message);
    }
    sqlite3_free(parameter);
    if (code == SQLITE_OK)
        code = declare(virtual, virtual->maker ? virtual->made : registration->table);
    if (code == SQLITE_OK)
        *vtab = &virtual->base;
    else
        disconnect(&virtual->base);
    return code;
}

static int connect_table(sqlite3 *db, void *data, int argc, const char *const *argv, sqlite3_vtab **vtab,
                         char **message)
{
    (void)db;
    return set_up(data, false, argc, argv, vtab, message);
}

static int create_table(sqlite3 *db, void *data, int argc, const char *const *argv, sqlite3_vtab **vtab,
                        char **message)
{
    (void)db;
    return set_up(data, true, argc, argv, vtab, message);
}

/* If the query gives the argument a value, makes that the next of xFilter's, of which `taken` are given out.
 * Returns SQLITE_CONSTRAINT if this plan cannot be used. */
static int plan_argument(sqlite3_index_info *info, int column, int argument, int *taken)
{
    bool given = false;
    for (int i = 0; i < info->nConstraint; i++) {
        if (info->aConstraint[i].iColumn != column || info->aConstraint[i].op != SQLITE_INDEX_CONSTRAINT_EQ)
            continue;
        given = true;
        if (info->aConstraint[i].usable) {
            info->aConstraintUsage[i].argvIndex = ++*taken;
            info->aConstraintUsage[i].omit = true;
            info->idxNum |= 1 << argument;
            return SQLITE_OK;
        }
    }
    if (info->colUsed >> (column < 63 ? column : 63) & 1)
        info->idxNum |= LACKS_USED_ARGUMENT;
    return given ? SQLITE_CONSTRAINT : SQLITE_OK;
}

static int tag_plan(sqlite3_index_info *info, statement_tag tag)
{
    size_t size = strlen(info->idxStr) + 1;
    char *tagged = sqlite3_realloc64(info->idxStr, size + sizeof tag);
    if (!tagged) {
        sqlite3_free(info->idxStr);
        info->idxStr = NULL;
        return SQLITE_NOMEM;
    }
    memcpy(tagged + size, &tag, sizeof tag);
    info->idxStr = tagged;
    return SQLITE_OK;
}

static int best_index(sqlite3_vtab *vtab, sqlite3_index_info *info)
{
    const struct virtual_table *virtual = (struct virtual_table *)vtab;
    const struct declared_table *declared = &virtual->declared;
    int taken = 0, code = SQLITE_OK;
    for (int i = 0; code == SQLITE_OK && i < declared->argument_count; i++) {
        /* A table that was created with a path keeps it, and its `trace` column is an ordinary one. */
        if (!virtual->path || i != virtual->own_arguments + ARGUMENT_TRACE)
            code = plan_argument(info, declared->first_argument + i, i, &taken);
    }
    if (code == SQLITE_OK)
        code = plan_choose(declared, info, taken);
    /* SQLite 3.40 plans each branch of an OR without the table's arguments. Such a plan must lose. */
    if (info->idxNum & LACKS_USED_ARGUMENT)
        info->estimatedCost *= 1e12;
    return code == SQLITE_OK ? tag_plan(info, statement_being_prepared(virtual->session->db)) : code;
}

static void unregister(void *data)
{
    struct registration *registration = data;
    if (registration->handle)
        *registration->handle = NULL;
    session_release(registration->session);
    free(registration);
}

static int add_module(const char *name, const sqlite3_module *module, struct registration wanted)
{
    struct registration *registration = malloc(sizeof *registration);
    if (!registration)
        return SQLITE_NOMEM;
    *registration = wanted;
    if (wanted.handle) {
        if (*wanted.handle)
            (*wanted.handle)->handle = NULL;
        *wanted.handle = registration;
    }
    return sqlite3_create_module_v2(session_retain(wanted.session)->db, name, module, registration,
                                    unregister);
}

/* With xCreate equal to xConnect, one name serves both t('file') and CREATE VIRTUAL TABLE. Without xCreate it
 * serves only the first, and with another only the second. */
#define MODULE(create)                                                                                       \
    {                                                                                                        \
        .xCreate = (create), .xConnect = connect_table, .xBestIndex = best_index, .xDisconnect = disconnect, \
        .xDestroy = disconnect, .xOpen = cursor_open, .xClose = cursor_close, .xFilter = cursor_start,       \
        .xNext = cursor_advance, .xEof = cursor_at_end, .xColumn = cursor_column, .xRowid = cursor_rowid     \
    }

int table_register_as(struct session *session, const char *name, const struct table *table)
{
    static const sqlite3_module module = MODULE(connect_table);
    return add_module(name, &module, (struct registration){session, table});
}

int table_maker_register(struct session *session, const char *name, const struct table_maker *maker,
                         struct registration **handle)
{
    static const sqlite3_module by_name = MODULE(NULL), by_creation = MODULE(create_table);
    return add_module(name, maker->parameter ? &by_creation : &by_name,
                      (struct registration){session, NULL, maker, handle});
}

int module_remove(const char *name, struct registration **handle)
{
    struct registration *registration = *handle;
    if (!registration)
        return SQLITE_OK;
    *handle = NULL;
    registration->handle = NULL;
    return sqlite3_create_module(registration->session->db, name, NULL, NULL);
}
