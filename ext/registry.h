/* Everything that SQL can name. The build lists each `const struct table` and `const struct sql_function`
 * that a file under ext/ defines, so adding one needs no other change. */
#ifndef FTRACE_EXT_REGISTRY_H
#define FTRACE_EXT_REGISTRY_H

#include "ext/functions.h"
#include "ext/query/table.h"

#define REGISTER(name) extern const struct table name;
#include "table.list"
#undef REGISTER

#define REGISTER(name) extern const struct sql_function name;
#include "sql_function.list"
#undef REGISTER

/* Each ends with NULL. */
extern const struct table *const all_tables[];
extern const struct sql_function *const sql_functions[];

#endif
