/* A path becomes an open file. */
#ifndef FTRACE_INPUT_FILE_H
#define FTRACE_INPUT_FILE_H

#include "parsers/base/job.h"
#include "parsers/base/window.h"

#include <limits.h>
#include <sys/stat.h>

/* Opens `path` for reading without blocking, and returns the descriptor or -1. Directories are refused.
 *
 * `root` is NULL, or the canonical path of a directory that confines the caller. Then a relative path starts
 * at the root, only regular files under it open, and the message does not tell whether anything outside
 * exists. */
int file_open(const char *path, const char *root, struct job *job);

/* What file_open would find, under the same rules, without opening a pipe or a device. */
bool file_stat(const char *path, const char *root, struct stat *status, struct job *job);

/* A path may go on past an archive, as "report.zip/logs/trace.txt" does, and may end in a window. */
struct located {
    char file[PATH_MAX]; /* the part of the path to give to file_open */
    const char *member;  /* the rest, after the slash; "" if there is none. It lies in `file`. */
    struct window window;
    struct stat status;
};

/* As file_stat, for such a path. Whether the file is an archive shows only when it is read. */
bool file_locate(const char *path, const char *root, struct located *located, struct job *job);

#endif
