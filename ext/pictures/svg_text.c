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

static void append_all(struct buffer *out, struct span text)
{
    while (text.size)
        append_character(out, take_character(&text));
}

/* The longest start of `text` that fits in `*room` columns, which it takes from there. */
static struct span start_within(struct span text, size_t *room)
{
    struct span rest = text;
    for (struct span next = text; next.size; rest = next) {
        size_t columns = columns_of(take_character(&next));
        if (columns > *room)
            break;
        *room -= columns;
    }
    return span_between(text.at, rest.at);
}

static struct span end_within(struct span text, size_t room)
{
    const char *start = span_end(text);
    for (const char *at = start; at-- > text.at;) {
        if ((*at & 0xC0) == 0x80) /* within a character */
            continue;
        size_t columns = columns_of(span_between(at, start));
        if (columns > room)
            break;
        room -= columns;
        start = at;
    }
    return span_between(start, span_end(text));
}

/* The middle goes, since names that share a start, such as a package's or a path's, differ at their ends. */
void svg_append_text(struct buffer *out, struct span text, size_t columns)
{
    if (svg_text_columns(text, columns) <= columns) {
        append_all(out, text);
        return;
    }
    size_t room = columns / 2;
    append_all(out, start_within(text, &room));
    buffer_append(out, SPAN("&#8230;"));
    append_all(out, end_within(text, room + (columns - 1) / 2));
}
