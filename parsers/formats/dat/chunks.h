/* A chunk is the pages of one CPU that are read together: those that were compressed as one, or a slice of
 * plain data. */
#ifndef FTRACE_DAT_CHUNKS_H
#define FTRACE_DAT_CHUNKS_H

#include "parsers/formats/dat/container.h"

enum { CHUNK_LIMIT = 16 << 20 };

enum chunk_damage { CHUNK_SOUND, CHUNK_UNREADABLE, CHUNK_IMPOSSIBLE, CHUNK_MISSING };

struct chunk {
    uint64_t offset;
    uint32_t packed_size; /* 0 if it is plain */
    uint32_t size;
    enum chunk_damage damage; /* a damaged chunk has no pages */
    bool cut;                 /* the file ends inside it, and a CHUNK_MISSING follows */
};

struct chunk_list {
    VEC(struct chunk) all;
    uint64_t expanded; /* the sum of the compressed ones' sizes */
};

/* Appends those of one stream. Plain data is sliced into `plain_size` bytes, or one page if that is more. */
bool chunks_list(struct chunk_list *list, const struct container *container, const struct stream_place *place,
                 size_t plain_size, struct job *job);

/* Where its pages are in the buffer that it was loaded into. */
struct loaded_chunk {
    size_t start, size;
    enum chunk_damage damage;
    bool cut;
};

/* Appends its pages to `out`, or at least their first `wanted` bytes. Check the job afterwards. */
struct loaded_chunk chunk_load(const struct chunk *chunk, const struct container *container,
                               struct expander *expander, size_t wanted, struct buffer *out, struct job *job);

struct flaw chunk_flaw(enum chunk_damage damage);

#endif
