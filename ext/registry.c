#include "ext/registry.h"

#include "ext/reports/report.h"

#define REGISTER(name) &(name),

static const struct table *const all_tables[] = {
#include "table.list"
    NULL,
};

static const struct sql_function *const sql_functions[] = {
#include "sql_function.list"
    NULL,
};

const struct catalog whole_catalog = {{all_tables, all_reports}, sql_functions, &version_function};
