/* Everything that SQL can name. The build lists each `const struct table` and `const struct sql_function`
 * that a file under ext/ defines, so adding one needs no other change. */
#include "ext/reports/catalog.h"

#define REGISTER(name) extern const struct table name;
#include "table.list"
#undef REGISTER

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
