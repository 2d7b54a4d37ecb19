/* The tracks that programs write slices and counters to, as the whole file describes them. */
#ifndef FTRACE_PERFETTO_TRACKS_H
#define FTRACE_PERFETTO_TRACKS_H

#include "parsers/formats/perfetto/interned.h"

struct track {
    uint64_t parent;
    int64_t multiplier; /* of a counter's values */
    int32_t tid, pid;   /* NO_TASK if unknown */
    string_id name;
    bool is_thread;    /* it is the thread's own, and not merely below that */
    bool holds_deltas; /* a counter's values add up */
};

/* A zeroed one is empty. */
struct tracks {
    VEC(struct track) all;
    struct map by_id;
};

/* What a descriptor says of its track's thread or process. */
struct track_owner {
    int32_t tid, pid;
    struct span thread_name, process_name;
};

struct track_owner track_owner_of(struct span descriptor);

/* False if memory ran out. */
bool tracks_describe(struct tracks *tracks, struct interned *names, struct span descriptor);

/* With the thread and the process of its ancestors, if it has none itself. */
struct track tracks_find(const struct tracks *tracks, uint64_t id);

void tracks_free(struct tracks *tracks);

#endif
