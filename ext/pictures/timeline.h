/* The rows (track, ts, dur, name [, args [, process]]) that a picture is made from. A zeroed timeline is
 * empty. */
#ifndef FTRACE_EXT_PICTURES_TIMELINE_H
#define FTRACE_EXT_PICTURES_TIMELINE_H

#include "ext/functions/call.h"
#include "ext/functions/time_text.h"
#include "parsers/base/merge_sort.h"

struct timeline_slice {
    int64_t ts, end;
    string_id track, process; /* in `track_names`; `process` may be NO_STRING */
    string_id name, args;     /* in `texts`; `args` may be NO_STRING */
    uint32_t lane;            /* for the picture to use */
};

struct timeline_track {
    struct span name, process;
    struct timeline_slice *slices;
    size_t count;
};

struct timeline {
    VEC(struct timeline_slice) slices;
    VEC(struct timeline_track) tracks; /* filled by timeline_finish */
    struct strings track_names, texts;
    bool failed; /* a row was refused; SQLite still finishes the aggregate, but ignores its result */
};

/* Adds a row, unless its ts or dur is NULL. False if it made the call fail. */
bool timeline_add(struct timeline *timeline, struct call call, int count, sqlite3_value **values);

/* Ends the aggregate: sorts the rows, has `draw` make the result, and frees them. NULL stands for no rows.
 * Tracks come by process and name, "cpu 2" before "cpu 10", and their slices by start, the longer first.
 * The order in which the rows came makes no difference. */
void timeline_finish(struct timeline *timeline, struct call call,
                     void (*draw)(struct call call, const struct timeline *timeline, struct job *job));

#endif
