/* A shell pattern becomes the paths of traces. */
#ifndef FTRACE_INPUT_PATTERN_H
#define FTRACE_INPUT_PATTERN_H

#include "parsers/base/strings.h"
#include "parsers/input/source.h"

/* Adds the path of each file that matches, or of each trace in it if it is an archive of several. A window at
 * the pattern's end is given to each. `root` is as for file_open, and nothing outside it is looked at. */
bool pattern_expand(const char *pattern, const char *root, binary_trace_test is_binary_trace,
                    struct strings *paths, struct job *job);

#endif
