/* Perfetto's functions, which come with the views. */
#ifndef FTRACE_EXT_PERFETTO_VIEWS_FUNCTIONS_H
#define FTRACE_EXT_PERFETTO_VIEWS_FUNCTIONS_H

#include "ext/session/session.h"

int perfetto_functions_register(struct session *session);

#endif
