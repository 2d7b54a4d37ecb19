#include "parsers/base/scan.h"

#ifdef SCAN_WITH_SSE
#include <immintrin.h>
#endif

/* A stride seldom holds more than one newline. The first is stored without asking whether there is one, since
 * that branch could not be predicted. */
static inline uint16_t *store_offsets(uint16_t *out, size_t start, uint64_t newlines)
{
    *out = (uint16_t)(start + (size_t)__builtin_ctzll(newlines | UINT64_C(1) << 63));
    out += newlines != 0;
    while (__builtin_expect((newlines &= newlines - 1) != 0, 0))
        *out++ = (uint16_t)(start + (size_t)__builtin_ctzll(newlines));
    return out;
}

static inline uint64_t newlines_at(const char *at)
{
#ifdef SCAN_WITH_NEON
    uint8x16_t low = vpaddq_u8(scan_place_bits(at, '\n'), scan_place_bits(at + 16, '\n'));
    uint8x16_t high = vpaddq_u8(scan_place_bits(at + 32, '\n'), scan_place_bits(at + 48, '\n'));
    uint8x16_t all = vpaddq_u8(low, high);
    return vgetq_lane_u64(vreinterpretq_u64_u8(vpaddq_u8(all, all)), 0);
#else
    uint64_t newlines = 0;
    for (size_t part = 0; part < SCAN_STEP; part += SCAN_WIDTH)
        newlines |= (uint64_t)scan_for(at + part, '\n') << part;
    return newlines;
#endif
}

static uint16_t *scan_strides(struct span text, uint16_t *out)
{
    for (size_t start = 0; start < text.size; start += SCAN_STEP)
        out = store_offsets(out, start, newlines_at(text.at + start));
    return out;
}

#ifdef SCAN_WITH_SSE
__attribute__((target("avx2,bmi"))) static uint16_t *scan_strides_avx2(struct span text, uint16_t *out)
{
    const __m256i newline = _mm256_set1_epi8('\n');
    for (size_t start = 0; start < text.size; start += SCAN_STEP) {
        const __m256i *halves = (const __m256i *)(text.at + start);
        uint32_t low = (uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(_mm256_loadu_si256(halves), newline));
        uint32_t high =
            (uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(_mm256_loadu_si256(halves + 1), newline));
        out = store_offsets(out, start, (uint64_t)high << 32 | low);
    }
    return out;
}
#endif

size_t scan_newlines(struct span text, uint16_t *offsets)
{
    uint16_t *(*scan)(struct span, uint16_t *) = scan_strides;
#ifdef SCAN_WITH_SSE
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi"))
        scan = scan_strides_avx2;
#endif
    size_t count = (size_t)(scan(text, offsets) - offsets);
    while (count && offsets[count - 1] >= text.size)
        count--;
    return count;
}
