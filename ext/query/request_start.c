/* A request takes its arguments, comes by its trace, and leaves the rest to the table's row source. */
#include "ext/query/right_join.h"
#include "ext/query/row_sources.h"
#include "ext/query/virtual_table.h"

#include <stdlib.h>

struct request *request_create(const struct virtual_table *virtual, statement_tag statement)
{
    struct whole {
        struct request request;
        max_align_t state[];
    } *whole = calloc(1, sizeof *whole + virtual->source->state_size);
    if (!whole || !(whole->request.run = statement_run_join(virtual->session, statement))) {
        free(whole);
        return NULL;
    }
    whole->request.session = virtual->session;
    whole->request.source = virtual->source;
    whole->request.state = whole->state;
    whole->request.contents.table = virtual->declared.table;
    return &whole->request;
}

/* The rows are about to be others. */
static void forget_rows(struct request *request)
{
    text_memory_clear(&request->texts);
    request->lists.saved = 0;
    request->searches = request->rows_given = request->variant = 0;
}

static void leave_trace(struct request *request)
{
    forget_rows(request);
    search_end(&request->search);
    if (request->source->leave)
        request->source->leave(request);
    loaded_trace_release(request->contents.loaded);
    sqlite3_free(request->path);
    request->contents.loaded = NULL;
    request->path = NULL;
    request->reads_current_trace = false;
}

void request_destroy(struct request *request)
{
    if (!request)
        return;
    leave_trace(request);
    statement_run_leave(request->run);
    buffer_free(&request->argument_bytes);
    buffer_free(&request->texts.scratch);
    conditions_free(&request->conditions);
    map_free(&request->variants);
    sqlite3_free(request->refusal);
    free(request);
}

static bool use_path(struct request *request, const char *path)
{
    if (request->contents.loaded && !request->reads_current_trace && strcmp(request->path, path) == 0)
        return true;
    leave_trace(request);
    if (!(request->path = sqlite3_mprintf("%s", path)))
        return job_no_memory(&request->job);
    return (request->contents.loaded = statement_run_trace(request->run, path, &request->job)) != NULL;
}

static bool use_current_trace(struct request *request)
{
    struct statement_run *run = request->run;
    if (request->reads_current_trace)
        return true;
    const char *path = run->current.path ? run->current.path : request->session->current.path;
    if (!path)
        return request_fail(
            request, SQLITE_ERROR,
            sqlite3_mprintf("ftrace: no trace was named: give the table a path, as in "
                            "cpu_slices('trace.txt'), or first call ftrace_open('trace.txt')"));
    leave_trace(request);
    if (!(request->path = sqlite3_mprintf("%s", path)))
        return job_no_memory(&request->job);
    if (!statement_run_take_current(run, &request->job))
        return false;
    request->contents.loaded = loaded_trace_retain(run->current.loaded);
    return request->reads_current_trace = true;
}

/* Finds the trace by the `trace` argument, by CREATE VIRTUAL TABLE or by ftrace_open. */
static bool choose_trace(struct request *request, const struct virtual_table *virtual, sqlite3_value *trace,
                         sqlite3_value *clock_name)
{
    const char *path = virtual->path;
    enum trace_clock clock = virtual->clock;
    char *message = NULL;
    int code = clock_name ? clock_from_name((const char *)sqlite3_value_text(clock_name), &clock, &message)
                          : SQLITE_OK;
    if (code == SQLITE_OK && trace)
        code = path_from_value(trace, &path, &message);
    if (code != SQLITE_OK)
        return request_fail(request, code, message);
    if (!(path ? use_path(request, path) : use_current_trace(request)))
        return false;
    if (!path && !clock_name)
        clock = request->run->current.clock;
    if (clock != request->clock)
        forget_rows(request);
    request->clock = clock;
    struct loaded_trace *loaded = request->contents.loaded;
    request->contents = (struct contents){request->contents.table, loaded, loaded->file->trace};
    bool must_name = request->plan.reads_stacks && !source_is_endless(loaded->file->source);
    return (clock == CLOCK_OF_TRACE && !must_name) || request_import(request);
}

/* How an argument begins in `argument_bytes`. The bytes of a text or a blob follow. */
struct stored_value {
    int64_t type;
    union {
        int64_t integer, size;
        double real;
    };
};

static void store_value(struct buffer *bytes, sqlite3_value *value)
{
    struct stored_value stored = {value ? sqlite3_value_type(value) : SQLITE_NULL};
    const char *content = NULL;
    if (stored.type == SQLITE_INTEGER) {
        stored.integer = sqlite3_value_int64(value);
    } else if (stored.type == SQLITE_FLOAT) {
        stored.real = sqlite3_value_double(value);
    } else if (stored.type != SQLITE_NULL) {
        content =
            stored.type == SQLITE_TEXT ? (const void *)sqlite3_value_text(value) : sqlite3_value_blob(value);
        stored.size = sqlite3_value_bytes(value);
        bytes->failed |= !content && (stored.size || stored.type == SQLITE_TEXT);
    }
    buffer_append(bytes, KEY_OF(stored));
    if (content)
        buffer_append(bytes, (struct span){content, (size_t)stored.size});
}

void request_give_argument(const struct request *request, int argument, sqlite3_context *result)
{
    struct stored_value stored = {SQLITE_NULL};
    const char *at = request->argument_bytes.bytes;
    for (int i = 0; i <= argument; i++, at += sizeof stored) {
        at += stored.type > SQLITE_FLOAT ? stored.size : 0;
        memcpy(&stored, at, sizeof stored);
    }
    if (stored.type == SQLITE_INTEGER)
        sqlite3_result_int64(result, stored.integer);
    else if (stored.type == SQLITE_FLOAT)
        sqlite3_result_double(result, stored.real);
    else if (stored.type == SQLITE_TEXT)
        sqlite3_result_text(result, at, (int)stored.size, SQLITE_TRANSIENT);
    else if (stored.type == SQLITE_BLOB)
        sqlite3_result_blob(result, at, (int)stored.size, SQLITE_TRANSIENT);
}

static bool take_arguments(struct request *request, sqlite3_value *const *arguments, int count)
{
    const struct table *table = request->contents.table;
    struct buffer *bytes = &request->texts.scratch;
    buffer_clear(bytes);
    for (int i = 0; i < count; i++) {
        const char *name = table->arguments[i].name;
        if (!arguments[i] && !table->arguments[i].optional)
            return request_fail(request, SQLITE_ERROR,
                                sqlite3_mprintf("ftrace: %s needs %s %s, as in %s(%s)", table->name,
                                                strchr("aeiou", *name) ? "an" : "a", name, table->name,
                                                table->example));
        store_value(bytes, arguments[i]);
        bool is_absent = !arguments[i] || sqlite3_value_type(arguments[i]) == SQLITE_NULL;
        request->arguments[i] = is_absent ? NULL : arguments[i];
    }
    if (bytes->failed)
        return job_no_memory(&request->job);
    if (!span_equals(buffer_span(bytes), buffer_span(&request->argument_bytes))) {
        struct buffer old = request->argument_bytes;
        request->argument_bytes = *bytes;
        *bytes = old;
        forget_rows(request);
    }
    return true;
}

bool request_start(struct request *request, const struct virtual_table *virtual, unsigned given,
                   sqlite3_value **values)
{
    const struct table *table = request->contents.table;
    session_start_job(request->session, &request->job);
    request->refusal_code = SQLITE_OK;
    request->row.exists = false;
    if (!host_watch_allows_traces(&request->session->watch, &request->job))
        return false;
    if (given & LACKS_USED_ARGUMENT && !check_right_joins(request))
        return false;
    given %= LACKS_USED_ARGUMENT;

    int own = virtual->own_arguments;
    sqlite3_value *arguments[MAX_ARGUMENTS + TRACE_ARGUMENTS] = {0};
    bool matches_nothing = false;
    for (int i = 0; given >> i; i++) {
        if (given >> i & 1) {
            arguments[i] = *values++;
            matches_nothing |= sqlite3_value_type(arguments[i]) == SQLITE_NULL &&
                               (i >= own || !table->arguments[i].optional);
        }
    }
    request->values = values;
    if (own && !take_arguments(request, arguments, own))
        return false;
    if (matches_nothing)
        return true;
    if (!table->needs_no_trace &&
        !choose_trace(request, virtual, arguments[own + ARGUMENT_TRACE], arguments[own + ARGUMENT_CLOCK]))
        return false;
    request->searches++;
    return request->source->start(request);
}
