/* Most of a line has been seen before: the same task on the same CPU, the same event name. This remembers
 * what such bytes meant, so that a line costs a few word comparisons in place of a search for its columns.
 *
 * It gives the same answer as prefix_parse and body_parse, or none. It reads up to TEXT_PADDING bytes past
 * a line. A zeroed cache is empty. */
#ifndef FTRACE_TEXT_LINE_CACHE_H
#define FTRACE_TEXT_LINE_CACHE_H

#include "parsers/base/hash.h"
#include "parsers/base/number.h"
#include "parsers/base/scan.h"
#include "parsers/formats/text/prefix.h"

enum { TASK_WORDS = 8, TASK_SLOT_BITS = 11, MAX_CACHED_NAME = 2 * SCAN_WIDTH, NAME_SLOT_BITS = 9 };

struct cached_task {
    uint64_t words[TASK_WORDS];
    struct task_columns task;
};

struct cached_name {
    const struct schema *schema;
    size_t size;
    char text[MAX_CACHED_NAME];
};

struct line_cache {
    size_t task_size; /* of the task columns in the layout seen last */
    uint64_t task_mask[TASK_WORDS];
    struct cached_task tasks[1 << TASK_SLOT_BITS];
    struct cached_name names[1 << NAME_SLOT_BITS];
};

void line_cache_add_prefix(struct line_cache *cache, struct span line, const struct prefix *prefix);
void line_cache_add_name(struct line_cache *cache, struct span body, const struct schema *schema);

/* Copies the task columns into `words`, with zeros after them, and returns their slot. */
static inline size_t task_slot(const struct line_cache *cache, const char *line, uint64_t words[TASK_WORDS])
{
    uint64_t hash = 0;
#pragma GCC unroll 8
    for (size_t i = 0; i < TASK_WORDS; i++) {
        words[i] = load_u64(line + 8 * i) & cache->task_mask[i];
        hash += words[i] << i * 5 | words[i] >> (63 - i * 5) >> 1;
    }
    return hash_mix(0, hash) * UINT64_C(0x9E3779B97F4A7C15) >> (64 - TASK_SLOT_BITS);
}

/* Six digits and a colon, as the kernel prints microseconds. */
static inline bool parse_microseconds(const char *at, int64_t *nanoseconds)
{
#if __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
    /* Two leading zeros make eight digits, which are joined in pairs, then fours, then all. */
    uint64_t digits = (load_u64(at) ^ UINT64_C(0x303030303030)) << 16;
    if (at[6] != ':' || ((digits + UINT64_C(0x7676767676767676)) | digits) & UINT64_C(0x8080808080808080))
        return false;
    digits = (digits * 10 + (digits >> 8)) & UINT64_C(0x00FF00FF00FF00FF);
    digits = (digits * 100 + (digits >> 16)) & UINT64_C(0x0000FFFF0000FFFF);
    *nanoseconds = (int64_t)(uint32_t)(digits * 10000 + (digits >> 32)) * 1000;
    return true;
#else
    (void)at, (void)nanoseconds;
    return false;
#endif
}

/* Consumes "   91.000250:". */
static inline bool take_seconds_column(struct span *rest, int64_t *ts)
{
    enum { MAX_DIGITS = 9 };
    *rest = span_trim_left(*rest);
    int64_t seconds = 0, fraction;
    size_t digits = 0;
    for (; digits < MAX_DIGITS && is_digit(rest->at[digits]); digits++)
        seconds = seconds * 10 + (rest->at[digits] - '0');
    if (digits && digits + 8 <= rest->size && rest->at[digits] == '.' &&
        parse_microseconds(rest->at + digits + 1, &fraction)) {
        *ts = seconds * NS_PER_SECOND + fraction;
        *rest = span_skip(*rest, digits + 8);
        return true;
    }
    struct span other = *rest;
    bool ticks, taken = take_timestamp(&other, ts, &ticks) && !ticks && span_take_char(&other, ':');
    *rest = other;
    return taken;
}

/* The line's task columns, time and body; NULL if those columns are new. */
static inline const struct task_columns *line_cache_prefix(const struct line_cache *cache, struct span line,
                                                           int64_t *ts, struct span *body)
{
    if (!cache->task_size || line.size <= cache->task_size || line.at[cache->task_size] != ' ')
        return NULL;
    uint64_t words[TASK_WORDS], difference = 0;
    const struct cached_task *cached = &cache->tasks[task_slot(cache, line.at, words)];
#pragma GCC unroll 8
    for (size_t i = 0; i < TASK_WORDS; i++)
        difference |= words[i] ^ cached->words[i];
    *body = span_skip(line, cache->task_size);
    /* Columns end in a byte that is not NUL, so equal words mean an equal size, and a slot in use. */
    return !difference && line.at[cache->task_size - 1] && take_seconds_column(body, ts) ? &cached->task
                                                                                         : NULL;
}

/* Looks at the name's size and end, where names differ most. It may read the bytes just before the name. */
static inline size_t name_slot(struct span name)
{
    return (load_u64(span_end(name) - 8) + name.size) * UINT64_C(0x9E3779B97F4A7C15) >> (64 - NAME_SLOT_BITS);
}

/* For a body that starts " name:"; NULL if that is new. */
static inline const struct cached_name *line_cache_name(const struct line_cache *cache, struct span body)
{
    const char *at = body.at + 1;
    uint64_t colons = scan_for(at, ':') | (uint64_t)scan_for(at + SCAN_WIDTH, ':') << SCAN_WIDTH;
    struct span name = {at, (size_t)__builtin_ctzll(colons | UINT64_C(1) << MAX_CACHED_NAME)};
    const struct cached_name *cached = &cache->names[name_slot(name)];
    bool same = name.size && name.size + 2 <= body.size && body.at[0] == ' ' &&
                span_equals(name, (struct span){cached->text, cached->size});
    return same ? cached : NULL;
}

#endif
