/* C's binary operators. */
#ifndef FTRACE_TRACEFMT_OPERATION_H
#define FTRACE_TRACEFMT_OPERATION_H

#include "parsers/tracefmt/c_type.h"

/* The unary operators are expressed with these too. */
enum operation {
    OPERATION_SHIFT_LEFT,
    OPERATION_SHIFT_RIGHT,
    /* These give an int that is 0 or 1. */
    OPERATION_OR_ELSE,
    OPERATION_AND_ALSO,
    OPERATION_EQUAL,
    OPERATION_UNEQUAL,
    OPERATION_AT_MOST,
    OPERATION_AT_LEAST,
    OPERATION_LESS,
    OPERATION_GREATER,
    /* These give the type that they work in. */
    OPERATION_OR,
    OPERATION_AND,
    OPERATION_XOR,
    OPERATION_ADD,
    OPERATION_SUBTRACT,
    OPERATION_MULTIPLY,
    OPERATION_DIVIDE,
    OPERATION_REMAINDER,
};

/* Consumes one of them. */
bool operation_take(struct span *text, enum operation *operation);
int operation_precedence(enum operation operation);

/* The type that it converts its operands to, and that of its result. */
struct c_type operation_working_type(enum operation operation, struct c_type left, struct c_type right);
struct c_type operation_result_type(enum operation operation, struct c_type working);

/* Defined for all operands: overflow wraps, and dividing by zero gives zero. */
uint64_t operation_apply(enum operation operation, struct c_type working, uint64_t left, uint64_t right);

#endif
