#include "parsers/tracefmt/operation.h"

/* In the order of the enum, an operator comes before any that is a prefix of it. */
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

struct c_type operation_working_type(enum operation operation, struct c_type left, struct c_type right)
{
    return operation <= OPERATION_SHIFT_RIGHT ? c_promoted(left) : c_common_type(left, right);
}

struct c_type operation_result_type(enum operation operation, struct c_type working)
{
    return operation >= OPERATION_OR_ELSE && operation <= OPERATION_GREATER ? C_INT : working;
}

static uint64_t divide(uint64_t left, uint64_t right, bool is_signed)
{
    if (!right || !is_signed)
        return right ? left / right : 0;
    return right == UINT64_MAX ? 0 - left : (uint64_t)((int64_t)left / (int64_t)right);
}

static uint64_t shift_right(uint64_t value, uint64_t count, bool is_signed)
{
    uint64_t fill = is_signed && (int64_t)value < 0 ? UINT64_MAX : 0;
    return count < 64 ? ((value ^ fill) >> count) ^ fill : fill;
}

static uint64_t compute(enum operation operation, bool is_signed, uint64_t left, uint64_t right)
{
    uint64_t sign = (uint64_t)is_signed << 63; /* flipping it lets signed numbers compare as unsigned */
    switch (operation) {
    /* clang-format off */
    case OPERATION_SHIFT_LEFT:  return right < 64 ? left << right : 0;
    case OPERATION_SHIFT_RIGHT: return shift_right(left, right, is_signed);
    case OPERATION_OR_ELSE:     return left || right;
    case OPERATION_AND_ALSO:    return left && right;
    case OPERATION_EQUAL:       return left == right;
    case OPERATION_UNEQUAL:     return left != right;
    case OPERATION_AT_MOST:     return (left ^ sign) <= (right ^ sign);
    case OPERATION_AT_LEAST:    return (left ^ sign) >= (right ^ sign);
    case OPERATION_LESS:        return (left ^ sign) < (right ^ sign);
    case OPERATION_GREATER:     return (left ^ sign) > (right ^ sign);
    case OPERATION_OR:          return left | right;
    case OPERATION_AND:         return left & right;
    case OPERATION_XOR:         return left ^ right;
    case OPERATION_ADD:         return left + right;
    case OPERATION_SUBTRACT:    return left - right;
    case OPERATION_MULTIPLY:    return left * right;
    case OPERATION_DIVIDE:      return divide(left, right, is_signed);
    case OPERATION_REMAINDER:   return right ? left - divide(left, right, is_signed) * right : 0;
        /* clang-format on */
    }
    return 0;
}

uint64_t operation_apply(enum operation operation, struct c_type working, uint64_t left, uint64_t right)
{
    if (operation > OPERATION_SHIFT_RIGHT)
        right = c_convert(right, working);
    return c_convert(compute(operation, working.is_signed, c_convert(left, working), right), working);
}
