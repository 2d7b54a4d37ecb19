/* Sixteen bytes at a time. The compiler uses vector instructions where the processor has them. */
#ifndef FTRACE_BASE_WORDS_H
#define FTRACE_BASE_WORDS_H

#include "parsers/base/span.h"

typedef uint64_t two_words __attribute__((vector_size(16)));

static inline two_words load_two_words(const char *at)
{
    two_words words;
    memcpy(&words, at, sizeof words);
    return words;
}

static inline bool two_words_are_zero(two_words words)
{
    return !(words[0] | words[1]);
}

/* A cheap running sum in which the order of the pieces matters, for hash_two_words to finish. */
static inline two_words stir_two_words(two_words sum, two_words more)
{
    return (sum << 7) + sum + more;
}

static inline uint32_t hash_two_words(two_words sum)
{
    uint64_t mixed = sum[0] + sum[1] * UINT64_C(0xC2B2AE3D27D4EB4F);
    return (uint32_t)((mixed ^ mixed >> 32) * UINT64_C(0x9E3779B97F4A7C15) >> 32);
}

#endif
