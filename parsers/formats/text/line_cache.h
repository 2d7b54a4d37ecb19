/* Most of a line has been seen before: the same task on the same CPU, the same event name. This remembers
 * what such bytes meant, so that a line costs a few word comparisons in place of a search for its columns.
 *
 * It gives the same answer as prefix_parse and body_parse, or none. It reads up to TEXT_PADDING bytes past
 * a line. A zeroed cache is empty. */
#ifndef FTRACE_TEXT_LINE_CACHE_H
#define FTRACE_TEXT_LINE_CACHE_H

#include "parsers/base/number.h"
#include "parsers/base/simd.h"
#include "parsers/formats/text/prefix.h"

enum { CACHED_TASKS = 4096, TASK_SLOT_BITS = 12, MAX_CACHED_NAME = 2 * SCAN_WIDTH, NAME_SLOT_BITS = 9 };

/* Task columns and the blank that follows them, with zeros after that. */
struct task_text {
    four_words front, back;
};

struct cached_task {
    struct task_text text;
    struct task_columns task;
};

/* The last time column that had microseconds, all but those six digits. */
struct cached_second {
    four_words text, mask;
    size_t size; /* of the whole column; 0 if there has been none */
    int64_t ts;
};

struct cached_name {
    const struct schema *schema;
    size_t size;
    char text[MAX_CACHED_NAME];
};

struct line_cache {
    size_t task_size; /* of the task columns in the layout seen last; 0 if there has been none */
    struct task_text task_mask;
    struct cached_second second;
    uint16_t task_slots[1 << TASK_SLOT_BITS][2]; /* positions in `tasks`, the latest used first */
    size_t tasks_added;
    struct cached_task tasks[CACHED_TASKS]; /* each new one replaces the oldest */
    struct cached_name names[1 << NAME_SLOT_BITS];
};

void line_cache_add_prefix(struct line_cache *cache, struct span line, const struct prefix *prefix);
void line_cache_add_name(struct line_cache *cache, struct span body, const struct schema *schema);

ALWAYS_INLINE void copy_task_text(const struct line_cache *cache, const char *line, struct task_text *text)
{
    text->front = *words_at(line) & cache->task_mask.front;
    text->back = *words_at(line + sizeof(four_words)) & cache->task_mask.back;
}

/* These are for a cache whose `task_size` is not 0. */
ALWAYS_INLINE uint16_t *line_cache_task_slot(struct line_cache *cache, const char *line)
{
    struct task_text text;
    copy_task_text(cache, line, &text);
    words_stir(&text.front, &text.back);
    return cache->task_slots[words_hash(&text.front) >> (32 - TASK_SLOT_BITS)];
}

ALWAYS_INLINE bool line_has_task(const struct line_cache *cache, const char *line,
                                 const struct cached_task *task, bool avx2)
{
    struct task_text text;
    copy_task_text(cache, line, &text);
    four_words difference = (text.front ^ task->text.front) | (text.back ^ task->text.back);
    return words_are_zero(&difference, avx2);
}

/* NULL if the line's task columns are new. Else they become the first in their slot. */
const struct cached_task *line_cache_find_task(struct line_cache *cache, const char *line);

enum { FRACTION_SIZE = sizeof "000250:" - 1 };

/* Six digits, as the kernel prints microseconds. */
ALWAYS_INLINE bool parse_microseconds(const char *at, int64_t *nanoseconds)
{
    /* Two leading zeros make eight digits, which are joined in pairs, then fours, then all. */
    uint64_t digits = (load_little_endian(at, 8) ^ UINT64_C(0x303030303030)) << 16;
    if (UNLIKELY(((digits + UINT64_C(0x7676767676767676)) | digits) & UINT64_C(0x8080808080808080)))
        return false;
    digits = (digits * (10 << 8 | 1) >> 8) & UINT64_C(0x00FF00FF00FF00FF);
    digits = (digits * (100 << 16 | 1) >> 16) & UINT64_C(0x0000FFFF0000FFFF);
    *nanoseconds = (int64_t)(digits * (UINT64_C(10000) << 32 | 1) >> 32) * 1000;
    return true;
}

/* A column such as "   91.000250:". */
struct time_column {
    const char *end; /* NULL if there is none, or its time is 0, as only a clock marker's usually is */
    int64_t ts;
};

/* Reads any form, and remembers its second. */
struct time_column line_cache_new_time(struct line_cache *cache, const char *at);

/* Looks where the cache's task columns would end. */
ALWAYS_INLINE struct time_column line_cache_time(struct line_cache *cache, const char *line, bool avx2)
{
    const struct cached_second *second = &cache->second;
    const char *at = line + cache->task_size;
    four_words difference = (*words_at(at) & second->mask) ^ second->text;
    int64_t fraction;
    if (LIKELY(words_are_zero(&difference, avx2) &&
               parse_microseconds(at + second->size - FRACTION_SIZE, &fraction)))
        return (struct time_column){at + second->size, second->ts + fraction};
    return line_cache_new_time(cache, at);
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
    uint64_t colons = words_scan(at, ':', false);
    struct span name = {at, (size_t)__builtin_ctzll(colons | UINT64_C(1) << MAX_CACHED_NAME)};
    const struct cached_name *cached = &cache->names[name_slot(name)];
    bool same = name.size && name.size + 2 <= body.size && body.at[0] == ' ' &&
                span_equals(name, (struct span){cached->text, cached->size});
    return same ? cached : NULL;
}

#endif
