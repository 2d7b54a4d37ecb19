/* `perf record --threads` writes a directory, which is not read. */
#ifndef FTRACE_INPUT_PERF_DIRECTORY_H
#define FTRACE_INPUT_PERF_DIRECTORY_H

#include "parsers/base/job.h"

/* Fails the job, and says what to do instead. */
bool refuse_perf_directory(struct job *job);

/* `root` is as for file_open. */
bool is_perf_directory(const char *path, const char *root);

#endif
