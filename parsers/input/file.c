#include "parsers/input/file.h"

#include "parsers/base/number.h"
#include "parsers/input/confined.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <unistd.h>

/* The descriptor of this process that `path` stands for, or -1. Opening such a path afresh fails for a socket
 * or another user's pipe, and would wait for ever on a FIFO whose writer has already left. */
static int inherited_descriptor(const char *path)
{
    struct span rest = span_of(path);
    if (span_equals(rest, SPAN("/dev/stdin")))
        return STDIN_FILENO;
    uint64_t number;
    bool numbered = (span_take(&rest, SPAN("/dev/fd/")) || span_take(&rest, SPAN("/proc/self/fd/"))) &&
                    take_decimal(&rest, &number) && !rest.size && number <= INT_MAX;
    return numbered ? (int)number : -1;
}

/* Takes the result of a stat call. */
static bool found_file(int result, const struct stat *status, struct job *job)
{
    if (result != 0)
        return job_fail_errno(job, "cannot open", errno);
    return !S_ISDIR(status->st_mode) || job_fail_errno(job, "cannot open", EISDIR);
}

int file_open(const char *path, const char *root, struct job *job)
{
    struct stat status;
    int descriptor = -1;
    if (root)
        return confined_find(root, path, &status, &descriptor, job) ? descriptor : -1;
    int inherited = inherited_descriptor(path);
    descriptor = inherited >= 0 ? fcntl(inherited, F_DUPFD_CLOEXEC, 0)
                                : open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (descriptor < 0) {
        job_fail_errno(job, "cannot open", errno);
        return -1;
    }
    if (!found_file(fstat(descriptor, &status), &status, job)) {
        close(descriptor);
        return -1;
    }
    return descriptor;
}

bool file_stat(const char *path, const char *root, struct stat *status, struct job *job)
{
    if (root)
        return confined_find(root, path, status, NULL, job);
    int inherited = inherited_descriptor(path);
    return found_file(inherited >= 0 ? fstat(inherited, status) : stat(path, status), status, job);
}

bool file_locate(const char *path, const char *root, struct located *located, struct job *job)
{
    size_t size = strlen(path);
    if (size >= sizeof located->file)
        return job_fail_errno(job, "cannot open", ENAMETOOLONG);
    memcpy(located->file, path, size + 1);
    located->member = "";
    located->window = WHOLE_TRACE;
    if (file_stat(path, root, &located->status, &(struct job){0}))
        return true;
    struct span name = {path, size};
    located->window = window_take(&name);
    located->file[name.size] = '\0';
    if (located->window.from > located->window.to)
        return job_fail(job, "the window ends before it starts");
    struct job whole = *job;
    if (file_stat(located->file, root, &located->status, &whole))
        return true;
    for (char *slash = located->file; (slash = strchr(slash, '/')) && slash[1]; *slash++ = '/') {
        *slash = '\0';
        located->member = slash + 1;
        if (file_stat(located->file, root, &located->status, &(struct job){0}))
            return true;
    }
    *job = whole;
    return false;
}
