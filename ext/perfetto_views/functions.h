/* Perfetto's functions, which come with the views. */
#ifndef FTRACE_EXT_PERFETTO_VIEWS_FUNCTIONS_H
#define FTRACE_EXT_PERFETTO_VIEWS_FUNCTIONS_H

#include "ext/session/session.h"

int perfetto_functions_register(struct session *session);

/* Frees the message, which may be NULL. */
void fail_call(sqlite3_context *context, int code, char *message);

#endif
