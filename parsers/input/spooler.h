/* Copies what a chain gives into a spool, as far as it is asked for.
 *
 * It has no thread of its own: the callers take turns at unwrapping. Only that is serial. The newest bytes
 * wait in memory, where a format that looks for the end of a block finds them, and are written by whichever
 * thread comes to read the block, while another unwraps the next. */
#ifndef FTRACE_INPUT_SPOOLER_H
#define FTRACE_INPUT_SPOOLER_H

#include "parsers/input/chain.h"

#include <stdatomic.h>

struct spooler {
    struct chain *chain;
    int spool;
    _Atomic uint64_t size; /* what can be read from the spool */
    atomic_bool complete;  /* set after the last change to `size` */

    pthread_mutex_t lock; /* guards what follows */
    pthread_cond_t changed;
    bool unwrapping, writing, chain_ended;
    char *newest; /* the bytes that follow the spool's */
    size_t newest_size;
    struct job failure; /* a chain cannot go on after one, so every later caller is told the same */
};

/* The chain must have been started, and must outlive the spooler. */
struct spooler *spooler_create(struct chain *chain, struct job *job);
void spooler_free(struct spooler *spooler);

/* Unwraps up to `offset` + `size`, and copies from there if all of it is still in memory. */
bool spooler_copy_newest(struct spooler *spooler, uint64_t offset, void *into, size_t size, bool *copied,
                         struct job *job);

/* Goes on until the spool has `end` bytes or is complete. All these can be repeated after an interruption. */
bool spooler_fill(struct spooler *spooler, uint64_t end, struct job *job);

/* The same, but stops when a stream has no more for now. Waits a moment if nothing is past `offset`. */
bool spooler_fill_arrived(struct spooler *spooler, uint64_t offset, uint64_t end, struct job *job);

#endif
