#include "parsers/input/spool.h"

#include <errno.h>
#include <sys/resource.h>
#include <unistd.h>

#define CANNOT_CREATE "cannot make a temporary file to unpack into (set TMPDIR to a writable directory)"
#define CANNOT_WRITE "cannot write the temporary file to unpack into (set TMPDIR to a directory with room)"

int spool_create(struct job *job)
{
    int spool = platform_temporary_file();
    if (spool < 0)
        job_fail_errno(job, CANNOT_CREATE, errno);
    return spool;
}

bool spool_write(int spool, uint64_t offset, struct span bytes, struct job *job)
{
    /* Writing past `ulimit -f` would kill the host with SIGXFSZ. */
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && offset + bytes.size > limit.rlim_cur)
        return job_fail(job,
                        "the temporary file to unpack into would pass this process's limit on file size");
    while (bytes.size) {
        ssize_t count = pwrite(spool, bytes.at, bytes.size, (off_t)offset);
        if (count < 0 && errno != EINTR)
            return job_fail_errno(job, CANNOT_WRITE, errno);
        if (count > 0) {
            bytes = span_skip(bytes, (size_t)count);
            offset += (uint64_t)count;
        }
    }
    return true;
}
