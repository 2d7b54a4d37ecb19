/* One conversion of a kernel format string, such as %08llx or %pISpc. */
#ifndef FTRACE_DAT_CONVERSION_H
#define FTRACE_DAT_CONVERSION_H

#include "parsers/base/span.h"

enum { AMOUNT_ABSENT = -1, AMOUNT_FROM_ARGUMENT = -2, WIDTH_LIMIT = 256, PRECISION_LIMIT = 1 << 20 };

struct conversion {
    struct span flags;
    int width, precision;
    uint8_t size;       /* of an integer argument */
    char letter;        /* one of "diouxXcsp%" */
    struct span suffix; /* what follows %p */
};

/* Consumes what follows a '%'. False if the kernel has no such conversion, or it is wider than the limit. */
bool conversion_take(struct span *text, uint8_t long_size, struct conversion *conversion);

/* Whether it prints the name of a function, and whether with an offset. */
bool conversion_is_symbol(const struct conversion *conversion, bool *with_offset);

/* Whether it prints a pointer itself, rather than what that points to. */
bool conversion_is_address(const struct conversion *conversion);

#endif
