/* Small reads at scattered offsets, through a cache of the blocks read last. */
#ifndef FTRACE_TEXT_READ_CACHE_H
#define FTRACE_TEXT_READ_CACHE_H

#include "parsers/input/source.h"

/* A zeroed one is empty. */
struct read_cache {
    struct cached_piece *slots;
};

/* Fails if the bytes are not there, which means that the file has changed. */
bool read_cache_copy(struct read_cache *cache, struct source *source, uint64_t offset, char *into,
                     size_t size, struct job *job);
void read_cache_free(struct read_cache *cache);

#endif
