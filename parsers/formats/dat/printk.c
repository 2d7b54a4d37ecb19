/* The arguments are laid out by vbin_printf in the kernel's lib/vsprintf.c. libtraceevent's reader of them
 * runs off the end of the record, and takes %c and %hd for something else. */
#include "parsers/formats/dat/printk.h"

#include "parsers/formats/dat/conversion.h"

#include <inttypes.h>
#include <stdio.h>

struct arguments {
    struct cursor cursor;
    const char *start;
    uint8_t long_size;
    const struct name_table *kallsyms;
};

/* A number is aligned to its size, but never to more than 4 bytes. */
static uint64_t take_number(struct arguments *arguments, size_t size)
{
    size_t alignment = size < 4 ? size : 4, used = (size_t)(arguments->cursor.rest.at - arguments->start);
    cursor_bytes(&arguments->cursor, (alignment - used % alignment) % alignment);
    return cursor_number(&arguments->cursor, size);
}

static int take_amount(struct arguments *arguments, int amount, int absent, int limit)
{
    if (amount != AMOUNT_FROM_ARGUMENT)
        return amount == AMOUNT_ABSENT ? absent : amount;
    int32_t value = (int32_t)take_number(arguments, 4);
    return value > limit ? limit : value < -limit ? -limit : value;
}

static void append_integer(struct buffer *out, const struct conversion *conversion, int width, int precision,
                           uint64_t value)
{
    char format[16];
    snprintf(format, sizeof format, "%%%.*s*.*ll%c", (int)conversion->flags.size, conversion->flags.at,
             conversion->letter);
    if (conversion->letter == 'd' || conversion->letter == 'i')
        value = sign_extend(value, conversion->size);
    buffer_printf(out, format, width, precision, (unsigned long long)value);
}

static void append_conversion(struct buffer *out, const struct conversion *conversion,
                              struct arguments *arguments)
{
    int width = take_amount(arguments, conversion->width, 0, WIDTH_LIMIT);
    int precision = take_amount(arguments, conversion->precision, -1,
                                conversion->letter == 's' ? PRECISION_LIMIT : WIDTH_LIMIT);
    int text_width = width > 0 && span_find_char(conversion->flags, '-') ? -width : width;
    bool with_offset;
    if (conversion->letter == '%')
        buffer_append_char(out, '%');
    else if (conversion->letter == 'c')
        buffer_printf(out, "%*c", text_width, (int)take_number(arguments, 1));
    else if (conversion->letter == 's')
        buffer_printf(out, "%*.*s", text_width, precision, cursor_string(&arguments->cursor).at);
    else if (conversion_is_symbol(conversion, &with_offset))
        symbol_append(out, arguments->kallsyms, take_number(arguments, arguments->long_size), with_offset);
    else if (conversion_is_address(conversion))
        buffer_printf(out, "%#" PRIx64, take_number(arguments, arguments->long_size));
    else if (conversion->letter == 'p') /* what it points to was printed when the record was written */
        buffer_append(out, cursor_string(&arguments->cursor));
    else
        append_integer(out, conversion, width, precision, take_number(arguments, conversion->size));
}

void printk_append(struct buffer *out, struct span format, struct cursor cursor, uint8_t long_size,
                   const struct name_table *kallsyms)
{
    struct arguments arguments = {cursor, cursor.rest.at, long_size, kallsyms};
    for (const char *percent = span_find_char(format, '%'); percent; percent = span_find_char(format, '%')) {
        buffer_append(out, span_between(format.at, percent));
        format = span_between(percent, span_end(format));
        struct span rest = span_skip(format, 1);
        struct conversion conversion;
        if (!conversion_take(&rest, long_size, &conversion))
            break;
        size_t size = out->size;
        append_conversion(out, &conversion, &arguments);
        if (arguments.cursor.overrun) {
            out->size = size;
            break;
        }
        format = rest;
    }
    buffer_append(out, format);
}
