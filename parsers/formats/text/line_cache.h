/* Most of a line has been seen before: the same task on the same CPU, the same event name. This remembers
 * what such bytes meant, so that a line costs a few word comparisons in place of a search for its columns.
 *
 * It gives the same answer as prefix_parse and body_parse, or none. It reads up to TEXT_PADDING bytes past
 * a line. A zeroed cache is empty. */
#ifndef FTRACE_TEXT_LINE_CACHE_H
#define FTRACE_TEXT_LINE_CACHE_H

#include "parsers/base/number.h"
#include "parsers/base/scan.h"
#include "parsers/base/words.h"
#include "parsers/formats/text/prefix.h"

enum { TASK_PARTS = 4, TASK_SLOT_BITS = 10, MAX_CACHED_NAME = 2 * SCAN_WIDTH, NAME_SLOT_BITS = 9 };

/* Task columns, with zeros after them. */
struct task_text {
    two_words parts[TASK_PARTS];
};

struct cached_task {
    struct task_text text;
    struct task_columns task;
};

/* The time column of the last line, up to its point. */
struct cached_second {
    two_words text, mask;
    size_t size;
    int64_t ts;
};

struct cached_name {
    const struct schema *schema;
    size_t size;
    char text[MAX_CACHED_NAME];
};

struct line_cache {
    size_t task_size; /* of the task columns in the layout seen last */
    struct task_text task_mask;
    struct cached_second second;
    uint32_t newer_hashes[1 << TASK_SLOT_BITS]; /* of the first task in each slot */
    struct cached_task tasks[1 << TASK_SLOT_BITS][2];
    struct cached_name names[1 << NAME_SLOT_BITS];
};

void line_cache_add_prefix(struct line_cache *cache, struct span line, const struct prefix *prefix);
void line_cache_add_name(struct line_cache *cache, struct span body, const struct schema *schema);

/* Parses "   91.000250:" in any form, and remembers its second. */
bool line_cache_take_time(struct line_cache *cache, struct span *rest, int64_t *ts);

/* Copies the task columns into `text`, and returns their hash. */
static inline uint32_t hash_task(const struct line_cache *cache, const char *line, struct task_text *text)
{
    two_words sum = {0};
#pragma GCC unroll 4
    for (size_t i = 0; i < TASK_PARTS; i++) {
        text->parts[i] = load_two_words(line + i * sizeof sum) & cache->task_mask.parts[i];
        sum = stir_two_words(sum, text->parts[i]);
    }
    return hash_two_words(sum);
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
static inline bool take_time_column(struct line_cache *cache, struct span *rest, int64_t *ts)
{
    enum { FRACTION_SIZE = sizeof "000250:" - 1 };
    const struct cached_second *second = &cache->second;
    int64_t fraction;
    if (__builtin_expect(second->size && second->size + FRACTION_SIZE <= rest->size &&
                             two_words_are_zero((load_two_words(rest->at) & second->mask) ^ second->text) &&
                             parse_microseconds(rest->at + second->size, &fraction),
                         1)) {
        *ts = second->ts + fraction;
        *rest = span_skip(*rest, second->size + FRACTION_SIZE);
        return true;
    }
    /* Copies, so that the caller's own can stay in registers. */
    struct span other = *rest;
    int64_t time = 0;
    bool taken = line_cache_take_time(cache, &other, &time);
    *rest = other;
    *ts = time;
    return taken;
}

/* The line's task columns, time and body; NULL if those columns are new. */
static inline const struct task_columns *line_cache_prefix(struct line_cache *cache, struct span line,
                                                           int64_t *ts, struct span *body)
{
    if (!cache->task_size || line.size <= cache->task_size || line.at[cache->task_size] != ' ')
        return NULL;
    struct task_text text;
    uint32_t hash = hash_task(cache, line.at, &text), slot = hash >> (32 - TASK_SLOT_BITS);
    const struct cached_task *cached = &cache->tasks[slot][cache->newer_hashes[slot] != hash];
    two_words difference = {0};
#pragma GCC unroll 4
    for (size_t i = 0; i < TASK_PARTS; i++)
        difference |= text.parts[i] ^ cached->text.parts[i];
    *body = span_skip(line, cache->task_size);
    /* Columns end in a byte that is not NUL, so equal words mean an equal size, and a slot in use. */
    return two_words_are_zero(difference) && line.at[cache->task_size - 1] &&
                   take_time_column(cache, body, ts)
               ? &cached->task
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
