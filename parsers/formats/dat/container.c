#include "parsers/formats/dat/container.h"

void container_free(struct container *container)
{
    arena_free(&container->texts);
    VEC_FREE(&container->instance_names);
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

struct binary container_peek(const struct container *container, uint64_t offset, char *into, size_t size,
                             struct job *job)
{
    size_t got = 0;
    bool read = job_continues(job) &&
                (offset >= container->size || source_read(container->source, offset, into, size, &got, job));
    return (struct binary){{into, read ? got : 0}, container->big_endian, !read};
}

bool container_append(const struct container *container, uint64_t offset, uint64_t size, struct buffer *out,
                      struct job *job)
{
    if (!container_holds(container, offset, size) || size > PART_LIMIT)
        return false;
    char *into = buffer_reserve(out, size + 1);
    if (!into)
        return job_no_memory(job);
    if (container_peek(container, offset, into, size, job).rest.size != size || job->status != JOB_OK)
        return false;
    out->size += size;
    return true;
}

void expander_free(struct expander *expander)
{
    decompressor_free(&expander->decompressor);
    buffer_free(&expander->packed);
}

bool container_can_expand(const struct container *container, uint64_t packed_size, uint64_t size)
{
    /* Deflate can spend 2 bits on 258 bytes, and zstd 4 bytes on 128 KiB. */
    static const unsigned best_ratio[] = {[COMPRESSION_ZLIB] = 1032, [COMPRESSION_ZSTD] = 32768};
    return packed_size && size <= packed_size * best_ratio[container->compression];
}

bool container_expand(const struct container *container, struct expander *expander, uint64_t offset,
                      size_t packed_size, size_t size, struct buffer *out, struct job *job)
{
    buffer_clear(&expander->packed);
    if (!container_append(container, offset, packed_size, &expander->packed, job))
        return false;
    enum codec codec = container->compression == COMPRESSION_ZLIB ? CODEC_ZLIB : CODEC_ZSTD;
    return decompress_exactly(&expander->decompressor, codec, buffer_span(&expander->packed), size, out, job);
}

bool container_load(const struct container *container, struct extent extent, struct buffer *out,
                    struct job *job)
{
    buffer_clear(out);
    if (!extent.compressed)
        return container_append(container, extent.offset, extent.size, out, job);
    char bytes[PACKED_HEADER_SIZE];
    struct binary header = container_peek(container, extent.offset, bytes, sizeof bytes, job);
    uint64_t packed_size = binary_number(&header, 4), size = binary_number(&header, 4);
    if (header.overrun || size > PART_LIMIT || !container_can_expand(container, packed_size, size))
        return false;
    struct expander expander = {0};
    bool expanded = container_expand(container, &expander, extent.offset + PACKED_HEADER_SIZE, packed_size,
                                     size, out, job);
    expander_free(&expander);
    return expanded;
}
