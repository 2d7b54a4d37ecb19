/* Slices that nest on a thread's stack, and slices on a track.
 * A slice pointer is valid until the next slice is added. */
#ifndef FTRACE_MODEL_SLICES_H
#define FTRACE_MODEL_SLICES_H

#include "parsers/model/kinds.h"

#define MAX_SLICE_DEPTH 1000000

/* A row of thread_slices or async_slices. */
struct slice {
    struct interval time;
    row_id utid;
    string_id name, track;
    uint32_t args; /* where its presence bits and values are in `arg_values`, plus one */
    union {
        row_id parent;   /* thread_slices */
        row_id end_utid; /* async_slices */
    };
    uint32_t depth;
    uint16_t cpu;
    uint8_t kind;
    bool unfinished : 1, outermost_of_kind : 1, discarded : 1, may_have_ended : 1, end_was_lost : 1;
    uint32_t identity; /* for slice_end_of: what its begin event said that it is about; 0 if nothing */
};

/* If this slice never gets its end, that was lost at `ts`, when there were `row_count` rows. */
struct lost_end {
    int64_t ts;
    row_id id, row_count;
};

/* A thread left a CPU without a switch. If that CPU turns out to have lost events, its slices ended there. */
struct departure {
    struct lost_end innermost;
    int64_t cpu_last_ts;
};

struct slices {
    VEC(struct slice) rows;
    VEC(int64_t) arg_values; /* of async slices too */
    struct row_order order;
    VEC(struct thread *) open_threads; /* those that may have open slices */
    VEC(struct lost_end) lost_ends;
    VEC(struct departure) departures; /* the latest from each CPU */
    bool any_discarded;
    bool any_overlap; /* some slice begins before an earlier one of its thread, not around it, has ended */
    struct slice stand_in; /* handed out when no row could be added */
};

/* Opens a slice inside the thread's innermost one. Never NULL. */
struct slice *slice_begin(struct trace *trace, struct thread *thread, const struct slice_kind *kind,
                          string_id name, int64_t ts);

/* Closes the innermost open slice of this kind, with whatever is open inside it. NULL if there is none. */
struct slice *slice_end(struct trace *trace, struct thread *thread, const struct slice_kind *kind,
                        int64_t ts);

/* Whether one of this kind is open on the thread, at any depth. */
bool slice_is_open(struct trace *trace, const struct thread *thread, const struct slice_kind *kind);

/* The thread's innermost open slice if it is of this kind, else NULL. */
struct slice *slice_innermost(struct trace *trace, const struct thread *thread,
                              const struct slice_kind *kind);

/* The id that a slice from slice_begin has until the trace is finished; 0 if it got no row. */
row_id slice_id(const struct trace *trace, const struct slice *slice);

/* NULL if the slice has ended, or `id` is 0. */
struct slice *slice_if_open(struct trace *trace, row_id id);

/* Takes an open slice off its thread's stack and out of the table. Its children go to its parent. */
void slice_discard(struct trace *trace, struct thread *thread, row_id id);

/* Says that the open slice may have lost its end just now. If it never ends, later slices are not inside it.
 */
void slice_may_have_ended(struct trace *trace, const struct thread *thread, row_id id);

/* Call when a thread is found to have left the CPU that it was running on, before its next event. */
void slices_note_departure(struct trace *trace, const struct thread *thread);

/* Ends the slice of a call, if it is still open. If slices inside it outlive the call, it is discarded
 * and they go on. NULL unless it ended here. */
struct slice *slice_return(struct trace *trace, struct thread *thread, row_id id, int64_t ts);

/* Adds a slice that belongs to no thread. Its family must give it an end, now or later. Never NULL. */
struct slice *slice_add_to_track(struct trace *trace, const struct slice_kind *kind, string_id track,
                                 string_id name, struct interval time, unsigned cpu);

/* `arg` is a position in the kind's args. */
void slice_set_number(struct trace *trace, struct slice *slice, int arg, int64_t value);
void slice_set_text(struct trace *trace, struct slice *slice, int arg, struct span text);

/* 0 if it is not set. */
int64_t slice_number(const struct trace *trace, const struct slice *slice, int arg);

void slice_append_args(const struct trace *trace, const struct slice *slice, struct buffer *out);

void slices_gap(struct trace *trace, const struct cpu *cpu);
void slices_finish(struct trace *trace);
void slices_free(struct slices *slices);

#endif
