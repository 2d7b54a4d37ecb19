/* ftrace_perfetto_views(), and the functions that come with the views. */
#include "ext/functions.h"
#include "ext/perfetto_views/tables.h"
#include "ext/query/module.h"
#include "ext/reports/sweep.h"

#define TRACK "SELECT id, name, type, NULL AS parent_id, NULL AS source_arg_set_id, NULL AS machine_id"
#define COUNTER_TRACK TRACK ", NULL AS unit, NULL AS description"
#define SCHED "SELECT id, ts, dur, cpu, utid, end_state, priority, cpu AS ucpu"

static const struct {
    const char *name, *select;
} views[] = {
    {"thread", "SELECT utid AS id, utid, tid, name, start_ts, end_ts, upid, is_main_thread, 0 AS is_idle,"
               " NULL AS machine_id FROM ftrace_perfetto_thread WHERE tid > 0"},
    {"process", "SELECT upid AS id, upid, pid, name, start_ts, end_ts, NULL AS parent_upid, NULL AS uid,"
                " NULL AS android_appid, NULL AS cmdline, NULL AS arg_set_id, NULL AS machine_id"
                " FROM ftrace_perfetto_process WHERE pid > 0"},
    {"sched", SCHED ", ts_end FROM ftrace_perfetto_sched"},
    {"sched_slice", SCHED " FROM ftrace_perfetto_sched"},
    {"thread_state", "SELECT id, ts, dur, cpu, utid, state, io_wait, blocked_function, waker_utid,"
                     " NULL AS waker_id, irq_context, cpu AS ucpu"
                     " FROM ftrace_perfetto_thread_state WHERE state IS NOT NULL"},
    {"slice", "SELECT id, ts, dur, track_id, category, name, depth, parent_id, arg_set_id, NULL AS thread_ts,"
              " NULL AS thread_dur, category AS cat, id AS slice_id FROM ftrace_perfetto_slice"},
    {"track", TRACK " FROM ftrace_perfetto_track"},
    {"thread_track", TRACK ", utid FROM ftrace_perfetto_track WHERE utid > 0"},
    {"process_track", TRACK ", upid FROM ftrace_perfetto_track WHERE upid > 0 AND is_counter = 0"},
    {"counter", "SELECT id, ts, track_id, value, NULL AS arg_set_id FROM ftrace_perfetto_counter"},
    {"counter_track", COUNTER_TRACK " FROM ftrace_perfetto_track WHERE is_counter = 1"},
    {"cpu_counter_track", COUNTER_TRACK ", cpu FROM ftrace_perfetto_track WHERE cpu >= 0"},
    {"process_counter_track",
     COUNTER_TRACK ", upid FROM ftrace_perfetto_track WHERE upid > 0 AND is_counter = 1"},
    {"trace_bounds", "SELECT start_ts, end_ts FROM ftrace_perfetto_bounds"},
};

static void fail_call(sqlite3_context *context, int code, char *message)
{
    if (message)
        sqlite3_result_error(context, message, -1);
    if (code == SQLITE_NOMEM)
        sqlite3_result_error_nomem(context);
    else
        sqlite3_result_error_code(context, code);
    sqlite3_free(message);
}

/* Perfetto calls a track event's annotations debug.a, debug.b.c, debug.d[0] and so on. */
static void give_annotation(sqlite3_context *context, const struct trace *trace, const struct slice *slice,
                            const char *key)
{
    static const char sql[] = "SELECT atom FROM json_tree(?1) WHERE replace(fullkey, '\"', '') = '$.' || ?2";
    struct span name = span_of(key);
    span_take(&name, SPAN("debug."));
    struct buffer args = {0};
    slice_append_args(trace, slice, &args);
    sqlite3_stmt *statement;
    int code = args.failed
                   ? SQLITE_NOMEM
                   : sqlite3_prepare_v2(sqlite3_context_db_handle(context), sql, -1, &statement, NULL);
    if (code == SQLITE_OK) {
        sqlite3_bind_text(statement, 1, args.bytes, (int)args.size, SQLITE_STATIC);
        sqlite3_bind_text(statement, 2, name.at, (int)name.size, SQLITE_STATIC);
        if (sqlite3_step(statement) == SQLITE_ROW)
            sqlite3_result_value(context, sqlite3_column_value(statement, 0));
        code = sqlite3_finalize(statement);
    }
    if (code != SQLITE_OK)
        fail_call(context, code, NULL);
    buffer_free(&args);
}

static void give_arg(sqlite3_context *context, const struct trace *trace, int64_t set, const char *key)
{
    const struct slice *slice = perfetto_slice(trace, set);
    const struct slice_kind *kind = slice ? trace->kinds.kinds[slice->kind] : NULL;
    if (kind && kind->args[0].type == ARG_MEMBERS) {
        give_annotation(context, trace, slice, key);
        return;
    }
    for (int arg = 0; kind && arg < (int)kind_arg_count(kind); arg++) {
        if (!slice_has_arg(trace, slice, arg) || strcmp(kind->args[arg].name, key) != 0)
            continue;
        int64_t value = slice_number(trace, slice, arg);
        struct span text =
            kind->args[arg].type == ARG_TEXT ? strings_text(&trace->strings, (string_id)value) : SPAN("");
        if (kind->args[arg].type == ARG_TEXT)
            sqlite3_result_text(context, text.at, (int)text.size, SQLITE_TRANSIENT);
        else
            sqlite3_result_int64(context, value);
    }
}

static void release_trace(void *loaded)
{
    loaded_trace_release(loaded);
}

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
    fail_call(context, code, message);
    return false;
}

/* A running statement keeps its trace when another is opened. SQLite holds a constant argument's auxiliary
 * data for just as long, so the trace goes there. */
static void call_extract_arg(sqlite3_context *context, int count, sqlite3_value **values)
{
    enum { SET, KEY };
    (void)count;
    struct session *session = sqlite3_user_data(context);
    struct loaded_trace *held = sqlite3_get_auxdata(context, KEY),
                        *loaded = held ? held : session->current.loaded;
    if (!import_for_call(context, loaded, "extract_arg"))
        return;
    const char *key = (const char *)sqlite3_value_text(values[KEY]);
    if (!key && sqlite3_value_type(values[KEY]) != SQLITE_NULL)
        sqlite3_result_error_nomem(context);
    else if (key && sqlite3_value_numeric_type(values[SET]) == SQLITE_INTEGER)
        give_arg(context, loaded->file->trace, sqlite3_value_int64(values[SET]), key);
    if (!held)
        sqlite3_set_auxdata(context, KEY, loaded_trace_retain(loaded), release_trace);
}

/* NULL if the call has failed, or the trace has no events and so no bounds. */
static const struct trace *bounded_trace(sqlite3_context *context, const char *function)
{
    struct loaded_trace *loaded = ((struct session *)sqlite3_user_data(context))->current.loaded;
    return import_for_call(context, loaded, function) && loaded->file->trace->event_count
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

static const struct {
    const char *name;
    int arguments;
    void (*call)(sqlite3_context *context, int count, sqlite3_value **values);
} functions[] = {
    {"extract_arg", 2, call_extract_arg},
    {"trace_start", 0, call_trace_start},
    {"trace_end", 0, call_trace_end},
    {"trace_dur", 0, call_trace_dur},
};

static int register_beneath_views(struct session *session)
{
    const struct table *const tables[] = {perfetto_threads,  perfetto_processes,     perfetto_bounds,
                                          perfetto_sched,    perfetto_thread_states, perfetto_slices,
                                          perfetto_counters, perfetto_tracks};
    int code = SQLITE_OK;
    for (size_t i = 0; code == SQLITE_OK && i < COUNT_OF(tables); i++)
        code = table_register(session, tables[i]);
    for (size_t i = 0; code == SQLITE_OK && i < COUNT_OF(functions); i++) {
        code = sqlite3_create_function_v2(session->db, functions[i].name, functions[i].arguments,
                                          SQLITE_UTF8 | SQLITE_DIRECTONLY, session_retain(session),
                                          functions[i].call, NULL, NULL, session_release);
        /* SQLite does not replace a function while a statement runs, so an earlier one, ours or the host's,
         * stays. */
        code = code == SQLITE_BUSY ? SQLITE_OK : code;
    }
    return code;
}

enum holder { NOBODY, OUR_VIEW, USER };

/* Any database counts, since a temporary view would hide its table. */
static int find_holder(sqlite3 *db, size_t contents, enum holder *holder)
{
    static const char sql[] = "SELECT l.schema = 'temp' AND EXISTS (SELECT 1 FROM sqlite_temp_master"
                              "  WHERE sql = 'CREATE VIEW ' || ?1 || ' AS ' || ?2)"
                              " FROM pragma_table_list(?1) l ORDER BY l.schema = 'temp' DESC";
    sqlite3_stmt *statement;
    int code = sqlite3_prepare_v2(db, sql, -1, &statement, NULL);
    if (code != SQLITE_OK)
        return code;
    sqlite3_bind_text(statement, 1, views[contents].name, -1, SQLITE_STATIC);
    sqlite3_bind_text(statement, 2, views[contents].select, -1, SQLITE_STATIC);
    *holder = NOBODY;
    if (sqlite3_step(statement) == SQLITE_ROW)
        *holder = sqlite3_column_int(statement, 0) ? OUR_VIEW : USER;
    return sqlite3_finalize(statement);
}

static int run(sqlite3 *db, char *sql)
{
    int code = sql ? sqlite3_exec(db, sql, NULL, NULL, NULL) : SQLITE_NOMEM;
    sqlite3_free(sql);
    return code;
}

static int create_views(struct session *session, char **message)
{
    sqlite3 *db = session->db;
    enum holder holders[COUNT_OF(views)];
    int code = SQLITE_OK;
    bool all_exist = true;
    for (size_t i = 0; code == SQLITE_OK && i < COUNT_OF(views); i++) {
        code = find_holder(db, i, &holders[i]);
        if (code == SQLITE_OK && holders[i] == USER)
            return fail_with(message,
                             sqlite3_mprintf("ftrace_perfetto_views: there is already a table or view "
                                             "named %s, so no view was created",
                                             views[i].name));
        all_exist &= code == SQLITE_OK && holders[i] == OUR_VIEW;
    }
    if (code == SQLITE_OK && !all_exist)
        code = register_beneath_views(session);
    size_t done = 0;
    while (code == SQLITE_OK && done < COUNT_OF(views)) {
        if (holders[done] == NOBODY)
            code =
                run(db, sqlite3_mprintf("CREATE TEMP VIEW %s AS %s", views[done].name, views[done].select));
        done += code == SQLITE_OK;
    }
    if (code == SQLITE_OK)
        return code;
    /* A savepoint would be refused within a statement that writes. */
    *message = sqlite3_mprintf("ftrace_perfetto_views: %s", sqlite3_errmsg(db));
    while (done--) {
        if (holders[done] == NOBODY)
            run(db, sqlite3_mprintf("DROP VIEW temp.%s", views[done].name));
    }
    return code;
}

static void call_views(sqlite3_context *context, int count, sqlite3_value **values)
{
    (void)count, (void)values;
    char *message = NULL;
    int code = create_views(sqlite3_user_data(context), &message);
    if (code == SQLITE_OK)
        sqlite3_result_int(context, COUNT_OF(views));
    else
        fail_call(context, code, message);
}

const struct sql_function perfetto_views_function = {
    "ftrace_perfetto_views",
    "",
    "Creates temporary views of the current trace under Perfetto's names, such as slice and sched, and the "
    "functions EXTRACT_ARG, trace_start, trace_end and trace_dur. Returns how many views there are.",
    0,
    0,
    SQLITE_DIRECTONLY,
    call_views};
