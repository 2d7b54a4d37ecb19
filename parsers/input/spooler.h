/* Copies what a chain gives into a spool, as far as it is asked for.
 *
 * It has no thread of its own. The callers take turns at unwrapping, and each writes its bytes to the spool
 * and goes back to parsing while the next one unwraps. */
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
    bool unwrapping, writing;
    char *outgoing;     /* the bytes being written */
    struct job failure; /* a chain cannot go on after one, so every later caller is told the same */
};

/* The chain must have been started, and must outlive the spooler. */
struct spooler *spooler_create(struct chain *chain, struct job *job);
void spooler_free(struct spooler *spooler);

/* Goes on until the spool has `end` bytes or is complete. Both can be repeated after an interruption. */
bool spooler_fill(struct spooler *spooler, uint64_t end, struct job *job);

/* The same, but stops when a stream has no more for now. Waits a moment if nothing is past `offset`. */
bool spooler_fill_arrived(struct spooler *spooler, uint64_t offset, uint64_t end, struct job *job);

#endif
