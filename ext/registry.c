#include "ext/registry.h"

#define REGISTER(name) &(name),

static const struct table *const all_tables[] = {
#include "table.list"
    NULL,
};

static const struct sql_function *const sql_functions[] = {
#include "sql_function.list"
    NULL,
};

const struct catalog whole_catalog = {all_tables, sql_functions, &version_function};
