#include "parsers/events/printed_args.h"

#include "parsers/base/number.h"
#include "parsers/events/pairs.h"

enum { POINTER_DIGITS = 16, RAW_ARRAY_SIZE = 64 };

bool restore_raw_array(struct span *text, struct arena *scratch)
{
    struct span rest = *text;
    if (!span_take(&rest, SPAN("ARRAY[")))
        return true;
    char name[RAW_ARRAY_SIZE];
    uint64_t byte;
    for (size_t size = 0; size < sizeof name && take_hex(&rest, &byte); span_take(&rest, SPAN(", "))) {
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

static struct value value_of(struct span text)
{
    /* Some events put a comma between their fields. */
    struct span bare = {text.at, text.size - span_ends_with(text, SPAN(","))}, rest = bare;
    bool hashed_pointer = bare.size == POINTER_DIGITS && span_starts_with(bare, SPAN("00000000"));
    int64_t integer;
    uint64_t unsigned_integer;
    if (!hashed_pointer && parse_integer(bare, &integer))
        return integer_value(integer);
    if (is_json_fraction(bare) || (take_decimal(&rest, &unsigned_integer) && !rest.size && *bare.at != '0'))
        return (struct value){VALUE_JSON, .text = bare};
    return text.size ? text_value(text) : (struct value){VALUE_NULL};
}

void values_add_pairs(struct values *values, struct span payload)
{
    for (struct pair pair; take_pair(&payload, &pair);) {
        bool is_name = span_ends_with(pair.key, SPAN("comm"));
        values->failed |= is_name && !restore_raw_array(&pair.value, &values->scratch);
        values_add(values, pair.key, is_name ? text_value(pair.value) : value_of(pair.value));
    }
}
