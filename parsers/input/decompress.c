#include "parsers/input/decompress.h"

#include <stdlib.h>

#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#define LEAST_ROOM ((size_t)64 << 10)
#define MOST_IN_ONE_STEP ((size_t)4 << 20)
#define MOST_AT_ONCE ((size_t)16 << 20)

/* A step consumes from `packed` and writes up to `*size` bytes. DECOMPRESSED_CUT means that it can go on. */
static enum decompressed step_zlib(z_stream *stream, struct span *packed, char *into, size_t *size)
{
    stream->next_in = (const Bytef *)packed->at;
    stream->avail_in = (uInt)span_front(*packed, MOST_IN_ONE_STEP).size;
    stream->next_out = (Bytef *)into;
    stream->avail_out = (uInt)*size;
    int result = inflate(stream, Z_NO_FLUSH);
    *packed = span_between((const char *)stream->next_in, span_end(*packed));
    *size -= stream->avail_out;
    return result == Z_STREAM_END                    ? DECOMPRESSED_WHOLE
           : result == Z_OK || result == Z_BUF_ERROR ? DECOMPRESSED_CUT
           : result == Z_MEM_ERROR                   ? DECOMPRESSED_FAILED
                                                     : DECOMPRESSED_CORRUPT;
}

static enum decompressed step_zstd(ZSTD_DCtx *context, struct span *packed, char *into, size_t *size)
{
    ZSTD_inBuffer in = {packed->at, span_front(*packed, MOST_IN_ONE_STEP).size, 0};
    ZSTD_outBuffer out = {into, *size, 0};
    size_t result = ZSTD_decompressStream(context, &out, &in);
    *packed = span_skip(*packed, in.pos);
    *size = out.pos;
    if (ZSTD_isError(result))
        return ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation ? DECOMPRESSED_FAILED
                                                                         : DECOMPRESSED_CORRUPT;
    return result || packed->size ? DECOMPRESSED_CUT : DECOMPRESSED_WHOLE;
}

enum decompressed decompress_more(struct decompressor *decompressor, struct span packed, size_t limit,
                                  struct buffer *out, struct job *job)
{
    while (job_continues(job)) {
        /* One byte past the limit shows that there is more. */
        char *into = buffer_reserve(out, limit < LEAST_ROOM ? limit + 1 : LEAST_ROOM);
        if (!into)
            break;
        size_t room = out->capacity - out->size;
        room = room < MOST_IN_ONE_STEP ? room : MOST_IN_ONE_STEP;
        room = room <= limit ? room : limit + 1;
        size_t size = room;
        enum decompressed result = decompressor->codec == CODEC_ZLIB
                                       ? step_zlib(decompressor->zlib, &packed, into, &size)
                                       : step_zstd(decompressor->zstd, &packed, into, &size);
        if (result == DECOMPRESSED_FAILED)
            break;
        out->size += size < limit ? size : limit;
        if (size > limit)
            return DECOMPRESSED_TOO_LARGE;
        limit -= size;
        if (result != DECOMPRESSED_CUT || (!packed.size && size < room))
            return result;
    }
    job_no_memory(job);
    return DECOMPRESSED_FAILED;
}

static bool restart(struct decompressor *decompressor)
{
    if (decompressor->codec == CODEC_ZSTD) {
        if (!decompressor->zstd)
            decompressor->zstd = ZSTD_createDCtx();
        return decompressor->zstd &&
               !ZSTD_isError(ZSTD_DCtx_reset(decompressor->zstd, ZSTD_reset_session_only));
    }
    if (!decompressor->zlib)
        decompressor->zlib = calloc(1, sizeof *decompressor->zlib);
    z_stream *stream = decompressor->zlib;
    return stream && (stream->state ? inflateReset(stream) : inflateInit(stream)) == Z_OK;
}

enum decompressed decompress(struct decompressor *decompressor, enum codec codec, struct span packed,
                             size_t limit, struct buffer *out, struct job *job)
{
    decompressor->codec = codec;
    if (restart(decompressor))
        return decompress_more(decompressor, packed, limit, out, job);
    job_no_memory(job);
    return DECOMPRESSED_FAILED;
}

bool decompress_exactly(struct decompressor *decompressor, enum codec codec, struct span packed, size_t size,
                        struct buffer *out, struct job *job)
{
    size_t start = out->size;
    char *into = buffer_reserve(out, size + 1);
    decompressor->codec = codec;
    if (!into || !restart(decompressor))
        return job_no_memory(job);
    /* In steps, zstd writes to a window of its own and copies from there. */
    bool whole = codec == CODEC_ZSTD && size <= MOST_AT_ONCE
                     ? ZSTD_decompressDCtx(decompressor->zstd, into, size, packed.at, packed.size) == size
                     : decompress_more(decompressor, packed, size, out, job) == DECOMPRESSED_WHOLE &&
                           out->size - start == size;
    out->size = whole ? start + size : start;
    return whole;
}

void decompressor_free(struct decompressor *decompressor)
{
    if (decompressor->zlib)
        inflateEnd(decompressor->zlib);
    free(decompressor->zlib);
    ZSTD_freeDCtx(decompressor->zstd);
    *decompressor = (struct decompressor){0};
}
