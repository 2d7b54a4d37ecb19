/* Where things are in a trace.dat, and how to get at their bytes. */
#ifndef FTRACE_DAT_CONTAINER_H
#define FTRACE_DAT_CONTAINER_H

#include "parsers/base/arena.h"
#include "parsers/base/vec.h"
#include "parsers/formats/dat/clock.h"
#include "parsers/input/decompress.h"
#include "parsers/input/source.h"
#include "parsers/model/problem_kinds.h"
#include "parsers/tracefmt/tracing_data.h"

enum { FILE_BITS = 39, LAST_BOOT_LIMIT = 16 };
enum { PART_LIMIT = 256 << 20, STREAM_LIMIT = 1 << 16, SMALLEST_PAGE = 64, LARGEST_PAGE = 1 << 20 };

enum compression { COMPRESSION_NONE, COMPRESSION_ZLIB, COMPRESSION_ZSTD };

struct extent {
    uint64_t offset, size;
    bool compressed;
};

/* The pages of one CPU of one instance. */
struct stream_place {
    struct extent data;
    uint32_t page_size;
    uint32_t instance; /* 0 for the top one */
    uint16_t cpu;
    bool ticks;
};

struct flaw {
    enum problem_kind kind;
    const char *message; /* a literal */
};

struct instance_name {
    struct span name;
    uint32_t instance;
};

/* It does not change once the file is open. */
struct container {
    struct source *source;
    uint64_t size; /* of the file */
    uint64_t end;  /* of the last thing that the header tells of */
    int version;
    bool big_endian;
    enum compression compression;

    uint32_t page_size, cpus, instances;
    struct extent parts[PART_COUNT];  /* a size of 0: absent */
    VEC(struct stream_place) streams; /* by instance and CPU, without overlaps */
    struct clock clock;
    uint64_t overwritten, dropped; /* events, as the kernel's statistics count them */
    VEC(struct flaw) flaws;        /* damage outside the streams */

    struct arena texts; /* holds the spans below */
    struct span uname;
    VEC(struct instance_name) instance_names;
    struct span last_boots[LAST_BOOT_LIMIT]; /* the options that describe an earlier boot */
    size_t last_boot_count;
    struct extent modules; /* a copy of /proc/modules */
};

/* Reads the header and the options. Call container_free whether or not it fails. */
bool container_open(struct container *container, struct source *source, struct job *job);
void container_free(struct container *container);

/* Notes damage that reading can go on from, once for each message. */
bool container_flaw(struct container *container, enum problem_kind kind, const char *message,
                    struct job *job);

/* Reads `size` bytes into `into`, or as many as the file has. The binary is overrun if the job failed. */
struct binary container_peek(const struct container *container, uint64_t offset, char *into, size_t size,
                             struct job *job);

/* The functions that follow return false without failing the job if the file is damaged. */

/* Replaces the content of `out` by an extent's, decompressed. */
bool container_load(const struct container *container, struct extent extent, struct buffer *out,
                    struct job *job);

bool container_append(const struct container *container, uint64_t offset, uint64_t size, struct buffer *out,
                      struct job *job);

/* One thread's state for decompressing. A zeroed one is ready. */
struct expander {
    struct decompressor decompressor;
    struct buffer packed;
};
void expander_free(struct expander *expander);

/* Compressed bytes come after their own size and the size that they expand to. */
enum { PACKED_HEADER_SIZE = 8 };
bool container_can_expand(const struct container *container, uint64_t packed_size, uint64_t size);
bool container_expand(const struct container *container, struct expander *expander, uint64_t offset,
                      size_t packed_size, size_t size, struct buffer *out, struct job *job);

static inline bool container_holds(const struct container *container, uint64_t offset, uint64_t size)
{
    return offset <= container->size && size <= container->size - offset;
}

static inline struct binary container_binary(const struct container *container, struct span bytes)
{
    return (struct binary){bytes, container->big_endian};
}

#endif
