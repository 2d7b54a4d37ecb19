/* A cursor takes its arguments, comes by its trace, and leaves the rest to the table's row source. */
#include "ext/query/virtual_table.h"

#include <stdlib.h>

struct cursor {
    sqlite3_vtab_cursor base;
    struct request request;
    const char *plan_text; /* which the request's plan was read from */
    struct buffer text;
    max_align_t state[];
};

static const struct virtual_table *table_of(const struct cursor *cursor)
{
    return (const struct virtual_table *)cursor->base.pVtab;
}

int cursor_open(sqlite3_vtab *vtab, sqlite3_vtab_cursor **opened)
{
    const struct virtual_table *virtual = (struct virtual_table *)vtab;
    struct cursor *cursor = calloc(1, sizeof *cursor + virtual->source->state_size);
    if (!cursor || !(cursor->request.run = statement_run_join(virtual->session))) {
        free(cursor);
        return SQLITE_NOMEM;
    }
    cursor->request.session = virtual->session;
    cursor->request.source = virtual->source;
    cursor->request.state = cursor->state;
    cursor->request.view.table = virtual->declared.table;
    *opened = &cursor->base;
    return SQLITE_OK;
}

static void leave_trace(struct request *request)
{
    search_end(&request->search);
    if (request->source->leave)
        request->source->leave(request);
    loaded_trace_release(request->view.loaded);
    sqlite3_free(request->path);
    request->view.loaded = NULL;
    request->path = NULL;
}

int cursor_close(sqlite3_vtab_cursor *base)
{
    struct cursor *cursor = (struct cursor *)base;
    struct request *request = &cursor->request;
    leave_trace(request);
    statement_run_leave(request->run);
    for (int i = 0; i < MAX_ARGUMENTS; i++)
        sqlite3_value_free(request->arguments[i]);
    VEC_FREE(&request->conditions.list);
    sqlite3_free(request->refusal);
    buffer_free(&cursor->text);
    free(cursor);
    return SQLITE_OK;
}

/* Reports why the request failed, and returns the code. */
static int failure(struct cursor *cursor)
{
    struct request *request = &cursor->request;
    char **message = &cursor->base.pVtab->zErrMsg;
    sqlite3_free(*message);
    *message = request->refusal;
    request->refusal = NULL;
    return request->refusal_code ? request->refusal_code : job_result(&request->job, request->path, message);
}

static bool use_path(struct request *request, const char *path)
{
    if (request->view.loaded && strcmp(request->path, path) == 0)
        return true;
    leave_trace(request);
    if (!(request->path = sqlite3_mprintf("%s", path)))
        return job_no_memory(&request->job);
    return (request->view.loaded = statement_run_trace(request->run, path, &request->job)) != NULL;
}

static bool use_current_trace(struct request *request, bool clock_given)
{
    struct statement_run *run = request->run;
    if (request->view.loaded)
        return true;
    const char *path = run->current.path ? run->current.path : request->session->current.path;
    if (!path)
        return request_fail(
            request, SQLITE_ERROR,
            sqlite3_mprintf("ftrace: no trace was named: give the table a path, as in "
                            "cpu_slices('trace.txt'), or first call ftrace_open('trace.txt')"));
    sqlite3_free(request->path);
    if (!(request->path = sqlite3_mprintf("%s", path)))
        return job_no_memory(&request->job);
    if (!statement_run_take_current(run, &request->job))
        return false;
    if (!clock_given)
        request->clock = run->current.clock;
    request->view.loaded = loaded_trace_retain(run->current.loaded);
    return true;
}

/* Finds the trace by the `trace` argument, by CREATE VIRTUAL TABLE or by ftrace_open. */
static bool choose_trace(struct cursor *cursor, sqlite3_value *trace, sqlite3_value *clock)
{
    const struct virtual_table *virtual = table_of(cursor);
    struct request *request = &cursor->request;
    const char *path = virtual->path;
    char *message = NULL;
    int code = SQLITE_OK;
    if (clock)
        code = clock_from_name((const char *)sqlite3_value_text(clock), &request->clock, &message);
    else if (trace || path)
        request->clock = virtual->clock;
    if (code == SQLITE_OK && trace)
        code = path_from_value(trace, &path, &message);
    if (code != SQLITE_OK)
        return request_fail(request, code, message);
    if (!(path ? use_path(request, path) : use_current_trace(request, clock != NULL)))
        return false;
    struct loaded_trace *loaded = request->view.loaded;
    request->view = (struct view){request->view.table, loaded, loaded->file->trace};
    return request->clock == CLOCK_OF_TRACE || request_import(request);
}

static bool keep_arguments(struct request *request, sqlite3_value *const *arguments, int count)
{
    const struct table *table = request->view.table;
    for (int i = 0; i < count; i++) {
        const char *name = table->arguments[i].name;
        if (!arguments[i] && !table->arguments[i].optional)
            return request_fail(request, SQLITE_ERROR,
                                sqlite3_mprintf("ftrace: %s needs %s %s, as in %s(%s)", table->name,
                                                strchr("aeiou", *name) ? "an" : "a", name, table->name,
                                                table->example));
        sqlite3_value_free(request->arguments[i]);
        request->arguments[i] = NULL;
        if (arguments[i] && sqlite3_value_type(arguments[i]) != SQLITE_NULL &&
            !(request->arguments[i] = sqlite3_value_dup(arguments[i])))
            return job_no_memory(&request->job);
    }
    return true;
}

int cursor_start(sqlite3_vtab_cursor *base, int given, const char *plan, int count, sqlite3_value **values)
{
    (void)count;
    struct cursor *cursor = (struct cursor *)base;
    const struct virtual_table *virtual = table_of(cursor);
    const struct table *table = virtual->declared.table;
    struct request *request = &cursor->request;
    session_start_job(request->session, &request->job);
    request->refusal_code = SQLITE_OK;
    request->row.exists = false;
    if (cursor->plan_text != plan)
        plan_read(table, cursor->plan_text = plan, &request->plan);

    sqlite3_value *arguments[MAX_ARGUMENTS + TRACE_ARGUMENTS] = {0},
                                             **after_own = arguments + virtual->own_arguments;
    bool matches_nothing = false;
    for (int i = 0; given >> i; i++) {
        if (given >> i & 1) {
            arguments[i] = *values++;
            matches_nothing |= sqlite3_value_type(arguments[i]) == SQLITE_NULL &&
                               (i >= virtual->own_arguments || !table->arguments[i].optional);
        }
    }
    request->values = values;
    if (!keep_arguments(request, arguments, virtual->own_arguments))
        return failure(cursor);
    if (matches_nothing)
        return SQLITE_OK;
    if (!table->needs_no_trace && !choose_trace(cursor, after_own[ARGUMENT_TRACE], after_own[ARGUMENT_CLOCK]))
        return failure(cursor);
    return request->source->start(request) ? SQLITE_OK : failure(cursor);
}

int cursor_advance(sqlite3_vtab_cursor *base)
{
    struct cursor *cursor = (struct cursor *)base;
    return cursor->request.source->advance(&cursor->request) ? SQLITE_OK : failure(cursor);
}

int cursor_at_end(sqlite3_vtab_cursor *base)
{
    return !((struct cursor *)base)->request.row.exists;
}

int cursor_rowid(sqlite3_vtab_cursor *base, sqlite3_int64 *rowid)
{
    *rowid = ((struct cursor *)base)->request.row.id;
    return SQLITE_OK;
}

static void give_argument(const struct cursor *cursor, sqlite3_context *result, int argument)
{
    const struct request *request = &cursor->request;
    int after_own = argument - table_of(cursor)->own_arguments;
    if (after_own >= 0)
        sqlite3_result_text(result, after_own == ARGUMENT_TRACE ? request->path : clock_names[request->clock],
                            -1, SQLITE_TRANSIENT);
    else if (request->arguments[argument])
        sqlite3_result_value(result, request->arguments[argument]);
}

static void give_key(sqlite3_context *result, const struct column *column, const struct view *view,
                     int64_t key)
{
    if (key == NULL_KEY)
        return;
    if (column->type < COLUMN_REAL)
        sqlite3_result_int64(result, column->type == COLUMN_TIME ? key + view->shift : key);
    else if (column->type == COLUMN_REAL)
        sqlite3_result_double(result, real_from_key(key));
    else /* SQLite can hold a value after the cursor has moved on to another trace, so it takes a copy. */
        sqlite3_result_text(result, column_text(column, view, key).at, -1,
                            column->type == COLUMN_LABEL ? SQLITE_STATIC : SQLITE_TRANSIENT);
}

int cursor_column(sqlite3_vtab_cursor *base, sqlite3_context *result, int declared_number)
{
    struct cursor *cursor = (struct cursor *)base;
    struct request *request = &cursor->request;
    const struct view *view = &request->view;
    const struct declared_table *declared = &table_of(cursor)->declared;
    int number = declared_column(declared, declared_number);
    if (number < 0) {
        give_argument(cursor, result, declared_number - declared->first_argument);
        return SQLITE_OK;
    }
    const struct column *column = &view->table->columns[number];
    size_t position = (size_t)request->row.id - 1;
    if (column->on_demand && !request->source->make_column(request, number, position))
        return failure(cursor);
    if (!column_has_key(column)) {
        buffer_clear(&cursor->text);
        struct cell cell = {result,        column,         view,         request->row.data,
                            &cursor->text, request->state, &request->job};
        return column->compute(&cell) ? SQLITE_OK : failure(cursor);
    }
    give_key(result, column, view,
             column->get ? column->get(view, request->row.data) : column_key(column, view, position));
    return SQLITE_OK;
}
