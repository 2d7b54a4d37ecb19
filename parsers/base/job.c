#include "parsers/base/job.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

bool job_fail(struct job *job, const char *format, ...)
{
    if (job->status != JOB_OK)
        return false;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(job->message, sizeof job->message, format, arguments);
    va_end(arguments);
    job->status = JOB_FAILED;
    job->error = 0;
    return false;
}

bool job_fail_errno(struct job *job, const char *doing, int error)
{
    if (error == ENOMEM)
        return job_no_memory(job);
    bool is_first = job->status == JOB_OK;
    job_fail(job, "%s: %s", doing, strerror(error));
    if (is_first)
        job->error = error;
    return false;
}

bool job_take_failure(struct job *job, const struct job *other)
{
    if (other->status == JOB_FAILED)
        return !job_fail(job, "%s", other->message);
    return other->status == JOB_NO_MEMORY && !job_no_memory(job);
}

bool job_continues(struct job *job)
{
    if (job->status == JOB_OK && job->interrupted && job->interrupted(job->host))
        job->status = JOB_INTERRUPTED;
    return job->status == JOB_OK;
}
