/* Small reads at scattered offsets, through a cache of the blocks read last. */
#ifndef FTRACE_TEXT_WINDOW_H
#define FTRACE_TEXT_WINDOW_H

#include "parsers/input/source.h"

/* A zeroed one is empty. */
struct windows {
    struct window *slots;
};

/* Fails if the bytes are not there, which means that the file has changed. */
bool windows_read(struct windows *windows, struct source *source, uint64_t offset, char *into, size_t size,
                  struct job *job);
void windows_free(struct windows *windows);

#endif
