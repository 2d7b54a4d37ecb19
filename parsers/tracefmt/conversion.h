/* One conversion of a kernel format string, such as %08llx or %pISpc, as the kernel's printf does it. */
#ifndef FTRACE_TRACEFMT_CONVERSION_H
#define FTRACE_TRACEFMT_CONVERSION_H

#include "parsers/base/buffer.h"
#include "parsers/tracefmt/c_type.h"

enum { AMOUNT_ABSENT = -1, AMOUNT_FROM_ARGUMENT = -2, WIDTH_LIMIT = 256, PRECISION_LIMIT = 1 << 20 };

enum conversion_kind {
    CONVERT_INTEGER,
    CONVERT_ADDRESS, /* %p, %px and the like: the pointer itself */
    CONVERT_CHARACTER,
    CONVERT_STRING,
    CONVERT_SYMBOL,
    CONVERT_POINTEE, /* the other extensions of %p, which print what is pointed to */
    CONVERT_PERCENT,
};

struct conversion {
    enum conversion_kind kind;
    bool left, plus, blank, alternative, zeros; /* the flags - + space # 0 */
    char letter;
    struct c_type type; /* of an argument that is a number */
    int width, precision;
    struct span suffix; /* what follows %p */
};

/* Consumes what follows a '%'. False if the kernel has no such conversion, or it is wider than the limit. */
bool conversion_take(struct span *text, uint8_t long_size, struct conversion *conversion);

/* These replace a '*' by its argument, within the limits. */
void conversion_set_width(struct conversion *conversion, int32_t width);
void conversion_set_precision(struct conversion *conversion, int32_t precision);

/* For CONVERT_SYMBOL. */
bool conversion_shows_offset(const struct conversion *conversion);

/* For CONVERT_INTEGER, CONVERT_ADDRESS and CONVERT_CHARACTER. */
void conversion_append_number(struct buffer *out, const struct conversion *conversion, uint64_t value);

/* Gives the text from `start` to the end of `out` the conversion's precision and width. */
void conversion_fit_text(struct buffer *out, size_t start, const struct conversion *conversion);

/* At least `digits` of them, in lower case. */
void append_hex(struct buffer *out, uint64_t value, int digits);

/* As 0x1f. */
void append_address(struct buffer *out, uint64_t value);

#endif
