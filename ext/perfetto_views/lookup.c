#include "ext/perfetto_views/lookup.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

struct lookup {
    sqlite3_vtab base;
    sqlite3 *db;
    const char *select;
};

struct lookup_cursor {
    sqlite3_vtab_cursor base;
    sqlite3_stmt *select;
    bool has_row;
    int64_t key, place; /* among the rows with that key */
};

static int connect_lookup(sqlite3 *db, void *text, int argc, const char *const *argv, sqlite3_vtab **vtab,
                          char **message)
{
    (void)argc, (void)argv, (void)message;
    sqlite3_stmt *select;
    int code = sqlite3_prepare_v2(db, text, -1, &select, NULL);
    sqlite3_str *columns = sqlite3_str_new(NULL);
    for (int i = 0; i < sqlite3_column_count(select); i++) {
        const char *name = sqlite3_column_name(select, i);
        sqlite3_str_appendf(columns, "%s\"%w\"%s", i ? ", " : "CREATE TABLE x(", name,
                            name && !strcmp(name, "start_id") ? " HIDDEN" : "");
    }
    sqlite3_finalize(select);
    sqlite3_str_appendall(columns, ")");
    char *declaration = sqlite3_str_finish(columns);
    if (code == SQLITE_OK)
        code = declaration ? sqlite3_declare_vtab(db, declaration) : SQLITE_NOMEM;
    sqlite3_free(declaration);
    if (code != SQLITE_OK)
        return code;
    struct lookup *lookup = malloc(sizeof *lookup);
    if (!lookup)
        return SQLITE_NOMEM;
    *lookup = (struct lookup){.db = db, text};
    *vtab = &lookup->base;
    return sqlite3_vtab_config(db, SQLITE_VTAB_DIRECTONLY);
}

static int disconnect(sqlite3_vtab *vtab)
{
    free(vtab);
    return SQLITE_OK;
}

static int best_index(sqlite3_vtab *vtab, sqlite3_index_info *info)
{
    (void)vtab;
    info->estimatedCost = 1e15;
    info->estimatedRows = 100000000;
    for (int i = 0; i < info->nConstraint; i++) {
        const struct sqlite3_index_constraint *constraint = &info->aConstraint[i];
        if (constraint->iColumn == 0 && constraint->op == SQLITE_INDEX_CONSTRAINT_EQ && constraint->usable) {
            info->aConstraintUsage[i].argvIndex = 1;
            info->estimatedCost = 100;
            info->estimatedRows = 4;
            break;
        }
    }
    return SQLITE_OK;
}

static int checked(sqlite3_vtab *vtab, int code)
{
    if (code == SQLITE_OK || code == SQLITE_ROW || code == SQLITE_DONE)
        return SQLITE_OK;
    sqlite3_free(vtab->zErrMsg);
    vtab->zErrMsg = sqlite3_mprintf("%s", sqlite3_errmsg(((struct lookup *)vtab)->db));
    return code;
}

static int open_cursor(sqlite3_vtab *vtab, sqlite3_vtab_cursor **opened)
{
    struct lookup *lookup = (struct lookup *)vtab;
    struct lookup_cursor *cursor = calloc(1, sizeof *cursor);
    int code =
        cursor ? sqlite3_prepare_v2(lookup->db, lookup->select, -1, &cursor->select, NULL) : SQLITE_NOMEM;
    if (code == SQLITE_OK)
        *opened = &cursor->base;
    else
        free(cursor);
    return checked(vtab, code);
}

static int close_cursor(sqlite3_vtab_cursor *base)
{
    sqlite3_finalize(((struct lookup_cursor *)base)->select);
    free(base);
    return SQLITE_OK;
}

static int advance(sqlite3_vtab_cursor *base)
{
    struct lookup_cursor *cursor = (struct lookup_cursor *)base;
    int code = sqlite3_step(cursor->select);
    int64_t key = code == SQLITE_ROW ? sqlite3_column_int64(cursor->select, 0) : 0;
    cursor->place = cursor->has_row && key == cursor->key ? cursor->place + 1 : 0;
    cursor->key = key;
    cursor->has_row = code == SQLITE_ROW;
    return checked(base->pVtab, code);
}

static int start(sqlite3_vtab_cursor *base, int number, const char *plan, int count, sqlite3_value **values)
{
    (void)number, (void)plan;
    struct lookup_cursor *cursor = (struct lookup_cursor *)base;
    sqlite3_stmt *select = cursor->select;
    sqlite3_reset(select);
    int64_t key = count ? sqlite3_value_int64(values[0]) : 0;
    sqlite3_bind_int64(select, sqlite3_bind_parameter_index(select, ":first"), key);
    sqlite3_bind_int64(select, sqlite3_bind_parameter_index(select, ":last"), count ? key : INT64_MAX);
    cursor->has_row = false;
    return advance(base);
}

static int at_end(sqlite3_vtab_cursor *base)
{
    return !((struct lookup_cursor *)base)->has_row;
}

static int give_column(sqlite3_vtab_cursor *base, sqlite3_context *result, int number)
{
    sqlite3_result_value(result, sqlite3_column_value(((struct lookup_cursor *)base)->select, number));
    return SQLITE_OK;
}

/* SQLite drops the repeats of an OR by this, so it is the same however the row was found. */
static int give_rowid(sqlite3_vtab_cursor *base, sqlite3_int64 *rowid)
{
    const struct lookup_cursor *cursor = (struct lookup_cursor *)base;
    *rowid = (int64_t)(((uint64_t)cursor->key << 29) + (uint64_t)cursor->place);
    return SQLITE_OK;
}

int lookup_register(sqlite3 *db, const char *name, const char *select)
{
    static const sqlite3_module module = {
        .xConnect = connect_lookup,
        .xBestIndex = best_index,
        .xDisconnect = disconnect,
        .xOpen = open_cursor,
        .xClose = close_cursor,
        .xFilter = start,
        .xNext = advance,
        .xEof = at_end,
        .xColumn = give_column,
        .xRowid = give_rowid,
    };
    return sqlite3_create_module(db, name, &module, (void *)select);
}
