/* Finds the trace in a file, going into whatever libarchive has to unpack on the way. */
#ifndef FTRACE_INPUT_ARCHIVE_H
#define FTRACE_INPUT_ARCHIVE_H

#include "parsers/input/chain.h"

/* As chain_start, but ends at the trace itself. `member` is empty for an archive's only trace, or else names
 * a file in it, and may go on to name one in that. */
bool archive_find_trace(struct chain *chain, struct span member, struct job *job);

#endif
