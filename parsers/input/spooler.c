#include "parsers/input/spooler.h"

#include "parsers/base/deadline.h"
#include "parsers/input/spool.h"

#include <stdlib.h>
#include <unistd.h>

/* The thread that is unwrapping may be waiting on a pipe, and the others must stay interruptible. */
#define WAIT_NANOSECONDS 10000000

struct spooler *spooler_create(struct chain *chain, struct job *job)
{
    struct spooler *spooler = malloc(sizeof *spooler);
    if (!spooler) {
        job_no_memory(job);
        return NULL;
    }
    *spooler = (struct spooler){.chain = chain,
                                .spool = spool_create(job),
                                .lock = PTHREAD_MUTEX_INITIALIZER,
                                .changed = PTHREAD_COND_INITIALIZER,
                                .newest = malloc(CHAIN_WINDOW)};
    if (spooler->spool >= 0 && (spooler->newest || job_no_memory(job)))
        return spooler;
    spooler_free(spooler);
    return NULL;
}

void spooler_free(struct spooler *spooler)
{
    if (!spooler)
        return;
    if (spooler->spool >= 0)
        close(spooler->spool);
    pthread_cond_destroy(&spooler->changed);
    pthread_mutex_destroy(&spooler->lock);
    free(spooler->newest);
    free(spooler);
}

/* Down to `advance`, these are called with the lock held, and let go of it while they work. */

static void announce(struct spooler *spooler, const struct job *job)
{
    if (job->status != JOB_OK && job->status != JOB_INTERRUPTED && spooler->failure.status == JOB_OK)
        spooler->failure = *job;
    pthread_cond_broadcast(&spooler->changed);
}

static void write_newest(struct spooler *spooler, struct job *job)
{
    struct span bytes = {spooler->newest, spooler->newest_size};
    spooler->writing = true;
    pthread_mutex_unlock(&spooler->lock);
    bool written = spool_write(spooler->spool, spooler->size, bytes, job);
    pthread_mutex_lock(&spooler->lock);
    spooler->writing = false;
    spooler->newest_size = 0;
    if (written)
        spooler->size += bytes.size;
    if (written && spooler->chain_ended) {
        chain_stop(spooler->chain);
        free(spooler->newest);
        spooler->newest = NULL;
        spooler->complete = true;
    }
    announce(spooler, job);
}

/* False if it got nothing, and there is more to come. */
static bool unwrap(struct spooler *spooler, bool patient, struct job *job)
{
    struct span bytes = {0};
    spooler->unwrapping = true;
    pthread_mutex_unlock(&spooler->lock);
    bool unwrapped = chain_next(spooler->chain, patient, &bytes, job);
    pthread_mutex_lock(&spooler->lock);
    while (unwrapped && spooler->writing)
        pthread_cond_wait(&spooler->changed, &spooler->lock);
    if (unwrapped && spooler->newest_size)
        write_newest(spooler, job);
    if (unwrapped && !job_take_failure(job, &spooler->failure)) {
        memcpy(spooler->newest, bytes.at, bytes.size);
        spooler->newest_size = bytes.size;
        spooler->chain_ended = chain_ended(spooler->chain);
    }
    spooler->unwrapping = false;
    announce(spooler, job);
    return bytes.size || spooler->chain_ended;
}

static void wait_for_change(struct spooler *spooler)
{
    struct timespec deadline = deadline_after(WAIT_NANOSECONDS);
    pthread_cond_timedwait(&spooler->changed, &spooler->lock, &deadline);
}

static bool lacks(const struct spooler *spooler, uint64_t end)
{
    return !spooler->complete && spooler->size < end;
}

/* Takes one step towards a spool of `end` bytes. False if a stream had nothing. */
static bool advance(struct spooler *spooler, uint64_t end, bool patient, struct job *job)
{
    bool flowing = true;
    pthread_mutex_lock(&spooler->lock);
    bool unwritten = spooler->newest_size || spooler->chain_ended;
    if (lacks(spooler, end) && !job_take_failure(job, &spooler->failure)) {
        if (unwritten && !spooler->writing)
            write_newest(spooler, job);
        else if (!spooler->unwrapping && !spooler->chain_ended && spooler->size + spooler->newest_size < end)
            flowing = unwrap(spooler, patient, job);
        else
            wait_for_change(spooler);
    }
    pthread_mutex_unlock(&spooler->lock);
    return flowing;
}

bool spooler_copy_newest(struct spooler *spooler, uint64_t offset, void *into, size_t size, bool *copied,
                         struct job *job)
{
    *copied = false;
    for (bool hopeful = size; hopeful && !*copied && lacks(spooler, offset + 1) && job_continues(job);) {
        pthread_mutex_lock(&spooler->lock);
        hopeful =
            offset >= spooler->size && !spooler->chain_ended && !job_take_failure(job, &spooler->failure);
        uint64_t start = offset - spooler->size;
        *copied = hopeful && start <= spooler->newest_size && size <= spooler->newest_size - start;
        if (*copied)
            memcpy(into, spooler->newest + start, size);
        else if (hopeful && spooler->unwrapping)
            wait_for_change(spooler);
        else if (hopeful)
            unwrap(spooler, true, job);
        pthread_mutex_unlock(&spooler->lock);
    }
    return job->status == JOB_OK;
}

bool spooler_fill(struct spooler *spooler, uint64_t end, struct job *job)
{
    while (lacks(spooler, end) && job_continues(job))
        advance(spooler, end, true, job);
    return job->status == JOB_OK;
}

bool spooler_fill_arrived(struct spooler *spooler, uint64_t offset, uint64_t end, struct job *job)
{
    while (lacks(spooler, end) && job_continues(job) && advance(spooler, end, spooler->size <= offset, job))
        continue;
    return job->status == JOB_OK;
}
