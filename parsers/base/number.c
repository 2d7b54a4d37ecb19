#include "parsers/base/number.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* This and read_hex return how many bytes the number has, or 0. The span travels by value, since a load of
 * the whole of one that was just stored by halves would stall. */
ALWAYS_INLINE size_t read_decimal(struct span s, uint64_t *value)
{
    uint64_t sum = 0;
    size_t digits = 0;
    for (uint64_t digit; digits < s.size && (digit = (uint64_t)(uint8_t)s.at[digits] - '0') < 10; digits++) {
        if (UNLIKELY(sum >= UINT64_MAX / 10) && (sum > UINT64_MAX / 10 || digit > UINT64_MAX % 10))
            return 0;
        sum = sum * 10 + digit;
    }
    if (digits)
        *value = sum;
    return digits;
}

static int hex_digit(char c)
{
    if (is_digit(c))
        return c - '0';
    unsigned letter = (unsigned char)((c | 0x20) - 'a');
    return letter < 6 ? (int)letter + 10 : -1;
}

ALWAYS_INLINE size_t read_hex(struct span s, uint64_t *value)
{
    size_t prefix = span_starts_with(s, SPAN("0x")) ? 2 : 0, size = prefix;
    uint64_t sum = 0;
    for (int digit; size < s.size && (digit = hex_digit(s.at[size])) >= 0; size++) {
        if (sum >> 60)
            return 0;
        sum = sum << 4 | (unsigned)digit;
    }
    if (size == prefix)
        return 0;
    *value = sum;
    return size;
}

static bool consume(struct span *s, size_t size)
{
    if (size)
        *s = span_skip(*s, size);
    return size;
}

bool take_decimal(struct span *s, uint64_t *value)
{
    return consume(s, read_decimal(*s, value));
}

bool take_hex(struct span *s, uint64_t *value)
{
    return consume(s, read_hex(*s, value));
}

bool take_integer(struct span *s, int64_t *value)
{
    bool negative = s->size && *s->at == '-';
    struct span digits = negative ? span_skip(*s, 1) : *s;
    uint64_t magnitude = 0;
    size_t size = span_starts_with(digits, SPAN("0x")) ? read_hex(digits, &magnitude)
                                                       : read_decimal(digits, &magnitude);
    if (!size || (negative && magnitude > UINT64_C(1) << 63))
        return false;
    *value = (int64_t)(negative ? 0 - magnitude : magnitude);
    return consume(s, negative + size);
}

bool take_scaled(struct span *s, int decimals, int64_t *value)
{
    struct span rest = *s;
    uint64_t sum;
    if (!take_decimal(&rest, &sum))
        return false;
    bool fraction = rest.size > 1 && rest.at[0] == '.' && is_digit(rest.at[1]) && span_take_char(&rest, '.');
    for (int place = 0; place < decimals; place++) {
        if (sum > (uint64_t)TIME_LIMIT / 10)
            return false;
        sum *= 10;
        if (fraction && rest.size && is_digit(*rest.at)) {
            sum += (unsigned)(*rest.at - '0');
            rest = span_skip(rest, 1);
        }
    }
    while (fraction && rest.size && is_digit(*rest.at))
        rest = span_skip(rest, 1);
    if (sum >= (uint64_t)TIME_LIMIT)
        return false;
    *s = rest;
    *value = (int64_t)sum;
    return true;
}

bool parse_integer(struct span s, int64_t *value)
{
    bool negative = s.size && *s.at == '-';
    return take_integer(&s, value) && !s.size && (negative || *value >= 0);
}

/* Moves a run of digits from `s` to the end of `digits`, and returns its length. */
static size_t move_digits(struct span *s, char *digits, size_t *size)
{
    size_t count = 0;
    for (; s->size && is_digit(*s->at); *s = span_skip(*s, 1), count++)
        digits[(*size)++] = *s->at;
    return count;
}

bool parse_real(struct span s, double *value)
{
    /* strtod reads the locale's decimal point, so it is given none: "1.25" becomes "125e-2". */
    enum { MAX_SIZE = 400, MAX_EXPONENT = 9999 };
    char text[MAX_SIZE + 32];
    size_t size = 0;
    if (s.size > MAX_SIZE)
        return false;
    if (span_take_char(&s, '-'))
        text[size++] = '-';
    size_t whole = move_digits(&s, text, &size);
    size_t fraction = span_take_char(&s, '.') ? move_digits(&s, text, &size) : 0;
    int64_t exponent = 0;
    if (span_take_char(&s, 'e') || span_take_char(&s, 'E')) {
        bool negative = !span_take_char(&s, '+') && span_take_char(&s, '-');
        uint64_t magnitude;
        if (!take_decimal(&s, &magnitude) || magnitude > MAX_EXPONENT)
            return false;
        exponent = negative ? -(int64_t)magnitude : (int64_t)magnitude;
    }
    if (s.size || !(whole + fraction))
        return false;
    snprintf(text + size, sizeof text - size, "e%d", (int)(exponent - (int64_t)fraction));
    *value = strtod(text, NULL);
    return isfinite(*value);
}
