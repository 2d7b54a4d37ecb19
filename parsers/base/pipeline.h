/* Runs numbered steps on several threads: each step is prepared in parallel, then committed in order.
 *
 * The thread that prepared a step also commits it, so the step's data stays in that core's cache. */
#ifndef FTRACE_BASE_PIPELINE_H
#define FTRACE_BASE_PIPELINE_H

#include "parsers/base/job.h"

#include <stddef.h>

/* Committing is serial, so more threads than this only wait. */
#define PIPELINE_MAX_THREADS 8
/* Commits differ in length, and a thread prepares further steps while it waits for a long one. */
#define PIPELINE_SLOTS_PER_THREAD 4
#define PIPELINE_SLOTS ((size_t)PIPELINE_MAX_THREADS * PIPELINE_SLOTS_PER_THREAD)

struct pipeline {
    void *context;
    /* `slot` is below PIPELINE_SLOTS, and is the step's alone until it is committed. Steps past the last may
     * be prepared too. */
    bool (*prepare)(void *context, unsigned slot, size_t step, struct job *job);
    bool (*commit)(void *context, unsigned slot, bool *last, struct job *job);
    /* Optional: decides what a step is, just before it is prepared. Steps are claimed one at a time and in
     * order, but perhaps while an earlier one is being committed. */
    bool (*claim)(void *context, unsigned slot, struct job *job);
};

/* Uses the calling thread and up to `threads` - 1 more, or one for each core if `threads` is 0.
 * None of them outlives the call. */
bool pipeline_run(struct pipeline pipeline, unsigned threads, struct job *job);

#endif
