/* Decompression from memory to memory, for formats that compress parts of their files. */
#ifndef FTRACE_INPUT_DECOMPRESS_H
#define FTRACE_INPUT_DECOMPRESS_H

#include "parsers/base/buffer.h"
#include "parsers/base/job.h"

enum codec { CODEC_ZLIB, CODEC_ZSTD };

/* One thread's state, which is worth keeping from one call to the next. A zeroed one is ready. */
struct decompressor {
    enum codec codec;
    struct z_stream_s *zlib;
    struct ZSTD_DCtx_s *zstd;
};

enum decompressed {
    DECOMPRESSED_WHOLE,     /* the stream ended */
    DECOMPRESSED_CUT,       /* the input ended first */
    DECOMPRESSED_CORRUPT,   /* what came before the damage may have been appended */
    DECOMPRESSED_TOO_LARGE, /* there is more than `limit`, and that much was appended */
    DECOMPRESSED_FAILED,    /* the job tells why: no memory, or an interruption */
};

/* Appends at most `limit` bytes to `out`. Memory is taken as output comes, so `limit` may be a size that a
 * file merely claims. */
enum decompressed decompress(struct decompressor *decompressor, enum codec codec, struct span packed,
                             size_t limit, struct buffer *out, struct job *job);

/* The same for a stream that must end after exactly `size` bytes, which is faster. Takes the memory at once.
 * If it gives false, nothing was appended; check the job. */
bool decompress_exactly(struct decompressor *decompressor, enum codec codec, struct span packed, size_t size,
                        struct buffer *out, struct job *job);

/* As `decompress`, for the next piece of a stream, after DECOMPRESSED_CUT. */
enum decompressed decompress_more(struct decompressor *decompressor, struct span packed, size_t limit,
                                  struct buffer *out, struct job *job);

void decompressor_free(struct decompressor *decompressor);

#endif
