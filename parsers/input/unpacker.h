/* The wrappers that libarchive removes. It asks for its input and may seek in it, so unlike an unwrapper it
 * reads from a file. Nothing is ever written under a member's name. */
#ifndef FTRACE_INPUT_UNPACKER_H
#define FTRACE_INPUT_UNPACKER_H

#include "parsers/input/unwrapper.h"

enum packing { PACKING_XZ, PACKING_BZIP2, PACKING_LZ4, PACKING_TAR, PACKING_ZIP };

/* The first `size` bytes of a file, which the caller keeps open. */
struct packed_file {
    enum packing packing;
    int descriptor;
    uint64_t size;
};

struct unpacker;

const char *packing_name(enum packing packing);

/* Whether it holds files with names. The others hold one without. */
static inline bool packing_is_archive(enum packing packing)
{
    return packing == PACKING_TAR || packing == PACKING_ZIP;
}

struct unpacker *unpacker_open(struct packed_file file, struct job *job);
void unpacker_close(struct unpacker *unpacker);

/* Moves to the next regular file. `name` is valid until the next call, is printable UTF-8, and does not start
 * with "/" or "./". Damage ends the archive, and is noted in `findings`. */
bool unpacker_next(struct unpacker *unpacker, bool *found, struct span *name, struct findings *findings,
                   struct job *job);

/* Reads on in that file; `*got` is 0 only at its end. Never interrupted, since libarchive could not go on. */
bool unpacker_read(struct unpacker *unpacker, char *into, size_t size, size_t *got, struct findings *findings,
                   struct job *job);

/* Whether the rest of the file has to be unpacked to reach the next, which its caller should then do. */
bool unpacker_cannot_skip(const struct unpacker *unpacker);

/* How many bytes of the packed file have been read. */
uint64_t unpacker_consumed(const struct unpacker *unpacker);

/* Members are named without the "./" or "/" that an archive may store, and list, in front. */
struct span unpacker_relative_name(struct span path);

#endif
