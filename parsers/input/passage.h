/* One reading of a wrapped file from start to end, which keeps only its latest bytes, in memory.
 *
 * It has no thread of its own: a caller that asks for bytes still to come unwraps them. */
#ifndef FTRACE_INPUT_PASSAGE_H
#define FTRACE_INPUT_PASSAGE_H

#include "parsers/input/chain.h"

struct passage;

/* The chain must have been started on a regular file, and must outlive the passage. NULL if memory ran out.
 */
struct passage *passage_create(struct chain *chain);
void passage_free(struct passage *passage);

/* Unwraps up to `end`, or all if there is less, and gives how much has been unwrapped. */
bool passage_advance(struct passage *passage, uint64_t end, uint64_t *size, struct job *job);

/* A decompressor is quickest if it stays on one core, whose cache then holds its window. So a thread with
 * nothing else to do unwraps a stretch for the others, which takes a few milliseconds at most. */
bool passage_could_run_ahead(const struct passage *passage);
void passage_run_ahead(struct passage *passage);

/* Whether everything has been unwrapped. */
bool passage_is_complete(const struct passage *passage);

/* Copies bytes that have been unwrapped. False if they are no longer kept. */
bool passage_copy(struct passage *passage, uint64_t offset, char *into, size_t size);

#endif
