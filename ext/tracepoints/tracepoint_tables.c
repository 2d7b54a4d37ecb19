#include "ext/tracepoints/tracepoint_tables.h"

#include "ext/tracepoints/stale_statements.h"
#include "ext/tracepoints/tracepoint_source.h"

#include <stdlib.h>

int tracepoint_module_register(struct session *session)
{
    return table_maker_register(session, "tracepoint", &created_tracepoint_maker, NULL);
}

static int remove_tables(struct session *session)
{
    int code = SQLITE_OK;
    for (size_t i = 0; i < session->event_tables.texts.count; i++) {
        int removed = module_remove(session->event_tables.texts.items[i].at, &session->event_modules[i]);
        code = code == SQLITE_OK ? removed : code;
    }
    free((void *)session->event_modules);
    session->event_modules = NULL;
    strings_free(&session->event_tables);
    session->event_tables = (struct strings){0};
    return code;
}

/* In lower case, as SQLite compares them. */
static bool add_folded(struct strings *names, const char *name, bool *is_new)
{
    char *folded = name ? sqlite3_mprintf("%s", name) : NULL;
    for (char *at = folded; at && *at; at++)
        *at = (char)(*at >= 'A' && *at <= 'Z' ? *at | ' ' : *at);
    size_t before = names->texts.count;
    bool added = folded && strings_intern(names, span_of(folded));
    *is_new = names->texts.count > before;
    sqlite3_free(folded);
    return added;
}

static int list_other_modules(const struct session *session, struct strings *names)
{
    sqlite3_stmt *list;
    int code = sqlite3_prepare_v2(session->db, "PRAGMA module_list", -1, &list, NULL);
    for (bool is_new; code == SQLITE_OK && (code = sqlite3_step(list)) == SQLITE_ROW;) {
        const char *name = (const char *)sqlite3_column_text(list, 0);
        bool is_ours = name && event_module(session, name);
        code = is_ours || add_folded(names, name, &is_new) ? SQLITE_OK : SQLITE_NOMEM;
    }
    sqlite3_finalize(list);
    return code == SQLITE_DONE ? SQLITE_OK : code;
}

/* A user's table or view hides a module by itself. But some of SQLite's modules appear only once they are
 * used, and a module of ours would keep them away. */
static bool is_sqlites_own(const char *name)
{
    static const char *const patterns[] = {"pragma\\_%",   "json\\_each", "json\\_tree", "jsonb\\_each",
                                           "jsonb\\_tree", "carray",      "sqlite\\_%"};
    for (size_t i = 0; i < COUNT_OF(patterns); i++) {
        if (sqlite3_strlike(patterns[i], name, '\\') == 0)
            return true;
    }
    return false;
}

static int add_table(struct session *session, struct strings *taken, struct span name)
{
    bool is_free;
    if (!add_folded(taken, name.at, &is_free))
        return SQLITE_NOMEM;
    if (!is_free || strlen(name.at) != name.size || is_sqlites_own(name.at))
        return SQLITE_OK;
    string_id id = strings_intern(&session->event_tables, name);
    return id ? table_maker_register(session, name.at, &named_tracepoint_maker,
                                     &session->event_modules[id - 1])
              : SQLITE_NOMEM;
}

static int add_tables(struct session *session, struct strings *taken)
{
    struct schema_list events = {0};
    bool listed = trace_file_commonest(session->current.loaded->file, &events);
    session->event_modules = (struct registration **)calloc(events.count + 1, sizeof(struct registration *));
    int code = listed && session->event_modules ? SQLITE_OK : SQLITE_NOMEM;
    for (size_t i = 0; code == SQLITE_OK && i < events.count && i < MAX_EVENT_TABLES; i++)
        code = add_table(session, taken, events.items[i]->name);
    VEC_FREE(&events);
    return code;
}

/* Nothing is prepared after the tables are removed, since SQLite 3.40 would then expire the running
 * statement.
 */
int tracepoint_tables_update(struct session *session)
{
    struct strings taken = {0};
    int code = session->current.loaded ? list_other_modules(session, &taken) : SQLITE_OK;
    if (session->used_event_table && views_forget_columns(session->db) != SQLITE_OK)
        code = SQLITE_NOMEM;
    int removed = remove_tables(session);
    code = code == SQLITE_OK || code == SQLITE_AUTH ? removed : code;
    /* Where the host hides the list of modules, no name is known to be free. */
    if (code == SQLITE_OK && taken.texts.count)
        code = add_tables(session, &taken);
    strings_free(&taken);
    return code;
}
