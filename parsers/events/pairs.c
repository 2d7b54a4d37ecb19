#include "parsers/events/pairs.h"

/* The next key that starts a word, with the bracket before it if it is one like softirq's "[action=RCU]".
 * `at` is NULL if there is none. */
static struct span find_key(struct span text, bool starts_word)
{
    for (const char *equals, *from = text.at;
         (equals = span_find_char(span_between(from, span_end(text)), '=')); from = equals + 1) {
        const char *start = equals;
        while (start > text.at && (is_word_char(start[-1]) || start[-1] == '-'))
            start--;
        if (start == equals || is_digit(*start) || *start == '-' || equals[-1] == '-')
            continue;
        if (start > text.at && start[-1] == '[')
            start--;
        if (start == text.at ? starts_word : is_blank(start[-1]))
            return span_between(start, equals);
    }
    return (struct span){0};
}

bool take_pair(struct span *payload, struct pair *pair)
{
    struct span key = payload->size ? find_key(*payload, true) : (struct span){0};
    if (!key.at)
        return false;
    struct span rest = span_between(span_end(key) + 1, span_end(*payload));
    const char *next = find_key(rest, false).at;
    struct span value = span_trim_right(span_between(rest.at, next ? next : span_end(rest)));
    if (span_ends_with(value, SPAN(" ==>")))
        value.size -= 4;
    if (span_take_char(&key, '[') && span_ends_with(value, SPAN("]")))
        value.size--;
    *pair = (struct pair){key, value};
    *payload = span_between(next ? next : span_end(rest), span_end(rest));
    return true;
}

struct span before_pairs(struct span text)
{
    const char *key = find_key(text, false).at;
    return key ? span_trim_right(span_between(text.at, key)) : text;
}

struct span take_symbol_address(struct span *text, struct span name)
{
    if (!span_starts_with(*text, SPAN(" (0x")))
        return name;
    *text = span_skip(*text, strlen(" ("));
    struct span address = span_take_until(text, ')');
    return name.size ? name : address;
}
