#include "parsers/formats/text/args.h"

#include "parsers/base/json.h"
#include "parsers/base/number.h"
#include "parsers/events/pairs.h"
#include "parsers/formats/text/body.h"

enum { POINTER_DIGITS = 16 };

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

static void append_value(struct buffer *out, struct span key, struct span value)
{
    char name[RAW_ARRAY_SIZE];
    size_t name_size;
    if (span_ends_with(key, SPAN("comm"))) {
        json_append_string(out,
                           raw_array_text(value, name, &name_size) ? (struct span){name, name_size} : value);
        return;
    }
    /* Some events put a comma between their fields. */
    struct span bare = {value.at, value.size - span_ends_with(value, SPAN(","))};
    bool hashed_pointer = bare.size == POINTER_DIGITS && span_starts_with(bare, SPAN("00000000"));
    int64_t integer;
    uint64_t unsigned_integer;
    struct span rest = bare;
    if (!hashed_pointer && parse_integer(bare, &integer))
        buffer_append_integer(out, integer);
    else if (is_json_fraction(bare) ||
             (take_decimal(&rest, &unsigned_integer) && !rest.size && *bare.at != '0'))
        buffer_append(out, bare);
    else if (value.size)
        json_append_string(out, value);
    else
        buffer_append(out, SPAN("null"));
}

static void append_field(const struct event *event, int field, const char *key, struct buffer *out)
{
    json_append_key(out, span_of(key));
    if (field_is_number(event->type->layout->fields[field].type))
        buffer_append_integer(out, event_number(event, field));
    else
        json_append_string(out, event_text(event, field));
}

/* For spellings that print no keys, the family's own fields stand in. */
static void append_declared_fields(const struct decoder *decoder, struct event event, struct buffer *out)
{
    event.type = decoder_find(decoder, event.name);
    if (!event.type || span_equals(event.name, SPAN(MARKER_EVENT)))
        return;
    decode_payload(&event, event.payload);
    for (int i = 0; !event.malformed && i < EVENT_MAX_FIELDS; i++) {
        const struct field *field = &event.type->layout->fields[i];
        if (event_has(&event, i))
            append_field(&event, i, field->name, out);
        if (event_has(&event, i) && field->args_key)
            append_field(&event, i, field->args_key, out);
    }
}

void text_append_args(const struct decoder *decoder, const struct event *event, struct buffer *out)
{
    buffer_append_char(out, '{');
    struct span rest = event->payload;
    bool any = false;
    for (struct pair pair; take_pair(&rest, &pair); any = true) {
        json_append_key(out, pair.key);
        append_value(out, pair.key, pair.value);
    }
    if (!any)
        append_declared_fields(decoder, *event, out);
    buffer_append_char(out, '}');
}
