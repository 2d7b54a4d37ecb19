/* The tracks that programs write slices and counters to, as the whole file describes them. */
#ifndef FTRACE_PERFETTO_TRACKS_H
#define FTRACE_PERFETTO_TRACKS_H

#include "parsers/formats/perfetto/interned.h"

/* A track's thread or process. */
struct track_owner {
    uint64_t track;
    int32_t tid, pid;  /* NO_TASK if unknown */
    bool tid_is_inner; /* it is the thread's number in a pid namespace, and the kernel's is not known */
    struct span thread_name, process_name;
};

struct track {
    uint64_t parent;
    int64_t multiplier;       /* of a counter's values */
    struct track_owner owner; /* without names */
    int32_t writer_pid;
    string_id name;
    bool is_thread;    /* it is the thread's own, and not merely below that */
    bool is_separate;  /* but its slices are not to nest with the thread's others */
    bool holds_deltas; /* a counter's values add up */
};

/* A thread that has another number, `inner_tid`, in its own pid namespace. */
struct inner_task {
    int32_t pid, tid, inner_tid;
};

/* A zeroed one is empty. */
struct tracks {
    VEC(struct track) all;
    struct map by_id;
    struct map outer_tids; /* by pid and inner tid */
};

/* As the descriptor numbers it. */
struct track_owner track_owner_of(struct span descriptor);

/* Both return false if memory ran out. */
bool tracks_describe(struct tracks *tracks, struct interned *names, struct span descriptor,
                     int32_t writer_pid);
bool tracks_add_inner_task(struct tracks *tracks, struct inner_task task);

/* A program in a pid namespace knows its threads by other numbers than the kernel. This gives the kernel's.
 */
struct track_owner tracks_leave_namespace(const struct tracks *tracks, struct track_owner owner,
                                          int32_t writer_pid);

/* With the kernel's numbers for its owner, or for that of its ancestors if it has none itself. */
struct track tracks_find(const struct tracks *tracks, uint64_t id);

void tracks_free(struct tracks *tracks);

#endif
