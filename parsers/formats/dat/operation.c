#include "parsers/formats/dat/operation.h"

#include "parsers/formats/dat/bytes.h"

/* An operator comes before any that is a prefix of it. */
static const struct {
    const char *spelling;
    int precedence;
} operators[] = {
    [OPERATION_OR_ELSE] = {"||", 1},     [OPERATION_AND_ALSO] = {"&&", 2}, [OPERATION_SHIFT_LEFT] = {"<<", 8},
    [OPERATION_SHIFT_RIGHT] = {">>", 8}, [OPERATION_EQUAL] = {"==", 6},    [OPERATION_UNEQUAL] = {"!=", 6},
    [OPERATION_OR] = {"|", 3},           [OPERATION_AND] = {"&", 5},       [OPERATION_ADD] = {"+", 9},
    [OPERATION_SUBTRACT] = {"-", 9},     [OPERATION_MULTIPLY] = {"*", 10}, [OPERATION_AT_MOST] = {"<=", 7},
    [OPERATION_AT_LEAST] = {">=", 7},    [OPERATION_LESS] = {"<", 7},      [OPERATION_GREATER] = {">", 7},
    [OPERATION_XOR] = {"^", 4},          [OPERATION_DIVIDE] = {"/", 10},   [OPERATION_REMAINDER] = {"%", 10},
};

bool operation_take(struct span *text, enum operation *operation)
{
    for (*operation = 0; *operation < COUNT_OF(operators); ++*operation)
        if (span_take(text, span_of(operators[*operation].spelling)))
            return true;
    return false;
}

int operation_precedence(enum operation operation)
{
    return operators[operation].precedence;
}

const char *operation_spelling(enum operation operation)
{
    return operators[operation].spelling;
}

uint64_t operation_apply(enum operation operation, uint64_t left, uint64_t right)
{
    int64_t a = (int64_t)left, b = (int64_t)right;
    switch (operation) {
    /* clang-format off */
    case OPERATION_OR_ELSE:     return left || right;
    case OPERATION_AND_ALSO:    return left && right;
    case OPERATION_SHIFT_LEFT:  return right < 64 ? left << right : 0;
    case OPERATION_SHIFT_RIGHT: return right < 64 ? left >> right : 0;
    case OPERATION_EQUAL:       return left == right;
    case OPERATION_UNEQUAL:     return left != right;
    case OPERATION_OR:          return left | right;
    case OPERATION_AND:         return left & right;
    case OPERATION_ADD:         return left + right;
    case OPERATION_SUBTRACT:    return left - right;
    case OPERATION_MULTIPLY:    return left * right;
    case OPERATION_AT_MOST:     return a <= b;
    case OPERATION_AT_LEAST:    return a >= b;
    case OPERATION_LESS:        return a < b;
    case OPERATION_GREATER:     return a > b;
    case OPERATION_XOR:         return left ^ right;
    case OPERATION_DIVIDE:      return b == -1 ? -left : b ? (uint64_t)(a / b) : 0;
    case OPERATION_REMAINDER:   return b == -1 || !b ? 0 : (uint64_t)(a % b);
    case OPERATION_SIGN_EXTEND: return is_number_size(right) ? sign_extend(left, right) : left;
    case OPERATION_CLAMP:       return left < right ? left : right;
        /* clang-format on */
    }
    return 0;
}
