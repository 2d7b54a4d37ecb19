/* SQL functions are descriptions, from which they are both registered and listed in ftrace_help. */
#ifndef FTRACE_EXT_FUNCTIONS_H
#define FTRACE_EXT_FUNCTIONS_H

#include "ext/sqlite.h"

/* The flags of one that works on any query's rows and reads no files. */
#define PURE_FUNCTION (SQLITE_DETERMINISTIC | SQLITE_INNOCUOUS)

struct sql_function {
    const char *name;
    const char *arguments; /* as a user would write them: "x, p" */
    const char *description;
    int min_arguments, max_arguments;
    int flags; /* SQLITE_DETERMINISTIC and the like */

    /* A scalar function has `call`; an aggregate has `step` and `finish`. The user data is the session. */
    void (*call)(sqlite3_context *context, int count, sqlite3_value **values);
    void (*step)(sqlite3_context *context, int count, sqlite3_value **values);
    void (*finish)(sqlite3_context *context);
};

/* Declares them all, so that a function can name its own description. */
#define REGISTER(name) extern const struct sql_function name;
#include "sql_function.list"
#undef REGISTER

/* Fails a call with an SQLite code and a message from sqlite3_mprintf, which it frees and which may be NULL.
 */
void function_fail(sqlite3_context *context, int code, char *message);

#endif
