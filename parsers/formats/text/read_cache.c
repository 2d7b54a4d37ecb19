#include "parsers/formats/text/read_cache.h"

#include <stdlib.h>

enum { PIECE_SIZE = 4096, PIECE_COUNT = 2039 };

struct cached_piece {
    uint64_t number;
    size_t size;
    char bytes[PIECE_SIZE];
};

bool read_cache_copy(struct read_cache *cache, struct source *source, uint64_t offset, char *into,
                     size_t size, struct job *job)
{
    if (!cache->slots && !(cache->slots = calloc(PIECE_COUNT, sizeof *cache->slots)))
        return job_no_memory(job);
    while (size) {
        uint64_t number = offset / PIECE_SIZE;
        struct cached_piece *piece = &cache->slots[number % PIECE_COUNT];
        size_t start = offset % PIECE_SIZE;
        if (piece->number != number || start >= piece->size) {
            size_t got;
            bool ended;
            piece->size = 0;
            if (!source_read_arrived(source, number * PIECE_SIZE, piece->bytes, PIECE_SIZE, &got, &ended,
                                     job) ||
                !source_intact(source, job))
                return false;
            piece->number = number;
            piece->size = got;
        }
        if (start >= piece->size)
            return job_fail(job, "the file changed while it was being read");
        size_t part = size < piece->size - start ? size : piece->size - start;
        into = platform_copy(into, piece->bytes + start, part);
        offset += part;
        size -= part;
    }
    return true;
}

void read_cache_free(struct read_cache *cache)
{
    free(cache->slots);
}
