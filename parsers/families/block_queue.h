/* Block I/O that waits to be issued. The kernel splits and merges it on the way, and its events carry no id,
 * so it is followed by the sectors that it covers. */
#ifndef FTRACE_FAMILIES_BLOCK_QUEUE_H
#define FTRACE_FAMILIES_BLOCK_QUEUE_H

#include "parsers/model/trace.h"

/* The steps from a thread to the driver, in order. Any of them may be left out of a trace. */
enum block_stage { REMAPPED, BIO_QUEUED, REQUEST_MADE, ACCOUNTED, INSERTED, ISSUED };

struct extent {
    uint64_t stream; /* the device and the operation */
    uint64_t start, end;
};

/* Where some I/O came from. */
struct origin {
    int64_t ts; /* NO_TIME if nothing is known */
    row_id utid;
    row_id requeued; /* its async slice, if the driver has had it before */
    bool fua;        /* it must reach the medium before it completes */
};

/* A zeroed one is empty. */
struct block_queue {
    VEC(struct waiting_io) all;
    struct map newest_by_start;
    size_t counts[ISSUED]; /* of those that still wait, by stage */
};

void block_queue_add(struct trace *trace, struct block_queue *queue, struct extent extent,
                     enum block_stage stage, struct origin origin);

/* Removes what waits in `extent` and has not reached `stage`, and gives the earliest of its origins. Of
 * several in the same place, that of `utid` is meant, or else the newest. */
struct origin block_queue_take(struct trace *trace, struct block_queue *queue, struct extent extent,
                               enum block_stage stage, row_id utid);

void block_queue_clear(struct block_queue *queue);

#endif
