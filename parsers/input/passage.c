#include "parsers/input/passage.h"

#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>

/* Together they hold the blocks that all threads can be reading, unless a line is megabytes long, and what
 * has been unwrapped ahead of those. */
enum { PIECES_AHEAD = 16, PIECES = 48 + PIECES_AHEAD };

/* Unwrapping pauses after about a block of text. So each thread unwraps for the block that it takes, while
 * the others parse.
 */
enum { PORTION = 96 << 10 };

/* What one call of chain_next gave. Each has a lock of its own, so that threads can copy side by side. */
struct piece {
    pthread_mutex_t lock;
    uint64_t offset;
    struct span bytes;
    char *window; /* that they lie in */
};

struct passage {
    struct chain *chain;
    _Atomic uint64_t size;
    _Atomic uint64_t furthest; /* about the furthest end that has been asked for */
    atomic_size_t piece_count;
    atomic_bool is_running_ahead;
    atomic_bool complete; /* set after the last change to `size` */
    pthread_mutex_t unwrapping;
    struct job failure; /* a chain cannot go on after one, so every later caller is told the same */
    struct piece pieces[PIECES];
};

struct passage *passage_create(struct chain *chain)
{
    struct passage *passage = malloc(sizeof *passage);
    if (!passage)
        return NULL;
    *passage = (struct passage){chain, .unwrapping = PTHREAD_MUTEX_INITIALIZER};
    chain->portion = PORTION;
    for (size_t i = 0; i < PIECES; i++)
        passage->pieces[i] = (struct piece){PTHREAD_MUTEX_INITIALIZER};
    return passage;
}

void passage_free(struct passage *passage)
{
    if (!passage)
        return;
    for (size_t i = 0; i < PIECES; i++) {
        pthread_mutex_destroy(&passage->pieces[i].lock);
        free(passage->pieces[i].window);
    }
    pthread_mutex_destroy(&passage->unwrapping);
    free(passage);
}

/* The bytes stay where they are, and the chain goes on in the oldest piece's window. */
static bool keep(struct passage *passage, struct span bytes, struct job *job)
{
    struct piece *piece = &passage->pieces[passage->piece_count % PIECES];
    char *spare = piece->window ? piece->window : malloc(CHAIN_WINDOW);
    if (!spare)
        return job_no_memory(job);
    pthread_mutex_lock(&piece->lock);
    piece->offset = passage->size;
    piece->bytes = bytes;
    piece->window = chain_exchange_window(passage->chain, spare);
    pthread_mutex_unlock(&piece->lock);
    passage->piece_count++;
    passage->size += bytes.size;
    return true;
}

static bool lacks(const struct passage *passage, uint64_t end)
{
    return !passage->complete && passage->size < end;
}

static void unwrap(struct passage *passage, struct job *job)
{
    struct span bytes;
    if (job_take_failure(job, &passage->failure))
        return;
    if (chain_next(passage->chain, true, &bytes, job) && keep(passage, bytes, job))
        passage->complete = chain_ended(passage->chain);
    else if (job->status != JOB_INTERRUPTED)
        passage->failure = *job;
}

bool passage_advance(struct passage *passage, uint64_t end, uint64_t *size, struct job *job)
{
    if (end > passage->furthest)
        passage->furthest = end;
    while (lacks(passage, end) && job->status == JOB_OK) {
        /* That thread keeps the lock for many pieces, of which the next may be enough. */
        if (passage->is_running_ahead) {
            sched_yield();
            continue;
        }
        pthread_mutex_lock(&passage->unwrapping);
        if (lacks(passage, end))
            unwrap(passage, job);
        pthread_mutex_unlock(&passage->unwrapping);
    }
    *size = passage->size;
    return job->status == JOB_OK;
}

bool passage_could_run_ahead(const struct passage *passage)
{
    return !passage->complete && !passage->is_running_ahead &&
           passage->size < passage->furthest + (uint64_t)PIECES_AHEAD / 4 * PORTION;
}

static bool has_room_ahead(const struct passage *passage)
{
    size_t count = passage->piece_count;
    return count < PIECES_AHEAD ||
           passage->pieces[(count - PIECES_AHEAD) % PIECES].offset < passage->furthest;
}

void passage_run_ahead(struct passage *passage)
{
    /* The caller may have a host to hear from. */
    enum { MOST_AT_ONCE = 64 };
    if (atomic_exchange(&passage->is_running_ahead, true))
        return;
    struct job job = {0}; /* the passage keeps a failure for whoever needs those bytes */
    pthread_mutex_lock(&passage->unwrapping);
    for (int i = 0; i < MOST_AT_ONCE && job.status == JOB_OK && !passage->complete && has_room_ahead(passage);
         i++)
        unwrap(passage, &job);
    pthread_mutex_unlock(&passage->unwrapping);
    passage->is_running_ahead = false;
}

bool passage_is_complete(const struct passage *passage)
{
    return passage->complete;
}

bool passage_copy(struct passage *passage, uint64_t offset, char *into, size_t size)
{
    /* From the newest piece back, each gives the end of what is still wanted. */
    size_t count = passage->piece_count;
    for (size_t age = 1; size && age <= PIECES && age <= count; age++) {
        struct piece *piece = &passage->pieces[(count - age) % PIECES];
        pthread_mutex_lock(&piece->lock);
        uint64_t end = offset + size, start = piece->offset > offset ? piece->offset : offset;
        if (piece->offset < end && end <= piece->offset + piece->bytes.size) {
            memcpy(into + (start - offset), piece->bytes.at + (start - piece->offset), end - start);
            size = start - offset;
        }
        pthread_mutex_unlock(&piece->lock);
    }
    return !size;
}
