#include "ext/perfetto_views/functions.h"

#include "ext/embedded/files.h"
#include "ext/functions.h"

#include <stdlib.h>

static bool import_for_call(sqlite3_context *context, struct loaded_trace *loaded, const char *function)
{
    struct session *session = sqlite3_user_data(context);
    char *message = NULL;
    int code;
    if (loaded) {
        struct job job;
        session_start_job(session, &job);
        if (session_import(session, loaded, CLOCK_OF_TRACE, &job))
            return true;
        code = job_result(&job, session->current.path, &message);
    } else {
        code = fail_with(
            &message, sqlite3_mprintf("%s: no trace is open; first call ftrace_open('trace.txt')", function));
    }
    function_fail(context, code, message);
    return false;
}

/* What one call of EXTRACT_ARG in a statement keeps from row to row. */
struct extraction {
    struct loaded_trace *loaded; /* a running statement keeps its trace when another is opened */
    sqlite3_stmt *select;
};

static void end_extraction(void *opaque)
{
    struct extraction *extraction = opaque;
    sqlite3_finalize(extraction->select);
    loaded_trace_release(extraction->loaded);
    free(extraction);
}

/* The quick way, for a slice with a plain list of args. False for any other set. */
static bool give_slice_arg(sqlite3_context *context, const struct trace *trace, uint64_t set, const char *key)
{
    enum { FIRST_ASYNC = 1000000001 }; /* see perfetto_slices.sql */
    const struct slice *slice = set - 1 < trace->slices.rows.count ? &trace->slices.rows.items[set - 1]
                                : set - FIRST_ASYNC < trace->async.rows.count
                                    ? &trace->async.rows.items[set - FIRST_ASYNC]
                                    : NULL;
    const struct slice_kind *kind = slice ? trace->kinds.kinds[slice->kind] : NULL;
    if (!kind || kind->args[0].type == ARG_MEMBERS)
        return false;
    int64_t present = slice->args ? *ROW(trace->slices.arg_values, slice->args) : 0;
    for (int arg = 0; arg < (int)kind_arg_count(kind); arg++) {
        if (!(present >> arg & 1) || strcmp(kind->args[arg].name, key) != 0)
            continue;
        int64_t value = slice_number(trace, slice, arg);
        if (kind->args[arg].type == ARG_TEXT)
            sqlite3_result_text(context, strings_text(&trace->strings, (string_id)value).at, -1,
                                SQLITE_TRANSIENT);
        else
            sqlite3_result_int64(context, value);
    }
    return true;
}

static void give_any_arg(sqlite3_context *context, struct extraction *extraction, int64_t set,
                         const char *key)
{
    struct session *session = sqlite3_user_data(context);
    if (extraction->loaded != session->current.loaded) {
        sqlite3_result_error(context, "extract_arg: another trace was opened while the statement ran", -1);
        return;
    }
    int code = SQLITE_OK;
    if (!extraction->select) {
        const char *args = embedded_text("sql/perfetto/views/args.sql");
        char *sql = sqlite3_mprintf(
            "SELECT coalesce(int_value, real_value, string_value) FROM (%.*s) WHERE key = :key",
            (int)(strrchr(args, ';') - args), args);
        code = sql ? sqlite3_prepare_v2(session->db, sql, -1, &extraction->select, NULL) : SQLITE_NOMEM;
        sqlite3_free(sql);
    }
    if (code == SQLITE_OK) {
        enum { FIRST = 1, LAST, KEY };
        sqlite3_bind_int64(extraction->select, FIRST, set);
        sqlite3_bind_int64(extraction->select, LAST, set);
        sqlite3_bind_text(extraction->select, KEY, key, -1, SQLITE_STATIC);
        if (sqlite3_step(extraction->select) == SQLITE_ROW)
            sqlite3_result_value(context, sqlite3_column_value(extraction->select, 0));
        code = sqlite3_reset(extraction->select);
    }
    if (code != SQLITE_OK)
        function_fail(context, code, sqlite3_mprintf("%s", sqlite3_errmsg(session->db)));
}

/* SQLite holds a constant argument's auxiliary data for as long as the statement runs. */
static void call_extract_arg(sqlite3_context *context, int count, sqlite3_value **values)
{
    enum { SET, KEY };
    (void)count;
    struct session *session = sqlite3_user_data(context);
    struct extraction *held = sqlite3_get_auxdata(context, KEY), *extraction = held;
    if (!held && !import_for_call(context, session->current.loaded, "extract_arg"))
        return;
    const char *key = (const char *)sqlite3_value_text(values[KEY]);
    if ((!key && sqlite3_value_type(values[KEY]) != SQLITE_NULL) ||
        (!held && !(extraction = calloc(1, sizeof *extraction)))) {
        sqlite3_result_error_nomem(context);
        return;
    }
    if (!held)
        extraction->loaded = loaded_trace_retain(session->current.loaded);
    int64_t set =
        sqlite3_value_numeric_type(values[SET]) == SQLITE_INTEGER ? sqlite3_value_int64(values[SET]) : 0;
    if (key && set > 0 && !give_slice_arg(context, extraction->loaded->file->trace, (uint64_t)set, key))
        give_any_arg(context, extraction, set, key);
    if (!held)
        sqlite3_set_auxdata(context, KEY, extraction, end_extraction);
}

/* STR_SPLIT(text, separator, n) is the part after n separators, or NULL if there are fewer. */
static void call_str_split(sqlite3_context *context, int count, sqlite3_value **values)
{
    enum { TEXT, SEPARATOR, NUMBER };
    (void)count;
    const char *text = (const char *)sqlite3_value_text(values[TEXT]);
    const char *separator = (const char *)sqlite3_value_text(values[SEPARATOR]);
    int64_t skip = sqlite3_value_int64(values[NUMBER]);
    if (!separator || !*separator || sqlite3_value_type(values[NUMBER]) != SQLITE_INTEGER || skip < 0) {
        sqlite3_result_error(
            context, "str_split: it takes a text, a separator that is not empty, and a number from 0", -1);
        return;
    }
    const char *end = text ? strstr(text, separator) : NULL;
    for (; skip && end; skip--)
        end = strstr(text = end + strlen(separator), separator);
    if (text && !skip)
        sqlite3_result_text(context, text, end ? (int)(end - text) : -1, SQLITE_TRANSIENT);
}

/* NULL if the call has failed, or the trace is empty. */
static const struct trace *bounded_trace(sqlite3_context *context, const char *function)
{
    struct loaded_trace *loaded = ((struct session *)sqlite3_user_data(context))->current.loaded;
    return import_for_call(context, loaded, function) &&
                   (loaded->file->trace->event_count || loaded->file->trace->now > 0)
               ? loaded->file->trace
               : NULL;
}

static void give_time(sqlite3_context *context, const struct trace *trace, int64_t ts)
{
    const struct session *session = sqlite3_user_data(context);
    sqlite3_result_int64(context, ts + trace->clocks[session->current.clock].shift);
}

static void call_trace_start(sqlite3_context *context, int count, sqlite3_value **values)
{
    (void)count, (void)values;
    const struct trace *trace = bounded_trace(context, "trace_start");
    if (trace)
        give_time(context, trace, trace->start_ts);
}

static void call_trace_end(sqlite3_context *context, int count, sqlite3_value **values)
{
    (void)count, (void)values;
    const struct trace *trace = bounded_trace(context, "trace_end");
    if (trace)
        give_time(context, trace, trace->now);
}

static void call_trace_dur(sqlite3_context *context, int count, sqlite3_value **values)
{
    (void)count, (void)values;
    const struct trace *trace = bounded_trace(context, "trace_dur");
    if (trace)
        sqlite3_result_int64(context, trace->now - trace->start_ts);
}

int perfetto_functions_register(struct session *session)
{
    const struct sql_function functions[] = {
        {"extract_arg", .min_arguments = 2, .flags = SQLITE_DIRECTONLY, .call = call_extract_arg},
        {"trace_start", .flags = SQLITE_DIRECTONLY, .call = call_trace_start},
        {"trace_end", .flags = SQLITE_DIRECTONLY, .call = call_trace_end},
        {"trace_dur", .flags = SQLITE_DIRECTONLY, .call = call_trace_dur},
        {"str_split", .min_arguments = 3, .flags = SQLITE_DETERMINISTIC, .call = call_str_split},
        {"percentile", .min_arguments = 2, .step = percentile_function.step,
         .finish = percentile_function.finish},
    };
    int code = SQLITE_OK;
    for (const struct sql_function *function = functions;
         code == SQLITE_OK && function < functions + COUNT_OF(functions); function++) {
        code = sqlite3_create_function_v2(session->db, function->name, function->min_arguments,
                                          SQLITE_UTF8 | function->flags, session_retain(session),
                                          function->call, function->step, function->finish, session_release);
        /* SQLite does not replace a function while a statement runs, so an earlier one, ours or the host's,
         * stays. */
        code = code == SQLITE_BUSY ? SQLITE_OK : code;
    }
    return code;
}
