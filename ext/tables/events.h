/* The columns of `events` that other tables have too. */
#ifndef FTRACE_EXT_TABLES_EVENTS_H
#define FTRACE_EXT_TABLES_EVENTS_H

#include "ext/tables/common.h"

/* For rows that start with a struct directory_entry. */
int64_t get_event_ts(const struct contents *contents, const void *row);
int64_t get_event_cpu(const struct contents *contents, const void *row);
int64_t get_event_utid(const struct contents *contents, const void *row);
int64_t get_event_tid(const struct contents *contents, const void *row);
int64_t get_event_thread_name(const struct contents *contents, const void *row);

struct event_access;

/* Makes that event's args the cell's result. */
bool give_event_args(const struct cell *cell, struct event_access *access,
                     const struct directory_entry *entry);

#endif
