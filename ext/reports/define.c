/* Gives a connection its reports: ours when it loads the extension, and the user's by ftrace_define. */
#include "ext/embedded/files.h"
#include "ext/functions.h"
#include "ext/query/module.h"
#include "ext/reports/report.h"
#include "ext/tracepoints/stale_statements.h"

#include <stdio.h>

/* Where the report of this name is, or else the end of the list. */
static struct report **place_of(struct session *session, const char *name)
{
    struct report **place = &session->reports;
    while (*place && sqlite3_stricmp((*place)->table.name, name) != 0)
        place = &(*place)->next;
    return place;
}

int reports_add_built_in(struct session *session, char **message)
{
    for (const struct embedded_file *file = embedded_files; file->path; file++) {
        struct span path = span_of(file->path);
        if (!span_starts_with(path, SPAN("sql/")) || span_starts_with(path, SPAN("sql/perfetto/views/")) ||
            span_starts_with(path, SPAN("sql/page/")))
            continue;
        char name[128];
        const char *base = strrchr(file->path, '/') + 1;
        snprintf(name, sizeof name, "%.*s", (int)strcspn(base, "."), base);
        int code = report_parse(name, file->text, &session->report_memory, place_of(session, name), message);
        if (code != SQLITE_OK)
            return *message ? fail_with(message, sqlite3_mprintf("%s: %z", file->path, *message)) : code;
    }
    return SQLITE_OK;
}

/* Registering a name would displace any module that has it. Some of SQLite's appear only once they are used.
 */
static int check_name_is_free(sqlite3 *db, const char *name, char **message)
{
    char *probe = sqlite3_mprintf("SELECT 1 FROM temp.\"%w\"", name);
    sqlite3_stmt *modules, *table = NULL;
    int code = sqlite3_prepare_v2(db, "PRAGMA module_list", -1, &modules, NULL);
    while (code == SQLITE_OK && (code = sqlite3_step(modules)) == SQLITE_ROW)
        code = sqlite3_stricmp((const char *)sqlite3_column_text(modules, 0), name) ? SQLITE_OK : SQLITE_ROW;
    sqlite3_finalize(modules);
    if (code == SQLITE_DONE)
        code = probe ? sqlite3_prepare_v2(db, probe, -1, &table, NULL) : SQLITE_NOMEM;
    sqlite3_finalize(table);
    sqlite3_free(probe);
    if (code == SQLITE_ROW || code == SQLITE_OK)
        return fail_with(message, sqlite3_mprintf("that name is taken"));
    return code == SQLITE_ERROR ? SQLITE_OK : code;
}

static int check(struct session *session, const char *name, const char *text, char **message)
{
    const struct report *old = *place_of(session, name);
    struct span rest = span_of(name);
    if (is_digit(*name) || !span_take_word(&rest).size || rest.size)
        return fail_with(message, sqlite3_mprintf("a name is a word of letters, digits and underscores"));
    if (old && !old->is_users)
        return fail_with(message, sqlite3_mprintf("that name is taken"));
    int code = old ? SQLITE_OK : check_name_is_free(session->db, name, message);
    struct arena scratch = {0};
    struct report *report;
    if (code == SQLITE_OK)
        code = report_parse(name, text, &scratch, &report, message);
    if (code == SQLITE_OK)
        code = report_check(session, report, message);
    arena_free(&scratch);
    return code;
}

/* A report that is replaced stays in memory, since a statement may be reading it. */
static int define(struct session *session, const char *name, const char *text, char **message)
{
    struct report **place = place_of(session, name), *old = *place, *report;
    if (old && old->is_users && strcmp(old->text, text) == 0)
        return SQLITE_OK;
    int code = check(session, name, text, message);
    if (code == SQLITE_OK)
        code = report_parse(name, text, &session->report_memory, &report, message);
    if (code == SQLITE_OK && old)
        code = views_forget_columns(session->db);
    if (code == SQLITE_OK)
        code = table_register(session, &report->table);
    if (code != SQLITE_OK)
        return code;
    report->is_users = true;
    report->next = old ? old->next : NULL;
    *place = report;
    session->edition++;
    if (old)
        statements_expire(session->db);
    return SQLITE_OK;
}

static void call_define(sqlite3_context *context, int count, sqlite3_value **values)
{
    (void)count;
    const char *name = (const char *)sqlite3_value_text(values[0]),
               *text = (const char *)sqlite3_value_text(values[1]);
    char *message = NULL;
    int code = SQLITE_NOMEM;
    if (sqlite3_value_type(values[0]) == SQLITE_NULL || sqlite3_value_type(values[1]) == SQLITE_NULL)
        code = fail_with(&message, sqlite3_mprintf("the name or the text is NULL"));
    else if (name && text && strlen(text) != (size_t)sqlite3_value_bytes(values[1]))
        code = fail_with(&message, sqlite3_mprintf("the text holds a NUL byte; save it as UTF-8"));
    else if (name && text)
        code = define(sqlite3_user_data(context), name, text, &message);
    if (code == SQLITE_OK)
        sqlite3_result_value(context, values[0]);
    else if (message && (message = sqlite3_mprintf("ftrace_define: %s: %z", name ? name : "NULL", message)))
        function_fail(context, code, message);
    else
        function_fail(context, code == SQLITE_ERROR ? SQLITE_NOMEM : code, NULL);
}

const struct sql_function define_function = {
    "ftrace_define",
    "name, text",
    "Makes a report of this connection from a header of comments and one SELECT, and returns its name.",
    2,
    2,
    SQLITE_DIRECTONLY,
    call_define};
