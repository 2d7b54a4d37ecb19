/* Runs a report's SELECT, and checks it against the header. */
#include "ext/reports/connection.h"
#include "ext/reports/needs.h"
#include "ext/reports/report.h"

#include <math.h>

enum { MAX_NESTING = 24 };

static int refuse_at(const struct report *report, const char *at, char **message, char *cause)
{
    return fail_with(message, at_line(report->text, at, cause));
}

/* Past white space, comments and semicolons. */
static const char *next_token(const char *sql)
{
    for (;;) {
        sql += strspn(sql, " \t\r\n\f;");
        const char *end = !strncmp(sql, "--", 2) ? "\n" : !strncmp(sql, "/*", 2) ? "*/" : NULL;
        if (!end)
            return sql;
        const char *found = strstr(sql + 2, end);
        sql = found ? found + strlen(end) : sql + strlen(sql);
    }
}

/* Where SQLite gives no place for an error, its message mostly ends with a name. */
static const char *place_of_error(sqlite3 *db, const char *select)
{
    if (sqlite3_error_offset(db) >= 0)
        return select + sqlite3_error_offset(db);
    const char *name = strrchr(sqlite3_errmsg(db), ' '), *found = name ? strstr(select, name) : NULL;
    return found ? found : select;
}

static const struct column *column_at(const struct report *report, int slot)
{
    const struct column *column = report->table.columns;
    while (column->get || column->slot != slot)
        column++;
    return column;
}

/* The column of the header that has the name of the SELECT's, if that is in another place; else NULL. */
static const struct column *misplaced(const struct report *report, sqlite3_stmt *select, int slot)
{
    const char *name = sqlite3_column_name(select, slot);
    int number = name ? table_find_column(&report->table, span_of(name)) : -1;
    const struct column *column = number < 0 ? NULL : &report->table.columns[number];
    return column && !column->get && column->slot != slot ? column : NULL;
}

/* The header names the columns, so the SELECT need not. But two that have changed places are a mistake. */
static char *mismatch_of_columns(const struct report *report, sqlite3_stmt *select, bool *differs)
{
    int count = sqlite3_column_count(select);
    if ((*differs = count != report->table.slot_count))
        return sqlite3_mprintf("the SELECT gives %d columns, but the header describes %d", count,
                               report->table.slot_count);
    for (int slot = 0; slot < count; slot++) {
        const struct column *column = misplaced(report, select, slot);
        if ((*differs = column && misplaced(report, select, column->slot)))
            return sqlite3_mprintf("the SELECT gives %s where the header describes the column %s",
                                   column->name, column_at(report, slot)->name);
    }
    return NULL;
}

/* The number of one of the report's own arguments, or of `trace` or `clock`, which follow them; else -1. */
static int argument_named(const struct table *table, const char *parameter)
{
    int own = table_argument_count(table);
    for (int i = 0; parameter && *parameter == ':' && i < own + 2; i++) {
        if (!sqlite3_stricmp(parameter + 1, i < own    ? table->arguments[i].name
                                            : i == own ? "trace"
                                                       : "clock"))
            return i;
    }
    return -1;
}

static int prepare(sqlite3 *db, const struct report *report, sqlite3_stmt **select, char **message)
{
    static const char one_select[] = "a report must be one SELECT, which only reads";
    const char *sql = next_token(report->select), *rest;
    if (sqlite3_strnicmp(sql, "SELECT", 6) && sqlite3_strnicmp(sql, "WITH", 4) &&
        sqlite3_strnicmp(sql, "VALUES", 6))
        return refuse_at(report, sql, message, sqlite3_mprintf(one_select));
    int code = sqlite3_prepare_v2(db, sql, -1, select, &rest);
    if (code != SQLITE_OK && code != SQLITE_ERROR)
        return code;
    if (code == SQLITE_ERROR)
        return refuse_at(report, place_of_error(db, sql), message, sqlite3_mprintf("%s", sqlite3_errmsg(db)));
    if (*(rest = next_token(rest)) || !sqlite3_stmt_readonly(*select))
        return refuse_at(report, *rest ? rest : sql, message, sqlite3_mprintf(one_select));
    for (int i = 1; i <= sqlite3_bind_parameter_count(*select); i++) {
        const char *name = sqlite3_bind_parameter_name(*select, i), *at = strstr(sql, name ? name : "?");
        if (argument_named(&report->table, name) < 0)
            return refuse_at(report, at ? at : sql, message,
                             sqlite3_mprintf("the header has no parameter for %s", name ? name : "?"));
    }
    bool differs;
    char *cause = mismatch_of_columns(report, *select, &differs);
    return differs ? refuse_at(report, sql, message, cause) : SQLITE_OK;
}

/* An event that the trace lacks becomes an empty table, with the fields that the header lists. */
static void write_stand_ins(sqlite3_str *sql, const struct report *report, const struct named_trace *trace)
{
    for (struct span rest = span_of(report->stand_ins); trace && rest.size;) {
        struct span fields = span_take_until(&rest, ';'), event = span_take_until(&fields, ' ');
        if (trace_file_count(trace->loaded->file, event))
            continue;
        sqlite3_str_appendf(sql, "CREATE TEMP VIEW IF NOT EXISTS \"%.*s\" AS SELECT ", (int)event.size,
                            event.at);
        while (fields.size) {
            struct span field = span_take_until(&fields, ' ');
            sqlite3_str_appendf(sql, "NULL \"%.*s\", ", (int)field.size, field.at);
        }
        sqlite3_str_appendall(sql, "NULL event_id, NULL ts, NULL cpu, NULL utid, NULL tid, NULL thread_name, "
                                   "NULL common_ts, NULL common_cpu, NULL common_tid, NULL stack WHERE 0;");
    }
}

static bool has_column(const struct report *report, const char *name)
{
    return table_find_column(&report->table, span_of(name)) >= 0;
}

static void write_finding_columns(sqlite3_str *sql, const struct report *report, const struct report *all)
{
    for (const struct report *other = all; other; other = other->next) {
        for (int i = 0; other->finding && i < other->table.column_count; i++) {
            const char *name = other->table.columns[i].name;
            const struct report *first = all;
            while (!first->finding || !has_column(first, name))
                first = first->next;
            if (first == other && sqlite3_stricmp(name, "kind"))
                sqlite3_str_appendf(sql, has_column(report, name) ? ", \"%w\"" : ", NULL \"%w\"", name);
        }
    }
}

/* The rows of all reports that are findings, with their `kind` and each column that any of them has. */
static void write_every_finding(sqlite3_str *sql, const struct report *all)
{
    const char *opening = "CREATE TEMP VIEW every_finding AS";
    for (const struct report *report = all; report; report = report->next) {
        if (!report->finding)
            continue;
        sqlite3_str_appendf(sql, "%s SELECT %Q kind", opening, report->finding);
        write_finding_columns(sql, report, all);
        sqlite3_str_appendf(sql, " FROM \"%w\"", report->table.name);
        opening = " UNION ALL";
    }
}

static int open_for(const struct report *report, struct session *session, const struct named_trace *trace,
                    struct job *job, sqlite3 **db)
{
    int code = report_connection_open(session, trace, job, db);
    if (code != SQLITE_OK)
        return code;
    sqlite3_str *views = sqlite3_str_new(NULL);
    sqlite3_str_appendall(views, ";");
    write_stand_ins(views, report, trace);
    if (strstr(report->select, "every_finding"))
        write_every_finding(views, session->reports);
    return execute_and_free(*db, sqlite3_str_finish(views));
}

int report_check(struct session *session, const struct report *report, char **message)
{
    struct job job;
    session_start_job(session, &job);
    sqlite3 *db;
    sqlite3_stmt *select = NULL;
    int code = open_for(report, session, NULL, &job, &db);
    if (code == SQLITE_OK)
        code = prepare(db, report, &select, message);
    /* That may be a tracepoint's table, or a report that is yet to be defined. */
    if (code == SQLITE_ERROR && span_starts_with(span_of(sqlite3_errmsg(db)), SPAN("no such table"))) {
        sqlite3_free(*message);
        *message = NULL;
        code = SQLITE_OK;
    }
    sqlite3_finalize(select);
    sqlite3_close(db);
    return code;
}

static int bind_arguments(const struct request *request, sqlite3_stmt *select)
{
    const struct table *table = request->contents.table;
    int code = SQLITE_OK, own = table_argument_count(table);
    for (int i = 1; code == SQLITE_OK && i <= sqlite3_bind_parameter_count(select); i++) {
        int number = argument_named(table, sqlite3_bind_parameter_name(select, i));
        if (number >= own) {
            const char *text = number == own ? request->path : clock_names[request->clock];
            code = sqlite3_bind_text(select, i, text, -1, SQLITE_STATIC);
        } else if (request->arguments[number]) {
            if (strcmp(table->arguments[number].type, "TEXT") != 0)
                sqlite3_value_numeric_type(request->arguments[number]);
            code = sqlite3_bind_value(select, i, request->arguments[number]);
        }
    }
    return code;
}

/* False if the column cannot hold the value. */
static bool add_cell(struct result *result, const struct column *column, sqlite3_value *value)
{
    int type = sqlite3_value_type(value);
    if (type == SQLITE_NULL) {
        result_add(result, NULL_KEY);
        return !column->never_null;
    } else if (column->type == COLUMN_OWN_STRING) {
        const char *text = (const char *)sqlite3_value_text(value);
        result->failed |= !text;
        result_add_text(result, (struct span){text, (size_t)sqlite3_value_bytes(value)});
    } else if (type > SQLITE_FLOAT && (type = sqlite3_value_numeric_type(value)) > SQLITE_FLOAT) {
        return false;
    } else if (column->type == COLUMN_REAL) {
        result_add(result, real_key(sqlite3_value_double(value)));
    } else if (column->type == COLUMN_COMPUTED_NUMBER) {
        result_add_real(result, sqlite3_value_double(value));
    } else {
        bool is_rounded = type == SQLITE_FLOAT && fabs(sqlite3_value_double(value)) < 0x1p53;
        result_add(result, is_rounded ? llround(sqlite3_value_double(value)) : sqlite3_value_int64(value));
    }
    return true;
}

static int collect_rows(const struct report *report, sqlite3_stmt *select, struct result *result,
                        struct job *job, char **message)
{
    const struct column *columns[MAX_REPORT_COLUMNS];
    int code = SQLITE_ROW, count = report->table.slot_count;
    for (int slot = 0; slot < count; slot++)
        columns[slot] = column_at(report, slot);
    for (size_t row = 0; !result->failed && (code = sqlite3_step(select)) == SQLITE_ROW; row++) {
        for (int slot = 0; slot < count; slot++) {
            sqlite3_value *value = sqlite3_column_value(select, slot);
            if (!add_cell(result, columns[slot], value))
                return refuse_at(
                    report, next_token(report->select), message,
                    sqlite3_mprintf("the SELECT gives %.40Q for %s, which the header does not allow",
                                    sqlite3_value_text(value), columns[slot]->name));
        }
        if (row % 256 == 0 && !job_continues(job))
            return SQLITE_INTERRUPT;
    }
    return code == SQLITE_DONE || result->failed ? SQLITE_OK : code;
}

static bool may_run(struct request *request)
{
    int depth = 0;
    for (const struct session *outer = request->session->outer; outer; outer = outer->outer, depth++) {
        if (outer->running == request->contents.table)
            return request_refuse(request, "these reports use each other in a circle");
    }
    return depth < MAX_NESTING ||
           request_refuse(request, "reports can use each other %d deep at most", MAX_NESTING);
}

static bool run(struct request *request, struct result *result)
{
    const struct report *report = (const struct report *)request->contents.table;
    struct named_trace trace = {request->path, request->clock, request->contents.loaded};
    sqlite3 *db;
    sqlite3_stmt *select = NULL;
    char *message = NULL;
    int code = open_for(report, request->session, &trace, &request->job, &db);
    if (code == SQLITE_OK)
        code = prepare(db, report, &select, &message);
    if (code == SQLITE_OK)
        code = bind_arguments(request, select);
    if (code == SQLITE_OK)
        code = collect_rows(report, select, result, &request->job, &message);
    if (code == SQLITE_NOMEM) {
        job_no_memory(&request->job);
    } else if (code == SQLITE_INTERRUPT) {
        request_fail(request, code, NULL);
    } else if (code != SQLITE_OK) {
        struct span cause = span_of(message ? message : sqlite3_errmsg(db));
        span_take(&cause, SPAN("ftrace: "));
        request_refuse(request, "%s", cause.at);
    }
    sqlite3_free(message);
    sqlite3_finalize(select);
    sqlite3_close(db);
    return request->job.status == JOB_OK;
}

bool report_run(struct request *request, struct result *result)
{
    const struct report *report = (const struct report *)request->contents.table;
    result->has_clock_applied = true;
    struct buffer missing = {0};
    if (!report->runs_anyway)
        list_missing_events(request, &report->table.needs, &missing);
    bool is_empty = missing.size || (result->failed |= missing.failed);
    buffer_free(&missing);
    if (is_empty || !may_run(request))
        return is_empty;
    const struct table *before = request->session->running;
    request->session->running = &report->table;
    bool ran = run(request, result);
    request->session->running = before;
    return ran;
}
