/* `events` holds no copy of the trace. It reads the file as its cursor moves, or, where it needs to look
 * events up or sort them, searches the file's directory and fetches payloads one by one. */
#ifndef FTRACE_EXT_EVENT_ACCESS_H
#define FTRACE_EXT_EVENT_ACCESS_H

#include "ext/query/request.h"

/* A zeroed one is idle. */
struct event_access {
    struct trace_file *file;
    struct reader *reader;
    const struct event *event; /* the current one, once it has been read */
    struct batch fetched;

    /* A scan. */
    bool scanning, has_row;
    uint64_t id;
    struct directory_entry entry;
    struct strings names;
    const struct batch *batch;
    size_t next_record;
    bool has_checkpoints;
    size_t next_checkpoint;
    struct range ids, times;
    const struct table *table;
    const struct view *view;
    struct conditions conditions;
    bool by_name; /* then `names` holds only those that are asked for */
};

/* Its state is a struct event_access. */
extern const struct row_source event_rows;

/* The whole event of the current row; NULL on failure. */
const struct event *event_access_read(struct event_access *access, const struct directory_entry *entry,
                                      struct job *job);

#endif
