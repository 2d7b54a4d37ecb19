#include "parsers/formats/perfetto/event_fields.h"

#include "parsers/events/layout_values.h"
#include "parsers/events/memory_names.h"
#include "parsers/events/printed_args.h"
#include "parsers/formats/perfetto/markers.h"
#include "parsers/formats/perfetto/templates.h"

#include <inttypes.h>

/* An event, read again from its payload. */
struct shown_event {
    struct perfetto_reader *reader;
    const struct event_kind *kind;
    uint32_t generation;
    struct span body;
    struct message fields;
    struct values *out;
};

static void start(struct shown_event *shown, struct reader *reader, const struct event *event,
                  struct values *out)
{
    struct payload_head head;
    memcpy(&head, event->payload.at, sizeof head);
    shown->reader = (struct perfetto_reader *)reader;
    shown->kind = head.kind;
    shown->generation = head.generation;
    shown->body = span_skip(event->payload, sizeof head);
    shown->out = out;
    message_read(&shown->fields, shown->body);
    buffer_clear(&shown->reader->text);
}

static bool has_field(const struct shown_event *shown, unsigned number)
{
    enum encoding encoding = shown->kind->fields[number - 1].encoding;
    bool has_bytes = message_has_bytes(&shown->fields, number);
    if (encoding == STRING || encoding == BYTES)
        return has_bytes;
    return encoding != UNUSED &&
           (message_has_number(&shown->fields, number) || (encoding == REPEATED && has_bytes));
}

/* Takes what has been built in the reader's `text`. */
static struct value built_value(const struct shown_event *shown, enum value_type type)
{
    struct buffer *text = &shown->reader->text;
    struct value value = {type, .text = values_keep(shown->out, buffer_span(text))};
    shown->out->failed |= text->failed;
    buffer_clear(text);
    return value;
}

static struct value list_value(const struct shown_event *shown, unsigned number, enum value_type type)
{
    struct buffer *text = &shown->reader->text;
    struct wire_numbers numbers = wire_numbers_of(shown->body, number);
    buffer_append_char(text, '[');
    for (uint64_t value; wire_take_number(&numbers, &value);)
        buffer_printf(text, text->size > 1 ? ",%" PRIu64 : "%" PRIu64, value);
    buffer_append_char(text, ']');
    return built_value(shown, type);
}

static struct value hex_value(const struct shown_event *shown, struct span bytes)
{
    for (size_t i = 0; i < bytes.size; i++)
        buffer_printf(&shown->reader->text, "%02x", (uint8_t)bytes.at[i]);
    return built_value(shown, VALUE_TEXT);
}

/* The numbers of symbols are small. A large one is an address, in a member that Perfetto left alone. */
static bool is_address(uint64_t number)
{
    return number > INT32_MAX;
}

static struct value function_value(const struct shown_event *shown, uint64_t number)
{
    struct span name =
        interned_text(&file_of(shown->reader)->interned, shown->generation, INTERNED_KERNEL_SYMBOL, number);
    if (name.size || !is_address(number))
        return name.size ? text_value(name) : (struct value){VALUE_NULL};
    buffer_printf(&shown->reader->text, "0x%" PRIx64, number);
    return built_value(shown, VALUE_TEXT);
}

/* A number for which the file has nothing better stays as it is. */
static struct value stored_value(const struct shown_event *shown, unsigned number, bool for_json)
{
    const struct kind_field *field = &shown->kind->fields[number - 1];
    uint64_t value = message_number(&shown->fields, number);
    if (field->encoding == STRING)
        return text_value(message_bytes(&shown->fields, number));
    if (field->encoding == BYTES)
        return hex_value(shown, message_bytes(&shown->fields, number));
    if (field->encoding == REPEATED)
        return list_value(shown, number, for_json ? VALUE_JSON : VALUE_TEXT);
    if (field->meaning == MEANS_FUNCTION)
        return function_value(shown, value);
    if (field->meaning == MEANS_NOTHING && !is_address(value))
        return (struct value){VALUE_NULL};
    if (!for_json || field->encoding == SIGNED || value <= INT64_MAX)
        return integer_value((int64_t)value);
    buffer_printf(&shown->reader->text, "%" PRIu64, value);
    return built_value(shown, VALUE_JSON);
}

static struct value label_value(const struct shown_event *shown, const struct known_event *type, int field,
                                uint64_t number)
{
    union field_value fields[EVENT_MAX_FIELDS];
    struct event event = {.type = type, .fields = fields};
    for (size_t i = 0; i < shown->kind->bound_count; i++)
        event.present |=
            (uint16_t)(has_field(shown, shown->kind->bound[i].number) << shown->kind->bound[i].field);
    shown->out->failed |= !event_set_label(&event, field, (int64_t)number, file_of(shown->reader)->release,
                                           &shown->out->scratch);
    return text_value(event_text(&event, field));
}

static struct value typed_value(const struct shown_event *shown, unsigned number)
{
    static const struct event_layout gfp_layout = {
        .fields = {{"gfp_flags", FIELD_LABEL, .names = &gfp_names}}};
    static const struct known_event any_allocation = {.layout = &gfp_layout};
    const struct kind_field *field = &shown->kind->fields[number - 1];
    uint64_t value = message_number(&shown->fields, number);
    if (!has_field(shown, number))
        return (struct value){VALUE_NULL};
    if (field->meaning == MEANS_LABEL)
        return label_value(shown, shown->kind->type, field->column, value);
    if (field->meaning == MEANS_GFP)
        return label_value(shown, &any_allocation, 0, value);
    return field->meaning == MEANS_DEVICE ? device_value(shown->out, kernel_device(value))
                                          : stored_value(shown, number, false);
}

static void add_typed(const struct shown_event *shown, unsigned number)
{
    const struct kind_field *field = &shown->kind->fields[number - 1];
    const struct field *column = field->column < 0 ? NULL : &shown->kind->type->layout->fields[field->column];
    struct span name = column ? field_member(column) : field->name,
                key = column ? span_of(column->name) : name;
    /* What every kernel prints is a column even where Perfetto drops it. */
    bool is_expected =
        column && span_equals(name, field->name) && (!column->optional || field->meaning == MEANS_LABEL);
    if ((has_field(shown, number) || is_expected) &&
        (values_want(shown->out, name) || values_want(shown->out, key)))
        values_add_with_key(shown->out, name, span_equals(key, name) ? SPAN("") : key,
                            typed_value(shown, number));
}

/* A member that the kernel prints twice, as softirq's `vec=1 [action=TIMER]`, has a second value. */
static void add_second_labels(const struct shown_event *shown)
{
    const struct event_kind *kind = shown->kind;
    for (const struct bound_field *bound = kind->bound; bound < kind->bound + kind->bound_count; bound++) {
        if (bound->transfer != TRANSFER_LABEL || bound->field == kind->fields[bound->number - 1].column)
            continue;
        struct span key = span_of(kind->type->layout->fields[bound->field].name);
        if (has_field(shown, bound->number) && values_want(shown->out, key))
            values_add(
                shown->out, key,
                label_value(shown, kind->type, bound->field, message_number(&shown->fields, bound->number)));
    }
}

bool event_typed_fields(struct reader *reader, const struct event *event, struct values *out, struct job *job)
{
    struct shown_event shown;
    start(&shown, reader, event, out);
    if (shown.kind->role != ROLE_ORDINARY) {
        struct buffer *text = &shown.reader->text;
        values_add(out, SPAN("buf"),
                   text_value(values_keep(out, marker_text(shown.kind, &shown.fields, text))));
        out->failed |= text->failed;
    } else {
        for (unsigned number = 1; number <= shown.kind->field_count; number++)
            add_typed(&shown, number);
        add_second_labels(&shown);
    }
    return !out->failed || job_no_memory(job);
}

bool event_raw_fields(struct reader *reader, const struct event *event, struct values *out, struct job *job)
{
    struct shown_event shown;
    start(&shown, reader, event, out);
    if (shown.kind->role == ROLE_MARKER)
        values_add_pairs(out, marker_text(shown.kind, &shown.fields, NULL));
    for (unsigned number = 1; shown.kind->role != ROLE_MARKER && number <= shown.kind->field_count;
         number++) {
        struct value value =
            has_field(&shown, number) ? stored_value(&shown, number, true) : (struct value){0};
        if (value.type != VALUE_NULL)
            values_add(out, shown.kind->fields[number - 1].name, value);
    }
    return !out->failed || job_no_memory(job);
}

bool event_payload(struct reader *reader, const struct event *event, struct buffer *out, struct job *job)
{
    struct values *values = &((struct perfetto_reader *)reader)->values;
    struct payload_head head;
    memcpy(&head, event->payload.at, sizeof head);
    values_clear(values);
    if (!event_typed_fields(reader, event, values, job))
        return false;
    if (head.kind->role == ROLE_ORDINARY)
        print_event(event_name(event), values, out);
    else
        buffer_append(out, values->all.items[0].value.text);
    return !out->failed || job_no_memory(job);
}
