/* Numbers and strings in a file's byte order, read with bounds checks. */
#ifndef FTRACE_TRACEFMT_BYTES_H
#define FTRACE_TRACEFMT_BYTES_H

#include "parsers/base/hash.h"

#define HOST_IS_BIG_ENDIAN (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)

static inline bool is_number_size(size_t size)
{
    return size == 1 || size == 2 || size == 4 || size == 8;
}

/* `size` is 1, 2, 4 or 8. */
static inline uint64_t load_number(const char *at, size_t size, bool big_endian)
{
    bool swap = big_endian != HOST_IS_BIG_ENDIAN;
    if (size == 4)
        return swap ? __builtin_bswap32(load_u32(at)) : load_u32(at);
    if (size == 8)
        return swap ? __builtin_bswap64(load_u64(at)) : load_u64(at);
    if (size == 2)
        return big_endian ? (uint64_t)(uint8_t)at[0] << 8 | (uint8_t)at[1]
                          : (uint64_t)(uint8_t)at[1] << 8 | (uint8_t)at[0];
    return (uint8_t)*at;
}

static inline uint64_t sign_extend(uint64_t value, size_t size)
{
    unsigned unused = 64 - 8 * (unsigned)size;
    return (uint64_t)((int64_t)(value << unused) >> unused);
}

static inline struct span until_nul(struct span s)
{
    return span_take_until(&s, '\0');
}

/* `choices` are separated by blanks. */
static inline bool is_one_of(struct span word, const char *choices)
{
    for (struct span rest = span_of(choices); rest.size;)
        if (span_equals(word, span_take_until(&rest, ' ')))
            return true;
    return false;
}

/* Reading past the end sets `overrun` and gives zero or nothing, so check once when done. */
struct binary {
    struct span rest;
    bool big_endian, overrun;
};

static inline struct span binary_bytes(struct binary *binary, uint64_t size)
{
    if (binary->overrun || size > binary->rest.size) {
        binary->overrun = true;
        return SPAN("");
    }
    struct span taken = {binary->rest.at, (size_t)size};
    binary->rest = span_skip(binary->rest, taken.size);
    return taken;
}

static inline uint64_t binary_number(struct binary *binary, size_t size)
{
    struct span bytes = binary_bytes(binary, size);
    return binary->overrun ? 0 : load_number(bytes.at, size, binary->big_endian);
}

/* Bytes that follow their own count, which is `width` bytes wide. */
static inline struct span binary_sized(struct binary *binary, size_t width)
{
    return binary_bytes(binary, binary_number(binary, width));
}

/* A NUL-terminated string, without the NUL. */
static inline struct span binary_string(struct binary *binary)
{
    return until_nul(binary_bytes(binary, until_nul(binary->rest).size + 1));
}

#endif
