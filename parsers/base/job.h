/* How long work reports failure and learns that it should stop.
 *
 * A function that takes a job and returns false has left the reason in the job. The first reason wins.
 * A job belongs to one thread. */
#ifndef FTRACE_BASE_JOB_H
#define FTRACE_BASE_JOB_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum job_status { JOB_OK, JOB_FAILED, JOB_NO_MEMORY, JOB_INTERRUPTED };

struct job {
    bool (*interrupted)(void *host); /* optional */
    void *host;
    uint64_t done, total; /* how far an import has come, in bytes of its file; `total` is 0 if unknown */
    enum job_status status;
    int error;         /* the errno that it failed with, or 0 */
    char message[400]; /* for JOB_FAILED: the cause, without the path and without any of the file's content */
};

/* These three return false, for `return job_fail(...)`. */
bool job_fail(struct job *job, const char *format, ...) __attribute__((format(printf, 2, 3)));
bool job_fail_errno(struct job *job, const char *doing, int error);

static inline bool job_no_memory(struct job *job)
{
    if (job->status == JOB_OK)
        job->status = JOB_NO_MEMORY;
    return false;
}

/* Fails the job as another one failed, if it did; an interruption does not count. True if it did. */
bool job_take_failure(struct job *job, const struct job *other);

/* False once the job has failed or the host wants it to stop. Call it at least every few milliseconds. */
bool job_continues(struct job *job);

/* The same for a loop of cheap steps, of which it checks one in 65,536. */
static inline bool job_continues_at(struct job *job, size_t step)
{
    return (uint16_t)~step || job_continues(job);
}

#endif
