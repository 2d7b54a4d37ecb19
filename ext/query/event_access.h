/* `events` holds no copy of the trace. It reads the file as its cursor moves, or, where it needs to look
 * events up or sort them, searches the file's directory and fetches payloads one by one. */
#ifndef FTRACE_EXT_EVENT_ACCESS_H
#define FTRACE_EXT_EVENT_ACCESS_H

#include "ext/query/request.h"

/* A file that never ends cannot be imported, so its events have the threads' names from their own lines. */
struct scanned_event {
    struct directory_entry entry;
    string_id comm; /* in `empty_trace` */
};

/* A zeroed one is idle. */
struct event_access {
    struct trace_file *file;
    const struct event *event; /* the current one, once it has been read */
    struct fetcher fetcher;    /* its reader serves a scan's payloads too */
    struct batch fetched;
    struct values values;

    /* A scan. */
    struct numbering *numbering;
    size_t next_event;
    uint64_t id;
    struct scanned_event scanned;
    struct event_names names;
    struct conditions conditions;
    struct trace *empty_trace;              /* for a file that never ends */
    VEC(struct scanned_event) first_events; /* of a pipe, for a search that needs no more */
};

/* Its state is a struct event_access, and so is its contents' `data`. */
extern const struct row_source events_source;

/* For a table that only fetches events. */
void event_access_use(struct event_access *access, struct trace_file *file);
void event_access_end(struct event_access *access);

/* The whole event of the current row; NULL on failure. `fetcher.reader` is then open. */
const struct event *event_access_read(struct event_access *access, const struct directory_entry *entry,
                                      struct job *job);

/* A source's make_column, for `line`: counts the lines before a window. */
bool make_line_column(struct request *request, int column, size_t position);

#endif
