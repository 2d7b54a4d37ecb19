#include "parsers/formats/dat/container.h"

#include <zlib.h>
#include <zstd_errors.h>

void container_free(struct container *container)
{
    ZSTD_freeDCtx(container->zstd);
    buffer_free(&container->packed);
    VEC_FREE(&container->streams);
    VEC_FREE(&container->flaws);
    clock_free(&container->clock);
}

bool container_flaw(struct container *container, enum problem_kind kind, const char *message, struct job *job)
{
    if (job->status != JOB_OK)
        return false;
    for (size_t i = 0; i < container->flaws.count; i++)
        if (strcmp(container->flaws.items[i].message, message) == 0)
            return true;
    return VEC_PUSH(&container->flaws, (struct flaw){kind, message}) || job_no_memory(job);
}

struct unpacker container_peek(struct container *container, uint64_t offset, char *into, size_t size,
                               struct job *job)
{
    size_t got = 0;
    bool read = job_continues(job) &&
                (offset >= container->size || source_read(container->source, offset, into, size, &got, job));
    return (struct unpacker){{into, read ? got : 0}, container->big_endian, !read};
}

static bool load_plain(struct container *container, uint64_t offset, uint64_t size, struct buffer *out,
                       struct job *job)
{
    buffer_clear(out);
    if (!container_holds(container, offset, size) || size > PART_LIMIT)
        return false;
    char *into = buffer_reserve(out, size + 1);
    if (!into)
        return job_no_memory(job);
    out->size = container_peek(container, offset, into, size, job).rest.size;
    return job->status == JOB_OK && out->size == size;
}

bool container_can_expand(const struct container *container, uint64_t packed_size, uint64_t size)
{
    /* Deflate can spend 2 bits on 258 bytes, and zstd 4 bytes on 128 KiB. */
    static const unsigned best_ratio[] = {[COMPRESSION_ZLIB] = 1032, [COMPRESSION_ZSTD] = 32768};
    return packed_size && size <= packed_size * best_ratio[container->compression];
}

bool container_expand(struct container *container, uint64_t offset, size_t packed_size, char *into,
                      size_t size, struct job *job)
{
    if (!load_plain(container, offset, packed_size, &container->packed, job))
        return false;
    if (container->compression == COMPRESSION_ZLIB) {
        uLongf got = size;
        int status = uncompress((Bytef *)into, &got, (const Bytef *)container->packed.bytes, packed_size);
        return status == Z_MEM_ERROR ? job_no_memory(job) : status == Z_OK && got == size;
    }
    if (!container->zstd)
        container->zstd = ZSTD_createDCtx();
    if (!container->zstd)
        return job_no_memory(job);
    size_t got = ZSTD_decompressDCtx(container->zstd, into, size, container->packed.bytes, packed_size);
    return ZSTD_getErrorCode(got) == ZSTD_error_memory_allocation ? job_no_memory(job) : got == size;
}

bool container_load(struct container *container, struct extent extent, struct buffer *out, struct job *job)
{
    if (!extent.compressed)
        return load_plain(container, extent.offset, extent.size, out, job);
    buffer_clear(out);
    char bytes[PACKED_HEADER_SIZE];
    struct unpacker header = container_peek(container, extent.offset, bytes, sizeof bytes, job);
    uint64_t packed_size = unpack_number(&header, 4), size = unpack_number(&header, 4);
    uint64_t offset = extent.offset + PACKED_HEADER_SIZE;
    if (header.overrun || size > PART_LIMIT || !container_holds(container, offset, packed_size) ||
        !container_can_expand(container, packed_size, size))
        return false;
    char *into = buffer_reserve(out, size + 1);
    if (!into)
        return job_no_memory(job);
    bool expanded = container_expand(container, offset, packed_size, into, size, job);
    buffer_free(&container->packed);
    out->size = expanded ? size : 0;
    return expanded;
}
