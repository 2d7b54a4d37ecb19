#include "ext/reports/catalog.h"

#include "ext/query/module.h"
#include "ext/reports/report.h"
#include "ext/tracepoints/tracepoint_tables.h"

#include <stdlib.h>

void function_fail(sqlite3_context *context, int code, char *message)
{
    if (!message && code == SQLITE_NOMEM) {
        sqlite3_result_error_nomem(context);
        return;
    }
    if (message)
        sqlite3_result_error(context, message, -1);
    sqlite3_result_error_code(context, code);
    sqlite3_free(message);
}

static void refuse_in_report(sqlite3_context *context, int count, sqlite3_value **values)
{
    (void)count, (void)values;
    sqlite3_result_error(context, "a report only reads, so it cannot call a function such as ftrace_open",
                         -1);
}

static int register_function(struct session *session, const struct sql_function *function)
{
    int code = SQLITE_OK;
    bool is_refused = session->outer && function->flags & SQLITE_DIRECTONLY;
    for (int count = function->min_arguments; code == SQLITE_OK && count <= function->max_arguments; count++)
        code = sqlite3_create_function_v2(session->db, function->name, count, SQLITE_UTF8 | function->flags,
                                          session_retain(session),
                                          is_refused ? refuse_in_report : function->call, function->step,
                                          function->finish, session_release);
    return code;
}

/* Within a report, an event keeps its name even if the user has given that to a report. */
static bool is_offered(const struct session *session, const struct report *report)
{
    const struct loaded_trace *loaded = session->current.loaded;
    if (!session->outer)
        return !report->is_internal;
    return !report->is_users || !loaded || !trace_file_count(loaded->file, span_of(report->table.name));
}

int catalog_register(struct session *session)
{
    const struct catalog *catalog = session->catalog;
    int code = tracepoint_module_register(session);
    for (const struct table *const *table = catalog->tables; code == SQLITE_OK && *table; table++)
        code = table_register(session, *table);
    for (const struct report *report = session->reports; code == SQLITE_OK && report; report = report->next) {
        if (is_offered(session, report))
            code = table_register(session, &report->table);
    }
    for (const struct sql_function *const *function = catalog->functions; code == SQLITE_OK && *function;
         function++) {
        if (*function != catalog->last)
            code = register_function(session, *function);
    }
    return code == SQLITE_OK ? register_function(session, catalog->last) : code;
}

static int compare_names(const void *a, const void *b)
{
    return strcmp((*(const struct table *const *)a)->name, (*(const struct table *const *)b)->name);
}

bool catalog_list_tables(const struct session *session, struct table_list *list)
{
    bool listed = true;
    for (const struct table *const *table = session->catalog->tables; *table; table++)
        listed &= VEC_PUSH(list, *table);
    for (const struct report *report = session->reports; report; report = report->next)
        listed &= report->is_internal || VEC_PUSH(list, &report->table);
    if (list->count)
        qsort((void *)list->items, list->count, sizeof *list->items, compare_names);
    return listed;
}
