/* A view of bytes that someone else owns, and the small steps that parsers take over one. */
#ifndef FTRACE_BASE_SPAN_H
#define FTRACE_BASE_SPAN_H

#include "parsers/base/hints.h"
#include "parsers/base/platform.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

struct span {
    const char *at;
    size_t size;
};

#define SPAN(literal) ((struct span){"" literal, sizeof(literal) - 1})

static inline struct span span_of(const char *text)
{
    return (struct span){text, strlen(text)};
}

static inline struct span span_between(const char *at, const char *end)
{
    return (struct span){at, (size_t)(end - at)};
}

static inline const char *span_end(struct span s)
{
    return s.at + s.size;
}

static inline struct span span_skip(struct span s, size_t count)
{
    return (struct span){s.at + count, s.size - count};
}

/* The first `most` bytes, or all if there are fewer. */
static inline struct span span_front(struct span s, size_t most)
{
    return (struct span){s.at, s.size < most ? s.size : most};
}

static inline uint64_t load_u64(const char *at)
{
    uint64_t word;
    memcpy(&word, at, sizeof word);
    return word;
}

static inline uint32_t load_u32(const char *at)
{
    uint32_t word;
    memcpy(&word, at, sizeof word);
    return word;
}

/* Of up to eight bytes. */
ALWAYS_INLINE uint64_t load_little_endian(const char *at, size_t size)
{
    uint64_t word = 0;
    memcpy(&word, at, size);
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
    word = __builtin_bswap64(word);
#endif
    return word;
}

enum { SHORT_TEXT = 16 };

/* Trace text is compared in short pieces, for which calling memcmp costs more than comparing. */
static inline bool bytes_equal(const char *a, const char *b, size_t size)
{
    if (__builtin_constant_p(size) || UNLIKELY(size > SHORT_TEXT))
        return !size || memcmp(a, b, size) == 0;
    if (size >= 8)
        return !((load_u64(a) ^ load_u64(b)) | (load_u64(a + size - 8) ^ load_u64(b + size - 8)));
    if (size >= 4)
        return !((load_u32(a) ^ load_u32(b)) | (load_u32(a + size - 4) ^ load_u32(b + size - 4)));
    return !size || !((a[0] ^ b[0]) | (a[size / 2] ^ b[size / 2]) | (a[size - 1] ^ b[size - 1]));
}

static inline bool span_starts_with(struct span s, struct span prefix)
{
    return s.size >= prefix.size && bytes_equal(s.at, prefix.at, prefix.size);
}

static inline bool span_ends_with(struct span s, struct span suffix)
{
    return s.size >= suffix.size && span_starts_with(span_skip(s, s.size - suffix.size), suffix);
}

static inline bool span_equals(struct span a, struct span b)
{
    return a.size == b.size && span_starts_with(a, b);
}

/* Orders like SQLite's BINARY collation. */
static inline int span_compare(struct span a, struct span b)
{
    size_t shared = a.size < b.size ? a.size : b.size;
    int order = shared ? memcmp(a.at, b.at, shared) : 0;
    return order ? order : (a.size > b.size) - (a.size < b.size);
}

static inline const char *span_find_char(struct span s, char c)
{
    return s.size ? memchr(s.at, c, s.size) : NULL;
}

static inline const char *span_find_last(struct span s, char c)
{
    return s.size ? platform_find_last(s.at, s.size, c) : NULL;
}

static inline const char *span_find(struct span s, struct span needle)
{
    return s.size ? platform_find(s.at, s.size, needle.at, needle.size) : NULL;
}

/* Consumes `prefix` if it comes next. */
static inline bool span_take(struct span *s, struct span prefix)
{
    if (!span_starts_with(*s, prefix))
        return false;
    *s = span_skip(*s, prefix.size);
    return true;
}

/* Consumes the first of some prefixes that it has. They end with NULL. */
static inline bool span_take_any(struct span *s, const char *const *prefixes)
{
    while (*prefixes && !span_take(s, span_of(*prefixes)))
        prefixes++;
    return *prefixes;
}

/* What follows a path's last slash. */
static inline struct span span_base_name(struct span path)
{
    const char *slash = span_find_last(path, '/');
    return slash ? span_between(slash + 1, span_end(path)) : path;
}

static inline bool span_take_char(struct span *s, char c)
{
    if (!s->size || *s->at != c)
        return false;
    *s = span_skip(*s, 1);
    return true;
}

/* Consumes and returns the text before the next `separator`, which is consumed too; all of it if none. */
static inline struct span span_take_until(struct span *s, char separator)
{
    const char *found = span_find_char(*s, separator);
    struct span taken = found ? span_between(s->at, found) : *s;
    if (s->size)
        *s = span_skip(*s, taken.size + (found != NULL));
    return taken;
}

static inline bool is_digit(char c)
{
    return (unsigned char)(c - '0') < 10;
}

static inline bool is_blank(char c)
{
    return c == ' ' || c == '\t';
}

/* Whether `c` may appear in a C identifier. Unlike isalnum, this does not depend on the locale. */
static inline bool is_word_char(char c)
{
    return is_digit(c) || (unsigned char)((c | 0x20) - 'a') < 26 || c == '_';
}

/* Consumes and returns a run of word characters, which may be empty. */
static inline struct span span_take_word(struct span *s)
{
    struct span word = {s->at, 0};
    while (word.size < s->size && is_word_char(s->at[word.size]))
        word.size++;
    *s = span_skip(*s, word.size);
    return word;
}

static inline struct span span_trim_left(struct span s)
{
    while (s.size && is_blank(*s.at))
        s = span_skip(s, 1);
    return s;
}

static inline struct span span_trim_right(struct span s)
{
    while (s.size && is_blank(s.at[s.size - 1]))
        s.size--;
    return s;
}

static inline struct span span_trim(struct span s)
{
    return span_trim_right(span_trim_left(s));
}

#endif
