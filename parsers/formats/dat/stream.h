/* The records of one CPU: chunks of the file, the ring buffer pages in them, and the entries in those. */
#ifndef FTRACE_DAT_STREAM_H
#define FTRACE_DAT_STREAM_H

#include "parsers/formats/dat/container.h"

enum { CHUNK_MEMORY = 512 << 20 };

/* What is left to one reader. */
struct budget {
    size_t memory;      /* for the chunks that it holds at once, out of CHUNK_MEMORY */
    uint64_t expansion; /* bytes that it may still decompress */
};

/* Pages that are read together: what was compressed as one, or a slice of plain data. */
struct chunk {
    char *bytes;
    size_t size, capacity;
    uint64_t offset, next; /* in the file; `next` is 0 if nothing after it can be read */
    bool cut;              /* the file ends inside it */
};

/* Loads the chunk at `offset`. False, without failing the job, if it is damaged. */
bool chunk_load(struct chunk *chunk, struct container *container, const struct stream_place *place,
                uint64_t offset, struct budget *budget, struct job *job);

/* The record whose entry starts at `position`. False if there is none. */
bool chunk_record(const struct chunk *chunk, size_t position, bool big_endian, struct span *record);

struct stream {
    const struct stream_place *place;
    bool big_endian;
    uint8_t long_size;
    bool started;
    uint32_t chunks_left; /* of compressed data */
    struct chunk chunk;
    size_t next_page, position, data_end; /* in the chunk */
    uint64_t stamp;

    /* The record that stream_step found. */
    struct span record;
    size_t record_position;
    bool follows_loss; /* for the caller to reset, with `lost` */
    uint64_t lost;     /* 0 if the number is not known */

    struct flaw damage;
};

enum stream_state {
    STREAM_RECORD,
    STREAM_DRAINED, /* call stream_refill, which invalidates every record so far */
    STREAM_DAMAGED, /* something was skipped: see `damage`, and step again */
    STREAM_ENDED,   /* only from stream_refill */
};

enum stream_state stream_step(struct stream *stream);

/* Moves to the next chunk, and steps. Check the job afterwards. */
enum stream_state stream_refill(struct stream *stream, struct container *container, struct budget *budget,
                                struct job *job);

static inline void stream_skip_page(struct stream *stream)
{
    stream->position = stream->data_end;
}

#endif
