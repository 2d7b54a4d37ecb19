/* ftrace_perfetto_views() makes each file of sql/perfetto/views/ a temporary view, or if it has the parameter
 * :first, a lookup. The files call our tables ftrace_threads and so on, which no table of the user's hides.
 */
#include "ext/embedded/files.h"
#include "ext/perfetto_views/functions.h"
#include "ext/perfetto_views/lookup.h"
#include "ext/query/module.h"
#include "ext/reports/catalog.h"
#include "ext/reports/report.h"

#include <stdio.h>

enum holder { NOBODY, OUR_VIEW, USER };

struct view {
    char name[64];
    const char *select;
    enum holder holder; /* of its name, before this call */
};

struct views {
    struct view *items;
    size_t count, capacity;
};

static bool is_lookup(const struct view *view)
{
    return strstr(view->select, ":first");
}

/* Any database counts, since a temporary view would hide its table. */
static int find_holder(sqlite3 *db, struct view *view)
{
    static const char sql[] = "SELECT l.schema = 'temp' AND EXISTS (SELECT 1 FROM sqlite_temp_master"
                              "  WHERE sql || ';' || char(10) = 'CREATE VIEW ' || ?1 || ' AS ' || ?2)"
                              " FROM pragma_table_list(?1) l ORDER BY l.schema = 'temp' DESC";
    sqlite3_stmt *statement;
    int code = sqlite3_prepare_v2(db, sql, -1, &statement, NULL);
    if (code != SQLITE_OK)
        return code;
    sqlite3_bind_text(statement, 1, view->name, -1, SQLITE_STATIC);
    sqlite3_bind_text(statement, 2, view->select, -1, SQLITE_STATIC);
    if (sqlite3_step(statement) == SQLITE_ROW)
        view->holder = sqlite3_column_int(statement, 0) ? OUR_VIEW : USER;
    return sqlite3_finalize(statement);
}

/* No view uses an optional one, so that can give way to the user's table. */
static int list_views(sqlite3 *db, struct views *views, char **message)
{
    for (const struct embedded_file *file = embedded_files; file->path; file++) {
        struct span path = span_of(file->path);
        if (!span_take(&path, SPAN("sql/perfetto/views/")))
            continue;
        struct view view = {.select = file->text};
        snprintf(view.name, sizeof view.name, "%.*s", (int)strcspn(path.at, "."), path.at);
        int code = is_lookup(&view) ? SQLITE_OK : find_holder(db, &view);
        if (code != SQLITE_OK)
            return code;
        if (view.holder == USER && !strstr(view.select, "\n-- optional\n"))
            return fail_with(
                message, sqlite3_mprintf("there is already a table or view named %s, so no view was created",
                                         view.name));
        if (view.holder != USER && !VEC_PUSH(views, view))
            return SQLITE_NOMEM;
    }
    return SQLITE_OK;
}

static int register_alias(struct session *session, const struct table *table)
{
    char name[128];
    snprintf(name, sizeof name, "ftrace_%s", table->name);
    return table_register_as(session, name, table);
}

static int register_beneath_views(struct session *session, const struct views *views)
{
    int code = perfetto_functions_register(session);
    for (const struct table *const *table = session->catalog->tables; code == SQLITE_OK && *table; table++)
        code = register_alias(session, *table);
    for (const struct report *report = session->reports; code == SQLITE_OK && report; report = report->next)
        code = report->is_users ? SQLITE_OK : register_alias(session, &report->table);
    for (size_t i = 0; code == SQLITE_OK && i < views->count; i++) {
        if (is_lookup(&views->items[i]))
            code = lookup_register(session->db, views->items[i].name, views->items[i].select);
    }
    return code;
}

static bool is_missing(const struct view *view)
{
    return view->holder == NOBODY && !is_lookup(view);
}

static int create_views(struct session *session, const struct views *views, char **message)
{
    sqlite3 *db = session->db;
    size_t done = 0;
    while (done < views->count && !is_missing(&views->items[done]))
        done++;
    int code = done < views->count ? register_beneath_views(session, views) : SQLITE_OK;
    for (; code == SQLITE_OK && done < views->count; done += code == SQLITE_OK) {
        const struct view *view = &views->items[done];
        if (is_missing(view))
            code =
                execute_and_free(db, sqlite3_mprintf("CREATE TEMP VIEW %s AS %s", view->name, view->select));
    }
    if (code == SQLITE_OK)
        return code;
    /* A savepoint would be refused within a statement that writes. */
    *message = sqlite3_mprintf("%s", sqlite3_errmsg(db));
    while (done--) {
        if (is_missing(&views->items[done]))
            execute_and_free(db, sqlite3_mprintf("DROP VIEW temp.%s", views->items[done].name));
    }
    return code;
}

static void call_views(sqlite3_context *context, int count, sqlite3_value **values)
{
    (void)count, (void)values;
    struct session *session = sqlite3_user_data(context);
    struct views views = {0};
    char *message = NULL;
    int code = list_views(session->db, &views, &message);
    if (code == SQLITE_OK)
        code = create_views(session, &views, &message);
    if (code == SQLITE_OK)
        sqlite3_result_int(context, (int)views.count);
    else
        function_fail(context, code, message ? sqlite3_mprintf("ftrace_perfetto_views: %z", message) : NULL);
    VEC_FREE(&views);
}

const struct sql_function perfetto_views_function = {
    "ftrace_perfetto_views",
    "",
    "Creates temporary views of the current trace under Perfetto's names, such as slice and sched, and its "
    "functions, such as EXTRACT_ARG. Returns how many views there are.",
    0,
    0,
    SQLITE_DIRECTONLY,
    call_views};
