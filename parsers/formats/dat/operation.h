/* The arithmetic of a `print fmt`, all of it on 64 bits. */
#ifndef FTRACE_DAT_OPERATION_H
#define FTRACE_DAT_OPERATION_H

#include "parsers/base/span.h"

/* Unary operators and casts are expressed with these too. */
enum operation {
    OPERATION_OR_ELSE,
    OPERATION_AND_ALSO,
    OPERATION_SHIFT_LEFT,
    OPERATION_SHIFT_RIGHT,
    OPERATION_EQUAL,
    OPERATION_UNEQUAL,
    OPERATION_OR,
    OPERATION_AND,
    OPERATION_ADD,
    OPERATION_SUBTRACT,
    OPERATION_MULTIPLY,
    /* From here on, libtraceevent lacks them, ignores signs in them, or crashes on them. */
    OPERATION_AT_MOST,
    OPERATION_AT_LEAST,
    OPERATION_LESS,
    OPERATION_GREATER,
    OPERATION_XOR,
    OPERATION_DIVIDE,
    OPERATION_REMAINDER,
    OPERATION_SIGN_EXTEND, /* from a number of bytes */
    OPERATION_CLAMP,       /* the lesser, without sign */
    OPERATION_FIRST_OF_OURS = OPERATION_AT_MOST,
};

/* Consumes one of C's binary operators. */
bool operation_take(struct span *text, enum operation *operation);
int operation_precedence(enum operation operation);
const char *operation_spelling(enum operation operation);

/* Defined for all operands: dividing by zero gives zero. */
uint64_t operation_apply(enum operation operation, uint64_t left, uint64_t right);

#endif
