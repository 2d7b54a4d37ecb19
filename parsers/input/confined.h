/* Finding a file without leaving a directory, whatever happens to the tree meanwhile. */
#ifndef FTRACE_INPUT_CONFINED_H
#define FTRACE_INPUT_CONFINED_H

#include "parsers/base/job.h"

#include <sys/stat.h>

/* Finds the regular file that `path` names under `root`, and gives its status. With a `descriptor`, also
 * opens it for reading. Nothing outside the root is looked at. */
bool confined_find(const char *root, const char *path, struct stat *status, int *descriptor, struct job *job);

#endif
