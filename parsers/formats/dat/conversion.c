#include "parsers/formats/dat/conversion.h"

#include "parsers/base/number.h"

static bool is_among(char c, const char *choices)
{
    return c && strchr(choices, c);
}

static bool take_amount(struct span *text, int limit, int *amount)
{
    uint64_t value;
    if (span_take_char(text, '*')) {
        *amount = AMOUNT_FROM_ARGUMENT;
    } else if (take_decimal(text, &value)) {
        if (value > (uint64_t)limit)
            return false;
        *amount = (int)value;
    }
    return true;
}

static uint8_t take_size(struct span *text, uint8_t long_size)
{
    if (span_take(text, SPAN("ll")) || span_take_char(text, 'L'))
        return 8;
    if (span_take(text, SPAN("hh")))
        return 1;
    if (span_take_char(text, 'h'))
        return 2;
    if (!text->size || !is_among(*text->at, "lzZt"))
        return 4;
    *text = span_skip(*text, 1);
    return long_size;
}

bool conversion_take(struct span *text, uint8_t long_size, struct conversion *conversion)
{
    *conversion = (struct conversion){{text->at}, AMOUNT_ABSENT, AMOUNT_ABSENT};
    while (text->size && conversion->flags.size < 5 && is_among(*text->at, "-+ #0")) {
        conversion->flags.size++;
        *text = span_skip(*text, 1);
    }
    if (!take_amount(text, WIDTH_LIMIT, &conversion->width))
        return false;
    if (span_take_char(text, '.')) {
        conversion->precision = 0;
        if (!take_amount(text, PRECISION_LIMIT, &conversion->precision))
            return false;
    }
    conversion->size = take_size(text, long_size);
    if (!text->size || !is_among(*text->at, "diouxXcsp%"))
        return false;
    conversion->letter = *text->at;
    *text = span_skip(*text, 1);
    conversion->suffix.at = text->at;
    while (conversion->letter == 'p' && text->size && is_word_char(*text->at) && *text->at != '_') {
        conversion->suffix.size++;
        *text = span_skip(*text, 1);
    }
    return conversion->letter == 's' || conversion->precision <= WIDTH_LIMIT;
}

bool conversion_is_symbol(const struct conversion *conversion, bool *with_offset)
{
    struct span suffix = conversion->suffix;
    /* %pf and %pF went in Linux 5.5, and %pfw means something else. */
    if (!suffix.size || !is_among(*suffix.at, "sSfF") || span_starts_with(suffix, SPAN("fw")))
        return false;
    *with_offset = is_among(*suffix.at, "SF");
    return true;
}

bool conversion_is_address(const struct conversion *conversion)
{
    return conversion->letter == 'p' && (!conversion->suffix.size || is_among(*conversion->suffix.at, "xKe"));
}
