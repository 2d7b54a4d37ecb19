#include "ext/pictures/svg_text.h"

#include "parsers/base/utf8.h"

static struct span take_character(struct span *text)
{
    unsigned char lead = (unsigned char)*text->at;
    struct span character = {text->at, lead < 0x80 ? 1 : lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4};
    *text = span_skip(*text, character.size);
    return character;
}

/* Errs on the wide side: East Asian scripts and emoji, which take two columns, all need three bytes or four.
 */
static size_t columns_of(struct span character)
{
    return character.size < 3 ? 1 : 2;
}

size_t svg_text_columns(struct span text, size_t limit)
{
    size_t columns = 0;
    while (text.size && columns <= limit)
        columns += columns_of(take_character(&text));
    return columns;
}

/* XML has no way to write most control characters, U+FFFE or U+FFFF, not even as references. */
static void append_character(struct buffer *out, struct span character)
{
    enum { CONTROL_PICTURES = 0x2400 };
    unsigned char lead = (unsigned char)*character.at;
    if (lead < ' ')
        buffer_printf(out, "&#%d;", CONTROL_PICTURES + lead);
    else if (lead == '<')
        buffer_append(out, SPAN("&lt;"));
    else if (lead == '>')
        buffer_append(out, SPAN("&gt;"));
    else if (lead == '&')
        buffer_append(out, SPAN("&amp;"));
    else if (span_equals(character, SPAN("\xEF\xBF\xBE")) || span_equals(character, SPAN("\xEF\xBF\xBF")))
        buffer_append(out, SPAN(UTF8_REPLACEMENT));
    else
        buffer_append(out, character);
}

void svg_append_text(struct buffer *out, struct span text, size_t columns)
{
    bool cut = svg_text_columns(text, columns) > columns;
    size_t room = columns - cut;
    while (text.size) {
        struct span character = take_character(&text);
        if (columns_of(character) > room)
            break;
        room -= columns_of(character);
        append_character(out, character);
    }
    if (cut)
        buffer_append(out, SPAN("&#8230;"));
}
