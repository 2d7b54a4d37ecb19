#include "parsers/tracefmt/tokens.h"

#include "parsers/base/number.h"

char token_peek(struct span *text)
{
    while (text->size && (is_blank(*text->at) || *text->at == '\n'))
        *text = span_skip(*text, 1);
    return (char)(text->size ? *text->at : '\0');
}

bool token_take(struct span *text, const char *token)
{
    return token_peek(text) == *token && span_take(text, span_of(token));
}

struct span token_take_word(struct span *text)
{
    token_peek(text);
    return span_take_word(text);
}

static uint64_t take_octal(struct span *digits, size_t most)
{
    uint64_t value = 0;
    for (; most && digits->size && *digits->at >= '0' && *digits->at <= '7'; most--) {
        value = value * 8 + (uint64_t)(*digits->at - '0');
        *digits = span_skip(*digits, 1);
    }
    return value;
}

bool token_take_integer(struct span *text, uint8_t long_size, uint64_t *value, struct c_type *type)
{
    if (!is_digit(token_peek(text)))
        return false;
    struct span digits = span_take_word(text);
    bool decimal = *digits.at != '0', is_unsigned = false;
    if (decimal || span_take(&digits, SPAN("0x")) || span_take(&digits, SPAN("0X"))) {
        if (!(decimal ? take_decimal : take_hex)(&digits, value))
            return false;
    } else {
        *value = take_octal(&digits, SIZE_MAX);
    }
    int longs = 0;
    for (; digits.size && span_find_char(SPAN("uUlL"), *digits.at); digits = span_skip(digits, 1)) {
        is_unsigned |= (*digits.at | 0x20) == 'u';
        longs += (*digits.at | 0x20) == 'l';
    }
    /* The first type that holds it. Without a suffix, only what is not decimal can be unsigned. */
    uint8_t size = longs > 1 ? 8 : longs ? long_size : 4;
    if (*value > (decimal && !is_unsigned ? INT32_MAX : UINT32_MAX))
        size = 8;
    *type = (struct c_type){size, !is_unsigned && *value >> (8 * size - 1) == 0};
    return !digits.size;
}

/* What follows a backslash. */
static char take_escape(struct span *text)
{
    static const char letters[] = "ntr", meanings[] = "\n\t\r";
    char c = *text->at;
    if (c >= '0' && c <= '7')
        return (char)take_octal(text, 3);
    *text = span_skip(*text, 1);
    const char *letter = span_find_char((struct span){letters, sizeof letters - 1}, c);
    return (char)(letter ? meanings[letter - letters] : c);
}

size_t token_take_quoted(struct span *text, char quote, char *out)
{
    size_t size = 0;
    while (token_peek(text) == quote) {
        *text = span_skip(*text, 1);
        for (; text->size && *text->at != quote; size++) {
            char c = *text->at;
            *text = span_skip(*text, 1);
            if (c == '\\' && text->size)
                c = take_escape(text);
            if (out)
                out[size] = c;
        }
        if (!span_take_char(text, quote))
            return SIZE_MAX;
    }
    return size;
}

void token_skip_argument(struct span *text)
{
    size_t depth = 0;
    for (char c = token_peek(text); text->size; c = token_peek(text)) {
        bool closes = c == ')' || c == '}' || c == ']';
        if (!depth && (closes || c == ','))
            return;
        depth += c == '(' || c == '{' || c == '[';
        depth -= closes;
        if (c == '"' || c == '\'')
            token_take_quoted(text, c, NULL);
        else
            *text = span_skip(*text, 1);
    }
}
