/* An event's fields, from its printed payload. */
#include "parsers/events/field_values.h"
#include "parsers/events/layout_values.h"
#include "parsers/events/printed_args.h"
#include "parsers/formats/text/body.h"
#include "parsers/formats/text/payload_forms.h"
#include "parsers/formats/text/reader.h"

#include <inttypes.h>

/* A copy of an event, with the fields of its family. */
struct decoded {
    struct event event;
    union field_value fields[EVENT_MAX_FIELDS];
    bool whole; /* they account for all that was printed */
};

static bool decode(const struct event *event, struct decoded *decoded)
{
    decoded->event = *event;
    decoded->event.type = describer_of(event->schema);
    decoded->event.fields = decoded->fields;
    decoded->whole = decoded->event.type && decode_payload(&decoded->event, event->payload);
    return decoded->event.type && !decoded->event.malformed;
}

/* For spellings that print no keys, the family's own fields stand in. */
static void add_declared_args(struct values *out, const struct event *event)
{
    struct decoded decoded;
    if (span_equals(event_name(event), SPAN(MARKER_EVENT)) || !decode(event, &decoded))
        return;
    for (int i = 0; i < EVENT_MAX_FIELDS; i++) {
        const struct field *field = &decoded.event.type->layout->fields[i];
        if (!event_has(&decoded.event, i))
            continue;
        struct value value = field_is_number(field->type) ? integer_value(event_number(&decoded.event, i))
                                                          : text_value(event_text(&decoded.event, i));
        values_add(out, span_of(field->name), value);
        if (field->args_key)
            values_add(out, span_of(field->args_key), value);
    }
}

/* Only its family knows that a number such as clone_flags=1200000 is hexadecimal. */
static void correct_hexadecimal_args(struct values *out, const struct event *event)
{
    const struct known_event *known = describer_of(event->schema);
    for (unsigned i = 0; known && i < known->field_count; i++) {
        const struct field *field = &known->layout->fields[i];
        struct decoded decoded;
        if (field->type != FIELD_HEX || !decode(event, &decoded) || !event_has(&decoded.event, (int)i))
            continue;
        for (struct named_value *arg = out->all.items; arg < out->all.items + out->all.count; arg++) {
            if (span_equals(arg->name, span_of(field->name)))
                arg->value = integer_value(event_number(&decoded.event, (int)i));
        }
    }
}

/* For an event that no family knows, and that prints "dev 8,0 ino 12" or "fd: 5". */
static void add_other_forms(struct values *out, const struct event *event)
{
    struct span name = event_name(event);
    if (describer_of(event->schema) || is_stack_event(name) || is_print_event(name) ||
        span_equals(name, SPAN(FUNCTION_EVENT)))
        return;
    values_add_printed(out, event->payload);
    for (size_t i = 0; i < out->all.count; i++)
        out->all.items[i].value = printed_arg(out->all.items[i].value.text);
}

static bool is_free_text(struct span key)
{
    return span_ends_with(key, SPAN("comm")) || span_ends_with(key, SPAN("name"));
}

/* The `fields` option ends a number with its decimal in brackets. This takes that off. */
static bool take_final_decimal(struct span *text, int64_t *number)
{
    const char *bracket = span_ends_with(*text, SPAN(")")) ? span_find_last(*text, '(') : NULL;
    if (!bracket || !parse_integer(span_between(bracket + 1, span_end(*text) - 1), number))
        return false;
    *text = span_trim_right(span_between(text->at, bracket));
    return true;
}

/* What can follow a number without being part of its value: a constant's name, a unit in brackets, or other
 * numbers with a word before each, as in "2 from 0:0 to 188:0". */
static bool is_remark(struct span text)
{
    struct span rest = text, word = span_take_word(&rest);
    if (word.size && !rest.size)
        return *word.at >= 'A' && *word.at <= 'Z' && span_find_char(word, '_');
    if (span_take_char(&text, '['))
        return span_take_word(&text).size && span_equals(text, SPAN("]"));
    while (span_take_word(&text).size && span_take_char(&text, ' ') && text.size && is_digit(*text.at)) {
        span_take_until(&text, ' ');
        if (!text.size)
            return true;
    }
    return false;
}

/* "func+0x10/0x80 [module]" and "func [module]" give "func". */
static struct span without_symbol_details(struct span key, struct span text)
{
    struct span rest = text, name = symbol_name(text);
    uint64_t offset, size;
    rest = span_skip(rest, name.size);
    bool has_offset = span_take_char(&rest, '+') && take_hex(&rest, &offset) && span_take_char(&rest, '/') &&
                      take_hex(&rest, &size);
    bool has_module = span_starts_with(rest, SPAN(" [")) && span_ends_with(rest, SPAN("]"));
    return (has_offset ? has_module || !rest.size : has_module && !is_free_text(key)) && name.size &&
                   !is_digit(*name.at)
               ? name
               : text;
}

static struct value printed_value(struct values *out, struct span key, struct span text, bool is_argument,
                                  bool hexadecimal)
{
    uint64_t number;
    int64_t decimal;
    struct span rest = text;
    /* With the `verbose` option, a comma and the next argument's type follow. */
    if (hexadecimal && take_hex(&rest, &number) && (!rest.size || *rest.at == ' ' || *rest.at == ','))
        return integer_value((int64_t)number);
    if (is_argument && take_integer(&rest, &decimal) && span_starts_with(rest, SPAN(" \"")))
        return integer_value(decimal);
    bool is_device = span_ends_with(key, SPAN("dev"));
    rest = text;
    if (!is_free_text(key) && take_final_decimal(&rest, &decimal)) {
        struct span symbol = without_symbol_details(key, rest);
        if (symbol.size < rest.size)
            return text_value(symbol);
        if (!rest.size || (span_starts_with(rest, SPAN("0x")) && take_hex(&rest, &number) && !rest.size))
            return is_device ? device_value(out, (uint32_t)decimal) : integer_value(decimal);
    }
    rest = text;
    struct span first = span_take_until(&rest, ' ');
    if (rest.size && !is_free_text(key) && parse_integer(first, &decimal) && is_remark(rest))
        return text_value(first);
    if (is_device)
        return device_or_text(out, text);
    text = span_starts_with(text, SPAN("(0x")) ? unwrap_field_text(text) : text;
    out->failed |= !restore_raw_array(&text, &out->scratch);
    return text_value(without_symbol_details(key, text));
}

static bool is_declared(const struct event *decoded, struct span key)
{
    const struct event_layout *layout = decoded->type->layout;
    unsigned fields = layout_fields_of_member(layout, key);
    for (unsigned i = 0; i < decoded->type->field_count; i++)
        fields |= (unsigned)span_equals(key, span_of(layout->fields[i].name)) << i;
    return fields & decoded->present;
}

/* Adds what is printed besides the family's fields, if it has any. */
static void add_printed_fields(struct values *out, const struct event *event, const struct event *decoded)
{
    size_t first = out->all.count, kept = first;
    enum payload_form form = values_add_printed(out, event->payload);
    bool are_arguments = form == FORM_COLONS && span_starts_with(event_name(event), SPAN("sys_enter_"));
    /* In Linux 7.2, openat has a printer of its own, which names the flags and writes numbers in decimal. */
    bool hexadecimal = are_arguments && !span_find(event->payload, SPAN(", flags: O_"));
    /* A family's positional fields can look like keys and values. */
    bool trusted = !decoded || !decoded->present || form == FORM_EQUALS;
    for (size_t i = first; i < out->all.count; i++) {
        struct named_value named = out->all.items[i];
        if (decoded && is_declared(decoded, named.name)) {
            trusted = true;
        } else if (values_want(out, named.name)) {
            named.value = printed_value(out, named.name, named.value.text, are_arguments, hexadecimal);
            out->all.items[kept++] = named;
        }
    }
    out->all.count = trusted ? kept : first;
}

/* "NR 202 (55bc0a80b160, 80, 2, 0, 0, 0)" is the struct's `id` and `args`. False for any other event. */
static bool add_raw_syscall(struct values *out, const struct event *event, enum value_type list_type)
{
    struct span rest = event->payload;
    int64_t id;
    if (!span_equals(event_name(event), SPAN("sys_enter")) || !span_take(&rest, SPAN("NR ")) ||
        !take_integer(&rest, &id))
        return false;
    values_add(out, SPAN("id"), integer_value(id));
    struct buffer list = {0};
    const char *quote = list_type == VALUE_JSON ? "\"" : "";
    for (uint64_t argument;
         span_take(&rest, list.size ? SPAN(", ") : SPAN(" (")) && take_hex(&rest, &argument);) {
        buffer_append_char(&list, list.size ? ',' : '[');
        if (argument > INT64_MAX) /* as from a trace.dat */
            buffer_printf(&list, "%s0x%" PRIx64 "%s", quote, argument, quote);
        else
            buffer_append_integer(&list, (int64_t)argument);
    }
    if (list.size) {
        buffer_append_char(&list, ']');
        values_add(out, SPAN("args"),
                   (struct value){list_type, .text = values_keep(out, buffer_span(&list))});
    }
    out->failed |= list.failed;
    buffer_free(&list);
    return true;
}

bool text_raw_fields(struct reader *reader, const struct event *event, struct values *out, struct job *job)
{
    (void)reader;
    if (span_starts_with(event_name(event), SPAN("sys_enter_")) &&
        !span_starts_with(event->payload, SPAN("__syscall_nr="))) {
        add_printed_fields(out, event, NULL);
        for (struct named_value *arg = out->all.items; arg < out->all.items + out->all.count; arg++)
            arg->value = arg->value.type == VALUE_TEXT ? printed_arg(arg->value.text) : arg->value;
    } else if (!add_raw_syscall(out, event, VALUE_JSON)) {
        values_add_pairs(out, event->payload);
        if (out->all.count)
            correct_hexadecimal_args(out, event);
        else
            add_declared_args(out, event);
        if (!out->all.count)
            add_other_forms(out, event);
    }
    return !out->failed || job_no_memory(job);
}

bool text_typed_fields(struct reader *reader, const struct event *event, struct values *out, struct job *job)
{
    (void)reader;
    struct decoded decoded;
    bool known = decode(event, &decoded);
    if (known) {
        out->failed |= !finish_printed_fields(&decoded.event, &out->scratch);
        values_add_layout_fields(out, &decoded.event);
    }
    bool has_all = out->wanted && out->all.count == out->wanted_count;
    if (!decoded.whole && !has_all && !is_stack_event(event_name(event)) &&
        !add_raw_syscall(out, event, VALUE_TEXT))
        add_printed_fields(out, event, known ? &decoded.event : NULL);
    return !out->failed || job_no_memory(job);
}
