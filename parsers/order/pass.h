/* One pass over a file's blocks: it reads them, on several threads if asked, and hands them over in order.
 *
 * That order is the file's for a format with `next_block`, and else that of the blocks' earliest times. */
#ifndef FTRACE_ORDER_PASS_H
#define FTRACE_ORDER_PASS_H

#include "parsers/base/pipeline.h"
#include "parsers/order/loaded_block.h"
#include "parsers/order/summary.h"

/* A block on its way, or after the last of them, the notices that end the file. */
struct pass_step {
    struct loaded_block *loaded; /* set it to NULL to keep the block, until pass_recycle */
    bool is_ending;
    bool is_enough;          /* set it to end the pass with this step */
    bool is_selected;        /* if not, it is read only because its events lie among those of one that is */
    uint64_t skipped_events; /* in the blocks that were skipped just before it */
    struct record_key limit; /* no later block should have an earlier record, if the blocks are listed */
};

/* Zero all but the first group. */
struct pass {
    struct format_file *file;
    struct wanted wanted;
    bool sort;
    const struct summaries *summaries; /* with these, blocks that the selection cannot match are skipped */
    struct selection selection;
    void *context;
    /* Optional: more work on a step that has been read. It runs on several threads at once. */
    bool (*prepare)(void *context, struct pass_step *step, struct reader *reader, struct job *job);

    struct job *progress; /* the calling thread's job, which is told how far the pass has come */
    bool eager;           /* as in `struct reader` */
    size_t position, next_match;
    int64_t latest_match; /* the last time in a selected block so far */
    struct reader *lister, *settler, *readers[PIPELINE_MAX_THREADS];
    struct pass_step steps[PIPELINE_SLOTS];
    struct loaded_block *spare[PIPELINE_MAX_THREADS];
    bool (*receive)(void *context, struct pass_step *step, struct job *job);
};

static inline bool lists_its_blocks(const struct format_file *file)
{
    return !file->format->next_block;
}

/* Gives every step to `receive`, one at a time. `threads` is as for pipeline_run. */
bool pass_run(struct pass *pass, unsigned threads,
              bool (*receive)(void *context, struct pass_step *step, struct job *job), struct job *job);

/* In place of that: the next step, read on this thread. NULL on failure. */
struct pass_step *pass_next(struct pass *pass, struct job *job);

/* Takes back a list of blocks that were kept, and empties it. Call it only while holding a step. */
void pass_recycle(struct pass *pass, struct loaded_block **blocks);

void pass_free(struct pass *pass);

#endif
