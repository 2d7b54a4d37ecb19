/* Looking for a byte in many at once. Building with -DFTRACE_PORTABLE leaves out all vector instructions. */
#ifndef FTRACE_BASE_SCAN_H
#define FTRACE_BASE_SCAN_H

#include "parsers/base/span.h"

#if defined(FTRACE_PORTABLE)
#elif defined(__x86_64__)
#define SCAN_WITH_SSE
#include <emmintrin.h>
#elif defined(__aarch64__) && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
#define SCAN_WITH_NEON
#include <arm_neon.h>
#endif

enum { SCAN_WIDTH = 16 };

/* Bit N is set if at[N] is `c`, for SCAN_WIDTH bytes. */
static inline unsigned scan_for(const char *at, char c)
{
#if defined(SCAN_WITH_SSE)
    return (unsigned)_mm_movemask_epi8(
        _mm_cmpeq_epi8(_mm_loadu_si128((const __m128i *)at), _mm_set1_epi8(c)));
#elif defined(SCAN_WITH_NEON)
    /* NEON cannot gather a bit from each byte. So a byte that matches keeps the bit of its place among eight,
     * and sums bring those together. */
    uint8x16_t places = vreinterpretq_u8_u64(vdupq_n_u64(UINT64_C(0x8040201008040201)));
    uint8x16_t bits = vandq_u8(vceqq_u8(vld1q_u8((const uint8_t *)at), vdupq_n_u8((uint8_t)c)), places);
    return vaddv_u8(vget_low_u8(bits)) | (unsigned)vaddv_u8(vget_high_u8(bits)) << 8;
#else
    unsigned found = 0;
    for (unsigned half = 0; half < SCAN_WIDTH; half += 8) {
        uint64_t word = load_little_endian(at + half, 8) ^ (uint8_t)c * UINT64_C(0x0101010101010101);
        /* Set the top bit of each zero byte, then gather those eight bits by one multiplication. */
        const uint64_t low_bits = UINT64_C(0x7F7F7F7F7F7F7F7F);
        uint64_t zeros = ~(((word & low_bits) + low_bits) | word | low_bits);
        found |= (unsigned)((zeros >> 7) * UINT64_C(0x0102040810204080) >> 56) << half;
    }
    return found;
#endif
}

#endif
