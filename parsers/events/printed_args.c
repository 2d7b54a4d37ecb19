#include "parsers/events/printed_args.h"

#include "parsers/base/number.h"
#include "parsers/events/field_values.h"
#include "parsers/events/pairs.h"

enum { RAW_ARRAY_SIZE = 64 };

/* The bytes in hex, if the text ends in such a list, and what separates them. */
static bool find_byte_list(struct span text, struct span *bytes, struct span *separator)
{
    *bytes = text;
    *separator = SPAN(", ");
    if (span_take(bytes, SPAN("ARRAY[")))
        return true;
    const char *open = span_ends_with(text, SPAN(":00)")) ? span_find_last(text, '(') : NULL;
    *bytes = open ? span_between(open + 1, span_end(text)) : text;
    *separator = SPAN(":");
    return open && open > text.at && open[-1] == ' ' && span_find_char(span_between(text.at, open), '.') &&
           bytes->size >= 3 * (size_t)(open - text.at - 1);
}

bool restore_raw_array(struct span *text, struct arena *scratch)
{
    struct span rest, separator;
    if (!find_byte_list(*text, &rest, &separator))
        return true;
    char name[RAW_ARRAY_SIZE];
    uint64_t byte;
    for (size_t size = 0; size < sizeof name && take_hex(&rest, &byte); span_take(&rest, separator)) {
        if (!byte) {
            struct span copy = arena_copy(scratch, (struct span){name, size});
            *text = copy.at ? copy : SPAN("");
            return copy.at;
        }
        name[size++] = (char)byte;
    }
    return true;
}

static bool is_json_fraction(struct span text)
{
    uint64_t whole;
    span_take_char(&text, '-');
    bool leading_zero = text.size > 1 && text.at[0] == '0' && text.at[1] != '.';
    if (leading_zero || !take_decimal(&text, &whole) || !span_take_char(&text, '.') || !text.size)
        return false;
    while (text.size && is_digit(*text.at))
        text = span_skip(text, 1);
    return !text.size;
}

/* Kernels pad hexadecimal and octal numbers, such as registers and hashed pointers, to these widths, and
 * mostly pad decimal ones to others. */
static bool is_of_unknown_base(struct span digits, int64_t as_decimal)
{
    enum { POINTER_DIGITS = 16 };
    return (digits.size == 4 || digits.size >= 8) && digits.at[0] == '0' && is_digit(digits.at[1]) &&
           (as_decimal > 7 || digits.size == POINTER_DIGITS);
}

struct value printed_arg(struct span text)
{
    /* Some events put a comma between their fields. */
    struct span bare = {text.at, text.size - span_ends_with(text, SPAN(","))}, rest = bare;
    int64_t integer;
    uint64_t unsigned_integer;
    if (parse_integer(bare, &integer))
        return is_of_unknown_base(bare, integer) ? text_value(text) : integer_value(integer);
    if (is_json_fraction(bare) || (take_decimal(&rest, &unsigned_integer) && !rest.size && *bare.at != '0'))
        return (struct value){VALUE_JSON, .text = bare};
    bool is_character = bare.size > 3 && bare.at[0] == '\'' && bare.at[2] == '\'' && bare.at[3] == '(';
    rest = span_skip(bare, is_character ? 3 : 0);
    if (span_ends_with(bare, SPAN(")")) && take_field_number(&rest, FIELD_INTEGER, &integer) && !rest.size)
        return integer_value(integer); /* the `fields` option's "0x2a (42)" and "'A'(65)" */
    text = span_starts_with(text, SPAN("(0x")) ? unwrap_field_text(text) : text;
    return text.size ? text_value(text) : (struct value){VALUE_NULL};
}

/* Splits "1,b=2" after its first value. Only a plain word ends so, since a path or a list may hold anything.
 */
static bool split_at_comma(struct pair *pair, struct pair *next)
{
    struct span rest = pair->value;
    span_take_char(&rest, '-');
    bool has_word = span_take_word(&rest).size;
    const char *end = rest.at;
    if (!has_word || !span_take_char(&rest, ','))
        return false;
    next->key = span_take_word(&rest);
    if (!next->key.size || is_digit(*next->key.at) || !span_take_char(&rest, '='))
        return false;
    next->value = rest;
    pair->value = span_between(pair->value.at, end);
    return true;
}

/* mark_victim goes on from "anon-rss=8kB" with "file-rss:0kB". */
static bool split_at_colon_key(struct pair *pair, struct pair *next)
{
    if (!span_find_char(pair->key, '-'))
        return false;
    struct span rest = pair->value, first = span_take_until(&rest, ' ');
    next->key = span_take_until(&rest, ':');
    next->value = rest;
    if (!rest.size || !is_digit(*rest.at) || !span_find_char(next->key, '-') ||
        span_find_char(next->key, ' '))
        return false;
    pair->value = first;
    return true;
}

void values_add_pairs(struct values *values, struct span payload)
{
    struct span rest = payload;
    for (struct pair pair, next; take_pair(&rest, payload, &pair);) {
        for (; !span_ends_with(pair.key, SPAN("comm")) && !span_ends_with(pair.key, SPAN("name")) &&
               (split_at_comma(&pair, &next) || split_at_colon_key(&pair, &next));
             pair = next)
            values_add(values, pair.key, printed_arg(pair.value));
        bool is_name = span_ends_with(pair.key, SPAN("comm"));
        values->failed |= is_name && !restore_raw_array(&pair.value, &values->scratch);
        values_add(values, pair.key, is_name ? text_value(pair.value) : printed_arg(pair.value));
    }
}
