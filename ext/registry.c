#include "ext/registry.h"

#define REGISTER(name) &(name),

const struct table *const all_tables[] = {
#include "table.list"
    NULL,
};

const struct sql_function *const sql_functions[] = {
#include "sql_function.list"
    NULL,
};
