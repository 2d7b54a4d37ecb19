/* SQLite's calls on a cursor, each of which is handed to its request. */
#include "ext/query/virtual_table.h"

#include <stdlib.h>

/* SQLite 3.40 opens a new cursor for each pass of a subquery and each branch of an OR, and then at once
 * closes the old one. The new one takes over the request, so that it goes on as if they were one. */
struct cursor {
    sqlite3_vtab_cursor base;
    struct request *request; /* NULL until it starts, unless it was taken over */
    bool has_started;
};

static const struct virtual_table *table_of(const struct cursor *cursor)
{
    return (const struct virtual_table *)cursor->base.pVtab;
}

int cursor_open(sqlite3_vtab *vtab, sqlite3_vtab_cursor **opened)
{
    struct cursor *cursor = calloc(1, sizeof *cursor);
    if (!cursor)
        return SQLITE_NOMEM;
    *opened = ((struct virtual_table *)vtab)->session->just_opened = &cursor->base;
    return SQLITE_OK;
}

int cursor_close(sqlite3_vtab_cursor *base)
{
    struct cursor *cursor = (struct cursor *)base;
    struct session *session = table_of(cursor)->session;
    struct cursor *heir = (struct cursor *)session->just_opened;
    session->just_opened = NULL;
    if (cursor->has_started)
        cursor->request->run->started_cursors--;
    if (heir && heir != cursor && heir->base.pVtab == base->pVtab)
        heir->request = cursor->request;
    else
        request_destroy(cursor->request);
    free(cursor);
    return SQLITE_OK;
}

/* Reports why the request failed, and returns the code. */
static int failure(struct cursor *cursor)
{
    struct request *request = cursor->request;
    char **message = &cursor->base.pVtab->zErrMsg;
    sqlite3_free(*message);
    *message = request->refusal;
    request->refusal = NULL;
    return request->refusal_code ? request->refusal_code : job_result(&request->job, request->path, message);
}

static bool join_statement(struct cursor *cursor, statement_tag statement)
{
    if (cursor->request && cursor->request->run->statement != statement) {
        request_destroy(cursor->request);
        cursor->request = NULL;
    }
    if (!cursor->request && !(cursor->request = request_create(table_of(cursor), statement)))
        return false;
    cursor->request->run->started_cursors++;
    return cursor->has_started = true;
}

int cursor_start(sqlite3_vtab_cursor *base, int given, const char *plan, int count, sqlite3_value **values)
{
    (void)count;
    struct cursor *cursor = (struct cursor *)base;
    const struct virtual_table *virtual = table_of(cursor);
    virtual->session->just_opened = NULL;
    if (!cursor->has_started && !join_statement(cursor, statement_of_plan(plan)))
        return SQLITE_NOMEM;
    struct request *request = cursor->request;
    if (request->plan_text != plan)
        plan_read(virtual->declared.table, request->plan_text = plan, &request->plan);
    return request_start(request, virtual, (unsigned)given, values) ? SQLITE_OK : failure(cursor);
}

int cursor_advance(sqlite3_vtab_cursor *base)
{
    struct request *request = ((struct cursor *)base)->request;
    bool ok = host_watch_allows_traces(&request->session->watch, &request->job) &&
              request->source->advance(request);
    return ok ? SQLITE_OK : failure((struct cursor *)base);
}

int cursor_at_end(sqlite3_vtab_cursor *base)
{
    return !((struct cursor *)base)->request->row.exists;
}

/* SQLite drops the repeats of an OR by rowid, and each branch may read another trace. So only the first
 * trace, clock and arguments of a cursor have rowids that equal their ids. */
int cursor_rowid(sqlite3_vtab_cursor *base, sqlite3_int64 *rowid)
{
    struct request *request = ((struct cursor *)base)->request;
    if (!request->variant) {
        struct map_key key = {hash_span(span_of(request->path ? request->path : "")),
                              hash_span(buffer_span(&request->argument_bytes)), request->clock};
        uint32_t known = map_get(&request->variants, key),
                 number = known ? known : (uint32_t)request->variants.count + 1;
        if (!known && !map_put(&request->variants, key, number))
            return SQLITE_NOMEM;
        request->variant = number;
    }
    *rowid = (request->row.rowid ? request->row.rowid : request->row.id) +
             (int64_t)((uint64_t)(request->variant - 1) << 32);
    return SQLITE_OK;
}

static void give_argument(const struct cursor *cursor, sqlite3_context *result, int argument)
{
    const struct request *request = cursor->request;
    int after_own = argument - table_of(cursor)->own_arguments;
    if (after_own >= 0)
        sqlite3_result_text(result, after_own == ARGUMENT_TRACE ? request->path : clock_names[request->clock],
                            -1, SQLITE_TRANSIENT);
    else
        request_give_argument(request, argument, result);
}

static void give_key(sqlite3_context *result, const struct column *column, const struct contents *contents,
                     int64_t key)
{
    if (key == NULL_KEY)
        return;
    if (column->type < COLUMN_REAL)
        sqlite3_result_int64(result, column->type == COLUMN_TIME ? key + contents->shift : key);
    else if (column->type == COLUMN_REAL)
        sqlite3_result_double(result, real_from_key(key));
    else /* SQLite can hold a value after the cursor has moved on to another trace, so it takes a copy. */
        sqlite3_result_text(result, column_text(column, contents, key).at, -1,
                            column->type == COLUMN_LABEL ? SQLITE_STATIC : SQLITE_TRANSIENT);
}

static bool give_computed(struct request *request, sqlite3_context *result, int number)
{
    const struct column *column = &request->contents.table->columns[number];
    if (column->type == COLUMN_COMPUTED_TEXT)
        return give_computed_text(request, number, result);
    struct buffer *text = &request->texts.scratch;
    buffer_clear(text);
    struct cell cell = {result, column,         &request->contents, request->row.data,
                        text,   request->state, &request->job};
    return column->compute(&cell);
}

int cursor_column(sqlite3_vtab_cursor *base, sqlite3_context *result, int declared_number)
{
    struct cursor *cursor = (struct cursor *)base;
    struct request *request = cursor->request;
    const struct contents *contents = &request->contents;
    const struct declared_table *declared = &table_of(cursor)->declared;
    int number = declared_column(declared, declared_number);
    if (number < 0) {
        give_argument(cursor, result, declared_number - declared->first_argument);
        return SQLITE_OK;
    }
    const struct column *column = &contents->table->columns[number];
    size_t position = (size_t)request->row.id - 1;
    if (column->on_demand && !request->source->make_column(request, number, position))
        return failure(cursor);
    if (!column_has_key(column) || column->type == COLUMN_NUMBER)
        return give_computed(request, result, number) ? SQLITE_OK : failure(cursor);
    give_key(result, column, contents,
             column->get ? column->get(contents, request->row.data) : column_key(column, contents, position));
    return SQLITE_OK;
}
