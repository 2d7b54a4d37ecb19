#include "parsers/base/number.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

bool take_decimal(struct span *s, uint64_t *value)
{
    uint64_t sum = 0;
    size_t digits = 0;
    for (uint64_t digit; digits < s->size && (digit = (uint64_t)(uint8_t)s->at[digits] - '0') < 10;
         digits++) {
        if (UNLIKELY(sum >= UINT64_MAX / 10) && (sum > UINT64_MAX / 10 || digit > UINT64_MAX % 10))
            return false;
        sum = sum * 10 + digit;
    }
    if (!digits)
        return false;
    *s = span_skip(*s, digits);
    *value = sum;
    return true;
}

static int hex_digit(char c)
{
    if (is_digit(c))
        return c - '0';
    unsigned letter = (unsigned char)((c | 0x20) - 'a');
    return letter < 6 ? (int)letter + 10 : -1;
}

bool take_hex(struct span *s, uint64_t *value)
{
    struct span rest = *s;
    span_take(&rest, SPAN("0x"));
    uint64_t sum = 0;
    size_t digits = 0;
    for (int digit; digits < rest.size && (digit = hex_digit(rest.at[digits])) >= 0; digits++) {
        if (sum >> 60)
            return false;
        sum = sum << 4 | (unsigned)digit;
    }
    if (!digits)
        return false;
    *s = span_skip(rest, digits);
    *value = sum;
    return true;
}

bool take_integer(struct span *s, int64_t *value)
{
    struct span rest = *s;
    bool negative = span_take_char(&rest, '-');
    uint64_t size;
    if (!(span_starts_with(rest, SPAN("0x")) ? take_hex(&rest, &size) : take_decimal(&rest, &size)))
        return false;
    if (negative && size > UINT64_C(1) << 63)
        return false;
    *s = rest;
    *value = (int64_t)(negative ? 0 - size : size);
    return true;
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
