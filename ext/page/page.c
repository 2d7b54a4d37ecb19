/* ftrace_page: page.html, filled in with the files that it names and with the JSON that sql/page/ makes. */
#include "ext/embedded/files.h"
#include "ext/functions.h"
#include "ext/functions/call.h"
#include "ext/reports/connection.h"
#include "ext/session/statement.h"

#include <stdio.h>

enum { MAX_PAGE_BYTES = 10000000, FIRST_BUDGET = 300000, LEAST_BUDGET = 1000 };

/* Only JSON's strings can hold a '<', and escaped there it cannot end the script or open a comment. */
static void append_json(struct buffer *page, struct span json)
{
    while (span_find_char(json, '<')) {
        buffer_append(page, span_take_until(&json, '<'));
        buffer_append(page, SPAN("\\u003c"));
    }
    buffer_append(page, json);
}

/* In the template, {{data}} stands for the JSON, and {{NAME}} for the file of that name. */
static void fill_template(struct buffer *page, struct span json)
{
    struct span rest = span_of(embedded_text("ext/page/page.html"));
    for (const char *mark; (mark = span_find(rest, SPAN("{{")));) {
        buffer_append(page, span_between(rest.at, mark));
        rest = span_between(mark + 2, span_end(rest));
        struct span name = span_take_until(&rest, '}');
        span_take_char(&rest, '}');
        char path[64];
        snprintf(path, sizeof path, "ext/page/%.*s", (int)name.size, name.at);
        if (span_equals(name, SPAN("data")))
            append_json(page, json);
        else
            buffer_append(page, span_of(embedded_text(path)));
    }
    buffer_append(page, rest);
}

static int take_json(void *page, int count, char **values, char **names)
{
    (void)count, (void)names;
    if (values[0])
        fill_template(page, span_of(values[0]));
    else
        ((struct buffer *)page)->failed = true;
    return 0;
}

/* The script that runs lanes.sql on each source. A statement that is still reading would keep it from
 * dropping its tables. */
static int add_source(void *script, int count, char **values, char **names)
{
    (void)count, (void)names;
    sqlite3_str_appendf(script, "CREATE TEMP VIEW current_source AS SELECT %Q, * FROM \"%w\"; %s", values[0],
                        values[0], embedded_text("sql/page/lanes.sql"));
    return 0;
}

static int write_within(sqlite3 *db, const char *path, size_t budget, struct buffer *page)
{
    int code = execute_and_free(
        db, sqlite3_mprintf("CREATE TEMP TABLE settings AS SELECT %Q AS path, %d AS budget; %s %s", path,
                            (int)budget, embedded_text("sql/page/sources.sql"),
                            embedded_text("sql/page/detail.sql")));
    if (code != SQLITE_OK)
        return code;
    sqlite3_str *script = sqlite3_str_new(db);
    code = sqlite3_exec(db, "SELECT name FROM sources", add_source, script, NULL);
    char *sql = sqlite3_str_finish(script);
    if (code == SQLITE_OK)
        code = execute_and_free(db, sql);
    else
        sqlite3_free(sql);
    return code == SQLITE_OK ? sqlite3_exec(db, embedded_text("sql/page/data.sql"), take_json, page, NULL)
                             : code;
}

/* The budget of rows keeps a usual trace within the limit. One with long texts gets fewer rows. */
static int write_page(struct session *session, const struct named_trace *trace, struct job *job,
                      struct buffer *page, char **message)
{
    for (size_t budget = FIRST_BUDGET; budget >= LEAST_BUDGET;
         budget = budget * (MAX_PAGE_BYTES / 2) / page->size) {
        sqlite3 *db;
        buffer_clear(page);
        int code = report_connection_open(session, trace, job, &db);
        if (code == SQLITE_OK)
            code = write_within(db, trace->path, budget, page);
        if (code != SQLITE_OK && code != SQLITE_NOMEM && code != SQLITE_INTERRUPT)
            code = fail_with(message, sqlite3_mprintf("ftrace_page: %s", sqlite3_errmsg(db)));
        sqlite3_close(db);
        if (code != SQLITE_OK || page->size <= MAX_PAGE_BYTES)
            return code;
    }
    return fail_with(message,
                     sqlite3_mprintf("ftrace_page: the trace's names are too long for a page of 10 MB"));
}

/* The trace that `argument` names, or else the current one. */
static int write_page_of(struct statement_run *run, sqlite3_value *argument, struct buffer *page,
                         char **message)
{
    struct session *session = run->session;
    struct named_trace trace = {session->current.path, CLOCK_OF_TRACE};
    int code = argument ? path_from_value(argument, &trace.path, message) : SQLITE_OK;
    if (code != SQLITE_OK)
        return code;
    if (!trace.path)
        return fail_with(message, sqlite3_mprintf("ftrace: no trace was named: give a path, as in "
                                                  "ftrace_page('trace.txt'), or first call ftrace_open"));
    struct job job;
    session_start_job(session, &job);
    if (argument)
        trace.loaded = statement_run_trace(run, trace.path, &job);
    else if (statement_run_take_current(run, &job))
        trace = (struct named_trace){run->current.path, run->current.clock,
                                     loaded_trace_retain(run->current.loaded)};
    if (trace.loaded && session_import(session, trace.loaded, trace.clock, &job))
        code = write_page(session, &trace, &job, page, message);
    else
        code = job_result(&job, trace.path, message);
    loaded_trace_release(trace.loaded);
    return code;
}

static void call_page(sqlite3_context *context, int count, sqlite3_value **values)
{
    if (count && is_sql_null(values[0]))
        return;
    struct buffer page = {0};
    char *message = NULL;
    struct statement_run *run = statement_run_join(sqlite3_user_data(context), 0);
    int code = run ? write_page_of(run, count ? values[0] : NULL, &page, &message) : SQLITE_NOMEM;
    if (code == SQLITE_OK)
        call_return_text((struct call){context, &page_function}, &page);
    else
        function_fail(context, message ? SQLITE_ERROR : code, message);
    buffer_free(&page);
    if (run)
        statement_run_leave(run);
}

const struct sql_function page_function = {
    .name = "ftrace_page",
    .arguments = "[trace]",
    .description = "One HTML file, as text, that shows a trace's findings and a timeline to zoom.",
    .min_arguments = 0,
    .max_arguments = 1,
    .flags = SQLITE_DIRECTONLY,
    .call = call_page,
};
