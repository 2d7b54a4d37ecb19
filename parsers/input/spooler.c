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
                                .outgoing = malloc(CHAIN_WINDOW)};
    if (spooler->spool >= 0 && (spooler->outgoing || job_no_memory(job)))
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
    free(spooler->outgoing);
    free(spooler);
}

/* Entered with the lock held and the turn to unwrap, which is passed on before the slow part. */
static void write_out(struct spooler *spooler, struct span bytes, struct job *job)
{
    bool last = chain_ended(spooler->chain);
    spooler->writing = true;
    memcpy(spooler->outgoing, bytes.at, bytes.size);
    spooler->unwrapping = last;
    pthread_mutex_unlock(&spooler->lock);
    pthread_cond_broadcast(&spooler->changed);
    bool written =
        spool_write(spooler->spool, spooler->size, (struct span){spooler->outgoing, bytes.size}, job);
    pthread_mutex_lock(&spooler->lock);
    spooler->writing = false;
    if (written)
        spooler->size += bytes.size;
    if (written && last) {
        chain_stop(spooler->chain);
        free(spooler->outgoing);
        spooler->outgoing = NULL;
        spooler->complete = true;
    }
}

/* Entered with the lock held. False if it got nothing. */
static bool take_turn(struct spooler *spooler, bool patient, struct job *job)
{
    struct span bytes = {0};
    spooler->unwrapping = true;
    pthread_mutex_unlock(&spooler->lock);
    bool unwrapped = chain_next(spooler->chain, patient, &bytes, job);
    pthread_mutex_lock(&spooler->lock);
    while (spooler->writing)
        pthread_cond_wait(&spooler->changed, &spooler->lock);
    if (unwrapped && spooler->failure.status == JOB_OK)
        write_out(spooler, bytes, job);
    else
        spooler->unwrapping = false;
    if (job->status != JOB_INTERRUPTED && spooler->failure.status == JOB_OK)
        spooler->failure.status = job->status;
    if (job->status == JOB_FAILED)
        memcpy(spooler->failure.message, job->message, sizeof job->message);
    pthread_cond_broadcast(&spooler->changed);
    return bytes.size != 0;
}

static bool lacks(const struct spooler *spooler, uint64_t end)
{
    return !spooler->complete && spooler->size < end;
}

/* False if it tried to unwrap, and a stream had nothing. */
static bool advance(struct spooler *spooler, uint64_t end, bool patient, struct job *job)
{
    bool flowing = true;
    pthread_mutex_lock(&spooler->lock);
    if (!lacks(spooler, end)) {
        /* Another thread has just done it. */
    } else if (spooler->failure.status == JOB_OK && !spooler->unwrapping) {
        flowing = take_turn(spooler, patient, job);
    } else if (spooler->failure.status == JOB_OK) {
        struct timespec deadline = deadline_after(WAIT_NANOSECONDS);
        pthread_cond_timedwait(&spooler->changed, &spooler->lock, &deadline);
    } else if (spooler->failure.status == JOB_FAILED) {
        job_fail(job, "%s", spooler->failure.message);
    } else {
        job_no_memory(job);
    }
    pthread_mutex_unlock(&spooler->lock);
    return flowing;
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
