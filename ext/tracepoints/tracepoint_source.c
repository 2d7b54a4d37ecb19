#include "ext/tracepoints/tracepoint_source.h"

#include "ext/query/request.h"
#include "ext/tracepoints/event_rows.h"
#include "ext/tracepoints/stale_statements.h"

#include <stdlib.h>

/* The columns that SQLite was told of. The file behind them may have changed since. */
struct tracepoint_table {
    struct table table;
    struct description *description;
    char *module;  /* its name, if that is the event's */
    char *failure; /* why a stored table could not be described; it can still be dropped */
};

struct tracepoint_cursor {
    struct event_rows *rows; /* unless they are kept, they cover only the times that it was asked for */
    bool checked;            /* the trace has the table's columns */
    bool has_start_only;     /* `rows` are those among the first events */
};

enum { FIRST_EVENTS = 1 << 15 };

static const struct tracepoint_table *table_of(const struct request *request)
{
    return (const struct tracepoint_table *)request->contents.table;
}

static void leave(struct request *request)
{
    struct tracepoint_cursor *cursor = request->state;
    derived_release(cursor->rows);
    *cursor = (struct tracepoint_cursor){0};
}

static bool same_columns(const struct description *a, const struct description *b)
{
    return a == b || span_equals(buffer_span(&a->signature), buffer_span(&b->signature));
}

/* Whether the table is the one that its name would give if the statement were prepared now. */
static bool follows_current_trace(const struct request *request)
{
    return table_of(request)->module && request->contents.loaded == request->session->current.loaded;
}

static bool has_column(const struct description *now, const struct description *then,
                       const struct column *column)
{
    const struct column *found = description_find(now, span_of(column->name));
    return found && found->type == column->type && found->get == column->get &&
           (!is_field_column(column) ||
            span_equals(now->fields.items[found->slot].name, then->fields.items[column->slot].name));
}

/* Whether preparing the statement again would change nothing. One that uses every column may have said `*`.
 */
static bool serves_statement(const struct request *request, const struct description *now)
{
    const struct description *then = table_of(request)->description;
    bool uses_all = true;
    for (int i = 0; i < then->table.column_count; i++) {
        const struct column *column = &then->table.columns[i];
        if (!plan_uses_column(&request->plan, i))
            uses_all &= column->hidden;
        else if (!has_column(now, then, column))
            return false;
    }
    return !uses_all;
}

struct registration **event_module(const struct session *session, const char *name)
{
    string_id id = strings_find(&session->event_tables, span_of(name));
    return id && session->event_modules[id - 1] ? &session->event_modules[id - 1] : NULL;
}

/* SQLite prepares a statement again, unseen by the host, when it is told that the schema has changed. */
static bool check_columns(struct request *request, bool thorough)
{
    const struct tracepoint_table *table = table_of(request);
    struct session *session = request->session;
    struct span event = span_of(table->table.name);
    struct description *now =
        description_of(request->contents.loaded, event, thorough, session->threads, &request->job);
    if (!now)
        return false;
    bool same = same_columns(now, table->description) ||
                (trace_file_count(request->contents.loaded->file, event) && serves_statement(request, now));
    description_release(now);
    if (same)
        return true;
    struct registration **handle = event_module(session, table->module);
    if (views_forget_columns(session->db) != SQLITE_OK ||
        (handle &&
         table_maker_register(session, table->module, &named_tracepoint_maker, handle) != SQLITE_OK))
        return job_no_memory(&request->job);
    bool can_restart = statements_can_restart(session->db);
    if (!can_restart)
        statements_expire(session->db);
    return request_fail(
        request, can_restart ? SQLITE_SCHEMA : SQLITE_ERROR,
        sqlite3_mprintf("ftrace: the columns of %s have changed; run the statement again", table->module));
}

static bool read_wanted(struct request *request)
{
    struct event_rows *rows = ((struct tracepoint_cursor *)request->state)->rows;
    if (event_rows_read(rows, request->contents.loaded->file, request->session->threads, &request->job))
        return true;
    const struct described_field *mistyped_field = rows->mistyped_field;
    if (!mistyped_field || request->job.status != JOB_FAILED)
        return false;
    request->job.status = JOB_OK;
    return (!follows_current_trace(request) || check_columns(request, true)) &&
           request_refuse(request,
                          "its column %s was declared %s, but this trace has other values; make a table for "
                          "this trace with CREATE VIRTUAL TABLE temp.t USING tracepoint(path, event)",
                          mistyped_field->column, class_name(mistyped_field->class));
}

static bool make_column(struct request *request, int column, size_t position)
{
    (void)position;
    struct event_rows *rows = ((struct tracepoint_cursor *)request->state)->rows;
    size_t slot = request->contents.table->columns[column].slot;
    return rows->keys[slot] || ((rows->fields[slot].wanted = true) && read_wanted(request));
}

/* The times that the plan asks for. False if memory ran out. */
static bool wanted_times(const struct request *request, struct range *times)
{
    struct plan plan = {.ts_column = request->plan.ts_column, .end_column = -1};
    sqlite3_value *values[MAX_CONSTRAINTS];
    for (size_t i = 0; i < request->plan.constraint_count; i++) {
        if (request->plan.constraints[i].column == plan.ts_column) {
            values[plan.constraint_count] = request->values[i];
            plan.constraints[plan.constraint_count++] = request->plan.constraints[i];
        }
    }
    struct conditions conditions = {0};
    bool built = conditions_build(&conditions, &request->contents, &plan, values);
    *times = conditions_range(&conditions, plan.ts_column);
    conditions_free(&conditions);
    return built;
}

/* A statement's first search for a short time, or for a few rows of any kind, reads only that part of the
 * file. If it comes back, as a join does, all the rows are read and kept. */
static bool choose_rows(struct request *request)
{
    enum { SHORT_SHARE = 4 };
    struct tracepoint_cursor *cursor = request->state;
    struct contents *contents = &request->contents;
    bool had_start = cursor->has_start_only;
    cursor->has_start_only = false;
    if (cursor->rows && cursor->rows->derived.is_kept)
        return true;
    derived_release(cursor->rows);
    if ((cursor->rows = event_rows_acquire(contents->loaded, table_of(request)->description)))
        return true;
    struct range times;
    if (!wanted_times(request, &times))
        return false;
    const struct trace *trace = contents->trace;
    int64_t covered = (times.high < trace->now ? times.high : trace->now) / 2 -
                      (times.low > trace->start_ts ? times.low : trace->start_ts) / 2;
    const struct plan *plan = &request->plan;
    bool peeks = plan->has_limit && !had_start && !plan->constraint_count && !plan->order_count &&
                 !plan->leaves_sorting && trace->event_count / SHORT_SHARE > FIRST_EVENTS;
    bool own = (peeks || covered < (trace->now - trace->start_ts) / 2 / SHORT_SHARE) &&
               statement_run_may_scan(request->run, contents->loaded);
    if (!own)
        times = EVERYTHING;
    if (!(cursor->rows = event_rows_create(table_of(request)->description, times.low, times.high)))
        return false;
    if ((cursor->has_start_only = own && peeks))
        cursor->rows->selection.last_id = FIRST_EVENTS;
    if (!own)
        derived_keep(&contents->loaded->derived, cursor->rows);
    return true;
}

/* A row's id must not depend on which rows were read. */
static bool identify_row(struct request *request)
{
    if (request->row.exists)
        request->row.rowid = (int64_t)((const struct event_row *)request->row.data)->id;
    return true;
}

static bool search_rows(struct request *request)
{
    struct tracepoint_cursor *cursor = request->state;
    const struct table *table = request->contents.table;
    if (!choose_rows(request))
        return job_no_memory(&request->job);
    for (int i = 0; i < table->column_count; i++) {
        if (is_field_column(&table->columns[i]) && plan_uses_column(&request->plan, i))
            cursor->rows->fields[table->columns[i].slot].wanted = true;
    }
    if (!read_wanted(request))
        return false;
    event_rows_show(cursor->rows, &request->contents);
    request->contents.never_indexed = !cursor->rows->derived.is_kept;
    request->contents.owner = &cursor->rows->derived;
    return request_search(request) && identify_row(request);
}

/* Where the first events end, all are read. */
static bool go_past_start(struct request *request)
{
    const struct tracepoint_cursor *cursor = request->state;
    if (!cursor->has_start_only || (request->row.exists && request->row.rowid <= FIRST_EVENTS))
        return true;
    bool ok = search_rows(request);
    while (ok && request->row.exists && request->row.rowid <= FIRST_EVENTS)
        ok = request_advance(request) && identify_row(request);
    return ok;
}

static bool start(struct request *request)
{
    struct tracepoint_cursor *cursor = request->state;
    const struct tracepoint_table *table = table_of(request);
    if (table->failure)
        return request_fail(
            request, SQLITE_ERROR,
            sqlite3_mprintf("%s; this table's columns come from that file, so mend that and connect again",
                            table->failure));
    if (!request_import(request) ||
        (!cursor->checked && follows_current_trace(request) && !check_columns(request, false)))
        return false;
    cursor->checked = true;
    return search_rows(request) && go_past_start(request);
}

static bool advance(struct request *request)
{
    return request_advance(request) && identify_row(request) && go_past_start(request);
}

static const struct row_source tracepoint_rows = {start, advance, leave, sizeof(struct tracepoint_cursor),
                                                  make_column};

static void discard(struct table *base)
{
    struct tracepoint_table *table = (struct tracepoint_table *)base;
    description_release(table->description);
    sqlite3_free(table->module);
    sqlite3_free(table->failure);
    free(table);
}

static int check_width(struct session *session, const struct description *description, char **message)
{
    enum { TRACE_AND_CLOCK = 2 };
    int limit = sqlite3_limit(session->db, SQLITE_LIMIT_COLUMN, -1);
    if (description->too_many_fields)
        return fail_with(message,
                         sqlite3_mprintf("ftrace: %s has more than %d fields, which is too many columns "
                                         "for a table; read it through events.args",
                                         description->table.name, MAX_EVENT_FIELDS));
    if (description->table.column_count + TRACE_AND_CLOCK > limit)
        return fail_with(message,
                         sqlite3_mprintf("ftrace: %s needs more than SQLite's limit of %d columns; read "
                                         "it through events.args",
                                         description->table.name, limit));
    return SQLITE_OK;
}

static int describe_from_trace(struct session *session, const struct table_origin *origin, struct span event,
                               struct description **description, char **message)
{
    struct job job;
    session_start_job(session, &job);
    sqlite3_stmt *listener = host_watch_listen(&session->watch);
    struct loaded_trace *loaded = origin->path ? session_get_trace(session, origin->path, &job)
                                               : loaded_trace_retain(session->current.loaded);
    int code = SQLITE_OK;
    /* A created table's columns cannot be mended later, so no sample decides them. */
    if (!loaded || !session_import(session, loaded, CLOCK_OF_TRACE, &job) ||
        !(*description = description_of(loaded, event, origin->path, session->threads, &job)))
        code = job_result(&job, origin->path ? origin->path : session->current.path, message);
    else if (origin->is_new && !trace_file_count(loaded->file, event))
        code = fail_with(message,
                         sqlite3_mprintf("ftrace: '%s' has no event named '%s'", origin->path, event.at));
    else
        code = check_width(session, *description, message);
    loaded_trace_release(loaded);
    cache_trim(&session->cache);
    return host_watch_heard_interrupt(listener) && code == SQLITE_OK ? SQLITE_INTERRUPT : code;
}

static int describe(struct session *session, const struct table_origin *origin, struct table **made,
                    char **message)
{
    if (!origin->path && !session->current.loaded)
        return fail_with(message, sqlite3_mprintf("ftrace: %s needs a current trace", origin->module));
    struct tracepoint_table *table = calloc(1, sizeof *table);
    if (!table)
        return SQLITE_NOMEM;
    struct span event = span_of(origin->path ? origin->parameter : origin->module);
    int code = describe_from_trace(session, origin, event, &table->description, message);
    if (code == SQLITE_ERROR && origin->path && !origin->is_new) {
        table->failure = *message;
        *message = NULL;
        description_release(table->description);
        table->description = description_create(event, &(struct field_census){0}, NULL, 0);
        code = SQLITE_OK;
    }
    if (code == SQLITE_OK &&
        (!table->description || (!origin->path && !(table->module = sqlite3_mprintf("%s", origin->module)))))
        code = SQLITE_NOMEM;
    if (code != SQLITE_OK) {
        discard(&table->table);
        return code;
    }
    session->used_event_table |= !origin->path;
    table->table = table->description->table;
    table->table.source = &tracepoint_rows;
    *made = &table->table;
    return SQLITE_OK;
}

const struct table_maker named_tracepoint_maker = {NULL, describe, discard};
const struct table_maker created_tracepoint_maker = {"an event", describe, discard};
