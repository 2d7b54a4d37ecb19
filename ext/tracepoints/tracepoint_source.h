/* The rows of a table that has a description. */
#ifndef FTRACE_EXT_TRACEPOINT_SOURCE_H
#define FTRACE_EXT_TRACEPOINT_SOURCE_H

#include "ext/query/module.h"

/* The first takes its event from the module's name, and the second from CREATE VIRTUAL TABLE. */
extern const struct table_maker named_tracepoint_maker, created_tracepoint_maker;

/* The handle of the module that makes this event a table. NULL if there is none, or it is the host's. */
struct registration **event_module(const struct session *session, const char *name);

#endif
