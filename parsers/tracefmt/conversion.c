#include "parsers/tracefmt/conversion.h"

#include "parsers/base/number.h"

static bool is_among(char c, const char *choices)
{
    return c && strchr(choices, c);
}

static bool take_amount(struct span *text, int *amount)
{
    uint64_t value;
    if (span_take_char(text, '*')) {
        *amount = AMOUNT_FROM_ARGUMENT;
    } else if (take_decimal(text, &value)) {
        if (value > PRECISION_LIMIT)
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

static void take_flags(struct span *text, struct conversion *conversion)
{
    for (; text->size && is_among(*text->at, "-+ #0"); *text = span_skip(*text, 1)) {
        conversion->left |= *text->at == '-';
        conversion->plus |= *text->at == '+';
        conversion->blank |= *text->at == ' ';
        conversion->alternative |= *text->at == '#';
        conversion->zeros |= *text->at == '0';
    }
}

static enum conversion_kind kind_of_pointer(struct span suffix)
{
    /* %pf and %pF went in Linux 5.5, and %pfw means something else. */
    if (suffix.size && is_among(*suffix.at, "sSfFB") && !span_starts_with(suffix, SPAN("fw")))
        return CONVERT_SYMBOL;
    return !suffix.size || is_among(*suffix.at, "xKe") ? CONVERT_ADDRESS : CONVERT_POINTEE;
}

bool conversion_take(struct span *text, uint8_t long_size, struct conversion *conversion)
{
    *conversion = (struct conversion){.width = AMOUNT_ABSENT, .precision = AMOUNT_ABSENT};
    take_flags(text, conversion);
    if (!take_amount(text, &conversion->width))
        return false;
    if (span_take_char(text, '.')) {
        conversion->precision = 0;
        if (!take_amount(text, &conversion->precision))
            return false;
    }
    uint8_t size = take_size(text, long_size);
    if (!text->size || !is_among(*text->at, "diouxXcsp%"))
        return false;
    char letter = conversion->letter = *text->at;
    *text = span_skip(*text, 1);
    conversion->suffix.at = text->at;
    while (letter == 'p' && text->size && is_word_char(*text->at) && *text->at != '_') {
        conversion->suffix.size++;
        *text = span_skip(*text, 1);
    }
    conversion->kind = letter == 'p'   ? kind_of_pointer(conversion->suffix)
                       : letter == 's' ? CONVERT_STRING
                       : letter == 'c' ? CONVERT_CHARACTER
                       : letter == '%' ? CONVERT_PERCENT
                                       : CONVERT_INTEGER;
    conversion->type = (struct c_type){is_among(letter, "ps") ? long_size
                                       : letter == 'c'        ? 1
                                                              : size,
                                       is_among(letter, "di")};
    return (conversion->kind == CONVERT_POINTEE || conversion->width <= WIDTH_LIMIT) &&
           (letter == 's' || conversion->precision <= WIDTH_LIMIT);
}

void conversion_set_width(struct conversion *conversion, int32_t width)
{
    /* The width of %*ph and %*pb is the size of what they print. */
    int64_t limit = conversion->kind == CONVERT_POINTEE ? PRECISION_LIMIT : WIDTH_LIMIT;
    int64_t size = width < 0 ? -(int64_t)width : width;
    conversion->left |= width < 0;
    conversion->width = (int)(size < limit ? size : limit);
}

void conversion_set_precision(struct conversion *conversion, int32_t precision)
{
    int limit = conversion->kind == CONVERT_STRING ? PRECISION_LIMIT : WIDTH_LIMIT;
    conversion->precision = precision < 0 ? 0 : precision < limit ? precision : limit;
}

bool conversion_shows_offset(const struct conversion *conversion)
{
    return is_among(*conversion->suffix.at, "SFB");
}

/* Inserts `count` times `c` at `position`. */
static void insert(struct buffer *out, size_t position, char c, ptrdiff_t count)
{
    if (count <= 0 || !buffer_reserve(out, (size_t)count))
        return;
    memmove(out->bytes + position + count, out->bytes + position, out->size - position);
    memset(out->bytes + position, c, (size_t)count);
    out->size += (size_t)count;
}

static void pad(struct buffer *out, size_t start, const struct conversion *conversion)
{
    insert(out, conversion->left ? out->size : start, ' ',
           conversion->width - (ptrdiff_t)(out->size - start));
}

void conversion_fit_text(struct buffer *out, size_t start, const struct conversion *conversion)
{
    if (conversion->precision >= 0 && out->size - start > (size_t)conversion->precision)
        out->size = start + (size_t)conversion->precision;
    pad(out, start, conversion);
}

static void append_digits(struct buffer *out, uint64_t value, char letter, int least)
{
    char digits[22], *end = digits + sizeof digits, *at = end;
    if (letter == 'd' || letter == 'i' || letter == 'u') {
        at = print_decimal_backward(end, value);
    } else {
        const char *alphabet = letter == 'X' ? "0123456789ABCDEF" : "0123456789abcdef";
        unsigned bits = letter == 'o' ? 3 : 4;
        do {
            *--at = alphabet[value & ((1U << bits) - 1)];
            value >>= bits;
        } while (value);
    }
    insert(out, out->size, '0', least - (end - at));
    buffer_append(out, span_between(at, end));
}

void append_hex(struct buffer *out, uint64_t value, int digits)
{
    append_digits(out, value, 'x', digits);
}

void append_address(struct buffer *out, uint64_t value)
{
    buffer_append(out, SPAN("0x"));
    append_hex(out, value, 0);
}

/* Unlike the C library, the kernel prints %#x of 0 as 0x0, and pads with zeros despite a precision. */
static void append_integer(struct buffer *out, const struct conversion *conversion, uint64_t value)
{
    size_t start = out->size;
    bool negative = conversion->type.is_signed && (int64_t)value < 0;
    if (conversion->type.is_signed && (negative || conversion->plus || conversion->blank))
        buffer_append(out, negative ? SPAN("-") : conversion->plus ? SPAN("+") : SPAN(" "));
    char letter = conversion->letter;
    /* The kernel prints a hash for a pointer, so all that matters is that equal ones look equal. */
    if (letter == 'p' ? value != 0 : conversion->alternative && (letter | 0x20) == 'x')
        buffer_append(out, letter == 'X' ? SPAN("0X") : SPAN("0x"));
    else if (conversion->alternative && letter == 'o' && value)
        buffer_append_char(out, '0');
    int digits = conversion->zeros && !conversion->left ? conversion->width - (int)(out->size - start) : 0;
    append_digits(out, negative ? 0 - value : value, letter,
                  digits > conversion->precision ? digits : conversion->precision);
}

void conversion_append_number(struct buffer *out, const struct conversion *conversion, uint64_t value)
{
    size_t start = out->size;
    if (conversion->kind != CONVERT_CHARACTER)
        append_integer(out, conversion, c_convert(value, conversion->type));
    else if ((char)value)
        buffer_append_char(out, (char)value);
    pad(out, start, conversion);
}
