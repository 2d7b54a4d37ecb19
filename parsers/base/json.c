#include "parsers/base/json.h"

#include "parsers/base/hash.h"
#include "parsers/base/map.h"
#include "parsers/base/utf8.h"

void json_append_string(struct buffer *out, struct span text)
{
    buffer_append_char(out, '"');
    size_t plain = 0;
    for (size_t i = 0; i < text.size; i++) {
        unsigned char c = (unsigned char)text.at[i];
        if (c != '"' && c != '\\' && (c >= ' ' || c == '\0'))
            continue;
        utf8_append_repaired(out, span_between(text.at + plain, text.at + i));
        buffer_printf(out, c < ' ' ? "\\u%04x" : "\\%c", c);
        plain = i + 1;
    }
    if (plain < text.size)
        utf8_append_repaired(out, span_skip(text, plain));
    buffer_append_char(out, '"');
}

void json_append_key(struct buffer *out, struct span key)
{
    if (out->size && out->bytes[out->size - 1] != '{')
        buffer_append_char(out, ',');
    json_append_string(out, key);
    buffer_append_char(out, ':');
}

static size_t take_any(struct span *text, const char *set, size_t most)
{
    size_t count = 0;
    while (count < most && count < text->size && text->at[count] && strchr(set, text->at[count]))
        count++;
    *text = span_skip(*text, count);
    return count;
}

static bool take_mark(struct span *text, char mark)
{
    take_any(text, " \t\r\n", SIZE_MAX);
    return span_take_char(text, mark);
}

static bool take_string(struct span *text)
{
    if (!take_mark(text, '"'))
        return false;
    while (!span_take_char(text, '"')) {
        if (!text->size || (uint8_t)*text->at < ' ')
            return false;
        if (!span_take_char(text, '\\'))
            *text = span_skip(*text, 1);
        else if (span_take_char(text, 'u') ? take_any(text, "0123456789abcdefABCDEF", 4) < 4
                                           : !take_any(text, "\"\\/bfnrt", 1))
            return false;
    }
    return true;
}

static bool take_number(struct span *text)
{
    static const char digits[] = "0123456789";
    span_take_char(text, '-');
    if (!(span_take_char(text, '0') || take_any(text, digits, SIZE_MAX)) ||
        (span_take_char(text, '.') && !take_any(text, digits, SIZE_MAX)))
        return false;
    if (!take_any(text, "eE", 1))
        return true;
    take_any(text, "+-", 1);
    return take_any(text, digits, SIZE_MAX);
}

static bool take_value(struct span *text, int depth) /* NOLINT(misc-no-recursion) */
{
    enum { MAX_DEPTH = 100 };
    char close = (char)(take_mark(text, '{') ? '}' : take_mark(text, '[') ? ']' : 0);
    if (!close)
        return span_starts_with(*text, SPAN("\""))
                   ? take_string(text)
                   : span_take(text, SPAN("true")) || span_take(text, SPAN("false")) ||
                         span_take(text, SPAN("null")) || take_number(text);
    if (take_mark(text, close))
        return true;
    do {
        if (depth == MAX_DEPTH || (close == '}' && !(take_string(text) && take_mark(text, ':'))) ||
            !take_value(text, depth + 1))
            return false;
    } while (take_mark(text, ','));
    return take_mark(text, close);
}

bool json_take_value(struct span *text)
{
    bool whole = take_value(text, 0);
    take_any(text, " \t\r\n", SIZE_MAX);
    return whole;
}

static bool take_member(struct span *text, struct span *member, struct map_key *key)
{
    enum { ALREADY_CHECKED = -100 }; /* a value that was just within the limit now lies a few levels deeper */
    span_take_char(text, ',');
    const char *start = text->at;
    if (!take_string(text))
        return false;
    *key = (struct map_key){hash_span(span_between(start, text->at)), (uint64_t)(text->at - start)};
    bool whole = take_mark(text, ':') && take_value(text, ALREADY_CHECKED);
    *member = span_between(start, text->at);
    return whole;
}

void json_append_members(struct buffer *out, struct span members)
{
    struct map last = {0};
    struct map_key key;
    struct span member, rest = members;
    for (uint32_t number = 1; take_member(&rest, &member, &key); number++)
        out->failed |= !map_put(&last, key, number);
    for (uint32_t number = 1; take_member(&members, &member, &key); number++) {
        if (map_get(&last, key) != number)
            continue;
        if (out->size && out->bytes[out->size - 1] != '{')
            buffer_append_char(out, ',');
        buffer_append(out, member);
    }
    map_free(&last);
}
