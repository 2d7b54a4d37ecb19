/* Gives out a file's events with their ids, which follow the lines in text, and time in other formats.
 */
#ifndef FTRACE_ORDER_NUMBERING_H
#define FTRACE_ORDER_NUMBERING_H

#include "parsers/order/merge.h"
#include "parsers/order/pass.h"

struct numbered_event {
    uint64_t id; /* from 1 */
    const struct event *event;
};

/* Zero all but the first group. */
struct numbering {
    struct format_file *file;
    const struct summaries *summaries; /* optional */
    struct selection selection;        /* every event in it is listed, and perhaps some others */
    bool payloads;                     /* as in `struct wanted` */
    void *context;
    /* Optional: work on a batch whose events may be listed. It runs on several threads at once; `thread`
     * tells them apart. The events have no type, so their `fields` are free to carry the result. */
    bool (*prepare)(void *context, unsigned thread, struct batch *batch, struct reader *reader,
                    struct job *job);

    /* The current run. */
    struct numbered_event events[MERGE_RUN];
    size_t count;

    struct pass pass;
    struct merge merge;
    struct pass_step *step;
    size_t next_record; /* of the step's block, where blocks are not merged */
    uint64_t last_id;
    bool (*receive)(void *context, const struct numbered_event *events, size_t count, struct job *job);
};

/* Gives every run to `receive`, one at a time. `threads` is as for pipeline_run. */
bool numbering_run(struct numbering *numbering, unsigned threads,
                   bool (*receive)(void *context, const struct numbered_event *events, size_t count,
                                   struct job *job),
                   struct job *job);

/* In place of that: moves on to the next run, which is empty only after the last. */
bool numbering_next(struct numbering *numbering, struct job *job);

void numbering_free(struct numbering *numbering);

#endif
