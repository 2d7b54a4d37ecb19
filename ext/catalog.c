#include "ext/catalog.h"

#include "ext/query/module.h"
#include "ext/tracepoints/tracepoint_tables.h"

static int register_function(struct session *session, const struct sql_function *function)
{
    int code = SQLITE_OK;
    for (int count = function->min_arguments; code == SQLITE_OK && count <= function->max_arguments; count++)
        code = sqlite3_create_function_v2(session->db, function->name, count, SQLITE_UTF8 | function->flags,
                                          session_retain(session), function->call, function->step,
                                          function->finish, session_release);
    return code;
}

int catalog_register(struct session *session)
{
    const struct catalog *catalog = session->catalog;
    int code = tracepoint_module_register(session);
    for (size_t i = 0; i < COUNT_OF(catalog->tables); i++) {
        for (const struct table *const *table = catalog->tables[i]; code == SQLITE_OK && *table; table++)
            code = table_register(session, *table);
    }
    for (const struct sql_function *const *function = catalog->functions; code == SQLITE_OK && *function;
         function++) {
        if (*function != catalog->last)
            code = register_function(session, *function);
    }
    return code == SQLITE_OK ? register_function(session, catalog->last) : code;
}
