#include "parsers/events/layout_values.h"

#include "parsers/base/number.h"

struct value device_value(struct values *values, int64_t device)
{
    char text[48], *end = text + sizeof text;
    char *at = print_decimal_backward(end, (uint64_t)device & ((1U << DEVICE_MINOR_BITS) - 1));
    *--at = ',';
    at = print_decimal_backward(at, (uint64_t)device >> DEVICE_MINOR_BITS);
    return text_value(values_keep(values, span_between(at, end)));
}

struct value device_or_text(struct values *out, struct span text)
{
    struct span rest = text;
    uint64_t major, minor;
    bool bracketed = span_take_char(&rest, '(');
    bool is_device = take_decimal(&rest, &major) &&
                     (span_take_char(&rest, ',') || span_take_char(&rest, ':')) &&
                     take_decimal(&rest, &minor) && span_equals(rest, bracketed ? SPAN(")") : SPAN("")) &&
                     !((major | minor) >> DEVICE_MINOR_BITS);
    return is_device ? device_value(out, (int64_t)(major << DEVICE_MINOR_BITS | minor)) : text_value(text);
}

/* A member that is printed twice gives its name to the first, and the second goes by its printed key. */
static struct span column_name(const struct event *event, int number)
{
    const struct field *fields = event->type->layout->fields;
    struct span member = field_member(&fields[number]);
    for (int i = 0; fields[number].raw && i < number; i++) {
        if (event_has(event, i) && span_equals(member, field_member(&fields[i])))
            member.size = 0;
    }
    return member.size ? member : span_of(fields[number].name);
}

void values_add_layout_fields(struct values *values, const struct event *event)
{
    for (unsigned left = event->present; left; left &= left - 1) {
        int i = __builtin_ctz(left);
        const struct field *field = &event->type->layout->fields[i];
        struct span name = column_name(event, i), key = field->raw ? span_of(field->name) : SPAN("");
        if (!values_want(values, name))
            continue;
        struct value value = field->type == FIELD_DEVICE    ? device_value(values, event_number(event, i))
                             : field_is_number(field->type) ? integer_value(event_number(event, i))
                                                            : text_value(event_text(event, i));
        values_add_with_key(values, name, span_equals(key, name) ? SPAN("") : key, value);
    }
}
