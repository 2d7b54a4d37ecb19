/* Thirty-two bytes at a time, in whatever vector instructions the processor has.
 *
 * A loop over such words is compiled twice on x86. The copy that is marked WITH_AVX2 passes true for `avx2`,
 * and may run only if processor_has_avx2(). */
#ifndef FTRACE_BASE_SIMD_H
#define FTRACE_BASE_SIMD_H

#include "parsers/base/scan.h"

/* Passed by address, since the way to pass one by value depends on the instruction set. */
typedef uint64_t four_words __attribute__((vector_size(32), aligned(1), may_alias));

static inline const four_words *words_at(const char *at)
{
    return (const four_words *)at;
}

#ifdef SCAN_WITH_SSE
#include <immintrin.h>

#define WITH_AVX2 __attribute__((target("avx2,bmi")))

static inline bool processor_has_avx2(void)
{
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi");
}

WITH_AVX2 static inline bool words_are_zero_avx2(const four_words *words)
{
    return _mm256_testz_si256((__m256i)*words, (__m256i)*words);
}

WITH_AVX2 static inline uint32_t words_scan_avx2(const char *at, char c)
{
    return (uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8((__m256i)*words_at(at), _mm256_set1_epi8(c)));
}
#else
#define WITH_AVX2
#define processor_has_avx2() false
#define words_are_zero_avx2(words) false
#define words_scan_avx2(at, c) 0
#endif

ALWAYS_INLINE bool words_are_zero(const four_words *words, bool avx2)
{
    return avx2 ? words_are_zero_avx2(words) : !((*words)[0] | (*words)[1] | (*words)[2] | (*words)[3]);
}

/* Bit N is set if at[N] is `c`. */
ALWAYS_INLINE uint32_t words_scan(const char *at, char c, bool avx2)
{
    return avx2 ? words_scan_avx2(at, c) : scan_for(at, c) | scan_for(at + SCAN_WIDTH, c) << SCAN_WIDTH;
}

/* For a constant size. The compiler by itself would copy only sixteen bytes at a time. */
ALWAYS_INLINE void words_copy(void *to, const void *from, size_t size)
{
    size_t count = size / sizeof(four_words);
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++)
        ((four_words *)to)[i] = ((const four_words *)from)[i];
    memcpy((four_words *)to + count, (const four_words *)from + count, size % sizeof(four_words));
}

/* A mask that keeps the first `size` bytes, from 0 to all. */
static inline const four_words *words_front_mask(size_t size)
{
    static const uint64_t ones_then_zeros[8] = {UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX};
    return words_at((const char *)ones_then_zeros + sizeof(four_words) - size);
}

/* A cheap running sum in which the order of the pieces matters, for words_hash to finish. */
ALWAYS_INLINE void words_stir(four_words *sum, const four_words *more)
{
    *sum = (*sum << 7) + *sum + *more;
}

ALWAYS_INLINE uint32_t words_hash(const four_words *sum)
{
    typedef uint64_t two_words __attribute__((vector_size(16)));
    two_words low = {(*sum)[0], (*sum)[1]}, high = {(*sum)[2], (*sum)[3]}, both = (high << 3) + high + low;
    const uint64_t odd = UINT64_C(0x9E3779B97F4A7C15);
    return (uint32_t)((both[0] * odd + both[1]) * odd >> 32);
}

#endif
