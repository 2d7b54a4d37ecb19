/* The events of one name in memory, with the keys of whichever of their fields have been asked for. */
#ifndef FTRACE_EXT_EVENT_ROWS_H
#define FTRACE_EXT_EVENT_ROWS_H

#include "ext/tables/events.h"
#include "ext/tracepoints/description.h"

struct event_row {
    struct directory_entry entry; /* without its name */
    uint64_t id;
};

struct field_keys {
    VEC(int64_t) keys;
    bool wanted; /* set by the caller, for the next event_rows_read */
};

struct event_rows {
    struct derived derived;
    struct description *description;
    struct selection selection;
    VEC(struct event_row) rows; /* by id */
    bool listed, out_of_order;
    struct field_keys *fields;
    int64_t **keys; /* those of each field, or NULL until it has been read */
    struct strings strings;

    /* Set by a read that met a value which its column cannot hold. */
    const struct described_field *mistyped_field;
};

/* For the events between these times, and perhaps some others. NULL if memory ran out. */
struct event_rows *event_rows_create(struct description *description, int64_t earliest, int64_t latest);

/* Those that are kept with the trace, or NULL. Like new ones, they are for derived_release. */
struct event_rows *event_rows_acquire(const struct loaded_trace *loaded,
                                      const struct description *description);

/* Reads the file for the rows and the wanted fields, unless it has them all. */
bool event_rows_read(struct event_rows *rows, const struct trace_file *file, unsigned threads,
                     struct job *job);

/* Makes them the contents' rows. */
void event_rows_show(const struct event_rows *rows, struct contents *contents);

#endif
