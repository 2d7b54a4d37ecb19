/* Everything that SQL can name. The build lists each `const struct table` and `const struct sql_function`
 * that a file under ext/ defines, so adding one needs no other change. */
#ifndef FTRACE_EXT_REGISTRY_H
#define FTRACE_EXT_REGISTRY_H

#include "ext/catalog.h"

#define REGISTER(name) extern const struct table name;
#include "table.list"
#undef REGISTER

#define REGISTER(name) extern const struct sql_function name;
#include "sql_function.list"
#undef REGISTER

extern const struct catalog whole_catalog;

#endif
