/* Text is read in chunks of a fixed size, which threads cut on their own.
 *
 * A chunk's middle runs from its first whole event line to its last, so no line or multi-line event crosses
 * its edges. What lies between two middles is a seam, and is cut once both neighbours have been read. */
#ifndef FTRACE_TEXT_CHUNK_H
#define FTRACE_TEXT_CHUNK_H

#include "parsers/formats/text/cutter.h"
#include "parsers/input/source.h"

#define CHUNK_SIZE ((size_t)256 << 10)

struct text_chunk {
    struct cutter *cutter;
    char *bytes;
    uint64_t offset;
    bool last;
    struct span head, tail; /* before and after the middle; with no event line, all is head */
    struct batch middle;
    struct text_facts facts; /* of the middle */
};

/* `chunk->cutter` must be set. */
bool text_chunk_load(struct text_chunk *chunk, struct source *source, uint64_t offset, bool decode,
                     struct job *job);
void text_chunk_free(struct text_chunk *chunk);

struct seam {
    struct buffer pending, ready; /* text that awaits the next chunk, and the text of `batch` */
    uint64_t offset;              /* of `pending` */
    size_t open_line_size;        /* of its last line so far */
    struct batch batch;
    struct text_facts facts; /* of `batch` */
};

/* Sets `batch` to the records before the chunk's middle; there may be none yet. After the last chunk, what is
 * left pending is its tail. */
bool seam_join(struct seam *seam, const struct text_chunk *chunk, bool decode, struct job *job);

/* Sets `batch` to the records of the first `size` bytes pending, and drops all that is pending. */
bool seam_cut(struct seam *seam, struct cutter *cutter, size_t size, bool decode, struct job *job);
void seam_free(struct seam *seam);

#endif
