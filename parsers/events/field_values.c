#include "parsers/events/field_values.h"

#include "parsers/base/number.h"
#include "parsers/events/pairs.h"

/* The `fields` option prints a number in brackets, after its hex, symbol or character, if any. */
static bool take_bracketed(struct span *s, int64_t *value)
{
    struct span rest = *s;
    int64_t number;
    if (!span_take_char(&rest, '(') || !take_integer(&rest, &number) || !span_take_char(&rest, ')'))
        return false;
    *s = rest;
    *value = number;
    return true;
}

bool take_field_number(struct span *s, enum field_type type, int64_t *value)
{
    bool has_prefix = span_starts_with(*s, SPAN("0x"));
    uint64_t digits;
    if (type == FIELD_HEX && take_hex(s, &digits))
        *value = (int64_t)digits;
    else if (type == FIELD_HEX || !take_integer(s, value))
        return take_bracketed(s, value);

    struct span rest = *s;
    if (has_prefix && span_take_char(&rest, ' ') && take_bracketed(&rest, value))
        *s = rest;
    if (type == FIELD_SHORT && *value <= UINT16_MAX && *value > INT16_MAX)
        *value = (int16_t)*value;
    if (type == FIELD_DEVICE && s->size > 1 && s->at[0] == ',' && is_digit(s->at[1])) {
        *s = span_skip(*s, 1);
        if (!take_decimal(s, &digits) || digits >> DEVICE_MINOR_BITS || (uint64_t)*value >> 32)
            return false;
        *value = *value << DEVICE_MINOR_BITS | (int64_t)digits;
    }
    return true;
}

static bool read_number(struct span text, enum field_type type, int64_t *number)
{
    struct span rest = text;
    if (take_field_number(&rest, type, number) && (!rest.size || *rest.at == ' ' || *rest.at == ','))
        return true;
    const char *bracket = span_find_last(text, '(');
    rest = bracket ? span_between(bracket, span_end(text)) : SPAN("");
    return take_bracketed(&rest, number) && !rest.size;
}

struct span unwrap_field_text(struct span text)
{
    struct span inner = text;
    int64_t number;
    if (!span_ends_with(text, SPAN(")")) || !span_take_char(&inner, '(') || !take_integer(&inner, &number))
        return text;
    if (inner.size == 1)
        return (struct span){text.at + 1, text.size - 2};
    return span_starts_with(text, SPAN("(0x")) && span_take_char(&inner, ':')
               ? (struct span){inner.at, inner.size - 1}
               : text;
}

bool read_field_value(struct span text, const struct field *field, union field_value *value)
{
    if (field_is_number(field->type))
        return read_number(text, field->type, &value->number);
    if (field->type != FIELD_TEXT)
        text = unwrap_field_text(text);
    if (field->type == FIELD_TEXT || field->type == FIELD_PHRASE) {
        value->text = text;
    } else {
        struct span rest = text, word = span_take_until(&rest, ' ');
        word.size -= span_ends_with(word, SPAN(","));
        value->text = take_symbol_address(&text, word);
    }
    return true;
}

struct span without_added_fields(struct span text)
{
    struct span name = before_pairs(text);
    name.size -= name.size < text.size && span_ends_with(name, SPAN(","));
    return name;
}
