#include "parsers/input/perf_directory.h"

#include "parsers/input/file.h"

#include <stdio.h>

bool refuse_perf_directory(struct job *job)
{
    return job_fail(job,
                    "a directory of `perf record --threads`, or a part of one, is not read; convert it with "
                    "`perf script -i DIRECTORY >trace.txt`");
}

static bool holds(const char *directory, const char *name, const char *root)
{
    char path[PATH_MAX];
    struct stat status;
    return snprintf(path, sizeof path, "%s/%s", directory, name) < (int)sizeof path &&
           file_stat(path, root, &status, &(struct job){0});
}

bool is_perf_directory(const char *path, const char *root)
{
    return holds(path, "data", root) && holds(path, "data.0", root);
}
