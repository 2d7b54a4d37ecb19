#include "parsers/base/utf8.h"

/* Measures the non-ASCII character at the start of `text` by the Unicode standard's table of well-formed
 * sequences. If it is ill-formed, the result covers the bytes that began it well. */
static size_t measure(struct span text, bool *well_formed)
{
    const unsigned char *bytes = (const unsigned char *)text.at;
    unsigned lead = bytes[0];
    size_t wanted = lead < 0xC2 || lead > 0xF4 ? 0 : lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
    unsigned low = lead == 0xE0 ? 0xA0 : lead == 0xF0 ? 0x90 : 0x80;
    unsigned high = lead == 0xED ? 0x9F : lead == 0xF4 ? 0x8F : 0xBF;
    size_t size = 1;
    for (; size < wanted && size < text.size && bytes[size] >= low && bytes[size] <= high; size++) {
        low = 0x80;
        high = 0xBF;
    }
    *well_formed = size == wanted;
    return size;
}

size_t utf8_valid_prefix(struct span text)
{
    size_t size = 0;
    while (size < text.size) {
        if ((signed char)text.at[size] > 0) {
            size++;
            continue;
        }
        bool well_formed;
        size_t character = measure(span_skip(text, size), &well_formed);
        if (!well_formed)
            break;
        size += character;
    }
    return size;
}

/* The size of the NUL, stray byte or unfinished character that `text` starts with. */
static size_t invalid_prefix(struct span text)
{
    bool well_formed;
    return measure(text, &well_formed);
}

void utf8_append_repaired(struct buffer *out, struct span text)
{
    while (text.size) {
        size_t valid = utf8_valid_prefix(text);
        buffer_append(out, (struct span){text.at, valid});
        text = span_skip(text, valid);
        if (text.size) {
            buffer_append(out, SPAN(UTF8_REPLACEMENT));
            text = span_skip(text, invalid_prefix(text));
        }
    }
}
