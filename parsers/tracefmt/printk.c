/* The arguments are laid out by vbin_printf in the kernel's lib/vsprintf.c. */
#include "parsers/tracefmt/printk.h"

struct arguments {
    struct binary binary;
    const char *start;
};

/* A number is aligned to its size, but never to more than 4 bytes. */
static uint64_t take_number(struct arguments *arguments, size_t size)
{
    size_t alignment = size < 4 ? size : 4, used = (size_t)(arguments->binary.rest.at - arguments->start);
    binary_bytes(&arguments->binary, (alignment - used % alignment) % alignment);
    return binary_number(&arguments->binary, size);
}

static void append_conversion(struct evaluation *evaluation, struct conversion *conversion,
                              struct arguments *arguments, struct buffer *out)
{
    if (conversion->width == AMOUNT_FROM_ARGUMENT)
        conversion_set_width(conversion, (int32_t)take_number(arguments, 4));
    if (conversion->precision == AMOUNT_FROM_ARGUMENT)
        conversion_set_precision(conversion, (int32_t)take_number(arguments, 4));
    size_t start = out->size;
    switch (conversion->kind) {
    case CONVERT_PERCENT:
        buffer_append_char(out, '%');
        break;
    case CONVERT_POINTEE: /* it was printed when the record was written */
        buffer_append(out, binary_string(&arguments->binary));
        break;
    case CONVERT_STRING:
        buffer_append(out, binary_string(&arguments->binary));
        conversion_fit_text(out, start, conversion);
        break;
    case CONVERT_SYMBOL:
        append_symbol(out, evaluation->names, take_number(arguments, conversion->type.size),
                      conversion_shows_offset(conversion) ? SYMBOL_WITH_OFFSET : SYMBOL_WITH_MODULE,
                      evaluation->job);
        conversion_fit_text(out, start, conversion);
        break;
    default:
        conversion_append_number(out, conversion, take_number(arguments, conversion->type.size));
    }
}

void printk_append(struct evaluation *evaluation, struct span format, struct span packed, struct buffer *out)
{
    struct abi abi = evaluation->format->abi;
    struct arguments arguments = {{packed, abi.big_endian}, packed.at};
    for (const char *percent = span_find_char(format, '%'); percent; percent = span_find_char(format, '%')) {
        buffer_append(out, span_between(format.at, percent));
        format = span_between(percent, span_end(format));
        struct span rest = span_skip(format, 1);
        struct conversion conversion;
        if (!conversion_take(&rest, abi.long_size, &conversion))
            break;
        size_t size = out->size;
        append_conversion(evaluation, &conversion, &arguments, out);
        if (arguments.binary.overrun) {
            out->size = size;
            break;
        }
        format = rest;
    }
    buffer_append(out, format);
}
