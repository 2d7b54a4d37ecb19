/* Fast hashing for in-memory tables. No result depends on a hash's value. */
#ifndef FTRACE_BASE_HASH_H
#define FTRACE_BASE_HASH_H

#include "parsers/base/span.h"

static inline uint64_t hash_mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * UINT64_C(0x9E3779B97F4A7C15);
    return hash ^ hash >> 32;
}

ALWAYS_INLINE uint64_t hash_span(struct span s)
{
    uint64_t hash = s.size, last = 0;
    if (s.size >= 8) {
        for (size_t i = 0; i + 8 < s.size; i += 8)
            hash = hash_mix(hash, load_u64(s.at + i));
        last = load_u64(s.at + s.size - 8);
    } else if (s.size >= 4) {
        last = (uint64_t)load_u32(s.at) << 32 | load_u32(s.at + s.size - 4);
    } else if (s.size) {
        last = (uint64_t)(uint8_t)s.at[0] << 24 | (uint64_t)(uint8_t)s.at[s.size / 2] << 16 |
               (uint64_t)(uint8_t)s.at[s.size - 1] << 8;
    }
    return hash_mix(hash_mix(hash, last), 0);
}

#endif
