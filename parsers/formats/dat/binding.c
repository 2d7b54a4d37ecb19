#include "parsers/formats/dat/binding.h"

#include "parsers/formats/dat/members.h"
#include "parsers/formats/dat/payload.h"
#include "parsers/formats/dat/printer.h"

#include <inttypes.h>

/* Labels past these limits are printed each time. */
enum { KEPT_LABELS = 1 << 16, KEPT_LABEL_SIZE = 512 };

enum transfer { TRANSFER_NUMBER, TRANSFER_TEXT, TRANSFER_POINTER, TRANSFER_LABEL, TRANSFER_IMPOSSIBLE };

struct bound_field {
    struct member member;
    uint8_t field;
    uint8_t transfer; /* enum transfer */
};

struct binding {
    struct span name;
    const struct known_event *type;
    bool by_printing; /* the members do not map onto the fields, so the printed text is parsed */
    uint16_t present;
    size_t count;
    struct bound_field fields[EVENT_MAX_FIELDS];

    /* For a format that is bound as a marker, but whose records are not all markers. */
    const struct member *ip;
    uint64_t marker_ip;
    bool seen_marker;
};

static const struct member *member_for(const struct format *format, const struct field *field)
{
    const struct member *member = NULL;
    for (struct span names = span_of(field->raw ? field->raw : field->name); names.size && !member;)
        member = format_member(format, span_take_until(&names, '|'));
    return member;
}

static enum transfer transfer_for(enum field_type type, const struct member *member)
{
    if (member->shape != SHAPE_NUMBER)
        return member->is_text && !field_is_number(type) ? TRANSFER_TEXT : TRANSFER_IMPOSSIBLE;
    if (field_is_number(type))
        return TRANSFER_NUMBER;
    if (type == FIELD_POINTER)
        return TRANSFER_POINTER;
    return field_is_label(type) ? TRANSFER_LABEL : TRANSFER_IMPOSSIBLE;
}

static void bind(struct binding *binding, const struct decoder *decoder, const struct format *format)
{
    bool vendor_marker =
        span_equals(format->name, SPAN(MARKER_EVENT)) || span_equals(format->name, SPAN("0"));
    *binding =
        (struct binding){vendor_marker || payload_may_be_marker(format) ? SPAN(MARKER_EVENT) : format->name};
    binding->type = decoder_find(decoder, binding->name);
    binding->by_printing = vendor_marker;
    binding->ip = format_member(format, SPAN("ip"));
    for (uint8_t i = 0; binding->type && i < EVENT_MAX_FIELDS; i++) {
        const struct field *field = &binding->type->layout->fields[i];
        if (!field->name)
            continue;
        const struct member *member = member_for(format, field);
        if (!member && field->optional)
            continue;
        enum transfer transfer = member ? transfer_for(field->type, member) : TRANSFER_IMPOSSIBLE;
        if (transfer == TRANSFER_IMPOSSIBLE) {
            binding->by_printing = true;
            return;
        }
        binding->fields[binding->count++] = (struct bound_field){*member, i, (uint8_t)transfer};
        binding->present |= 1 << i;
    }
}

static bool keep(struct span *text, struct arena *scratch, struct job *job)
{
    *text = arena_copy(scratch, *text);
    return text->at || job_no_memory(job);
}

static bool decode_printed(struct dat_file *file, struct format *format, struct event *event,
                           struct arena *scratch, struct job *job)
{
    buffer_clear(&file->printed);
    if (!job_continues(job) || !payload_append(file, format, event->payload, &file->printed, job))
        return false;
    struct span text = buffer_span(&file->printed);
    if (!keep(&text, scratch, job))
        return false;
    decode_payload(event, text);
    return true;
}

/* Learns the word for a number by printing a record that has it. The result lies in file->printed. */
static bool print_label(struct dat_file *file, struct format *format, const struct event *event,
                        const struct bound_field *bound, struct span *label, struct job *job)
{
    struct buffer *text = &file->printed;
    struct event parsed = {.type = event->type, .name = event->name};
    buffer_clear(text);
    if (job_continues(job) && printer_print(file->printer, format, event->payload, text, job))
        decode_payload(&parsed, without_terminator(buffer_span(text)));
    if (job->status != JOB_OK)
        return false;
    if (text->failed)
        return job_no_memory(job);
    if (!parsed.malformed && event_has(&parsed, bound->field)) {
        *label = event_text(&parsed, bound->field);
        return true;
    }

    const struct member *member = &bound->member;
    uint64_t value = member_load(format, member, event->payload.at + member->offset);
    bool may_be_function = member->size == format->long_size && !member->is_signed;
    struct symbol symbol;
    if (may_be_function && !dat_load_symbols(file, job))
        return false;
    buffer_clear(text);
    if (may_be_function && symbol_at(&file->kallsyms, value, &symbol))
        buffer_append(text, symbol.name);
    else if (member->is_signed)
        buffer_append_integer(text, (int64_t)value);
    else
        buffer_printf(text, "%" PRIu64, value);
    *label = buffer_span(text);
    return !text->failed || job_no_memory(job);
}

static bool set_label(struct dat_file *file, struct format *format, struct event *event,
                      const struct bound_field *bound, uint64_t value, struct arena *scratch, struct job *job)
{
    struct span *label = &event->fields[bound->field].text;
    struct recent_label *recent =
        &file->recent_labels[hash_mix(format->id, value) % COUNT_OF(file->recent_labels)];
    if (recent->field == bound && recent->value == value) {
        *label = recent->text;
        return true;
    }
    struct map_key key = {value, format->id, bound->field};
    string_id id = map_get(&file->label_ids, key);
    if (id == NO_STRING) {
        if (!print_label(file, format, event, bound, label, job))
            return false;
        if (file->label_ids.count == KEPT_LABELS || label->size > KEPT_LABEL_SIZE)
            return keep(label, scratch, job);
        id = strings_intern(&file->labels, *label);
        if (id == NO_STRING || !map_put(&file->label_ids, key, id))
            return job_no_memory(job);
    }
    *label = strings_text(&file->labels, id);
    *recent = (struct recent_label){bound, value, *label};
    return true;
}

static bool set_pointer(struct span *text, uint64_t address, struct arena *scratch, struct job *job)
{
    char digits[sizeof "0x" + 16], *end = digits + sizeof digits, *at = end;
    do {
        *--at = "0123456789abcdef"[address % 16];
        address /= 16;
    } while (address);
    *--at = 'x';
    *--at = '0';
    *text = span_between(at, end);
    return keep(text, scratch, job);
}

static bool decode_members(struct dat_file *file, struct format *format, struct event *event,
                           struct arena *scratch, struct job *job)
{
    const struct binding *binding = format->binding;
    for (const struct bound_field *bound = binding->fields; bound < binding->fields + binding->count;
         bound++) {
        union field_value *field = &event->fields[bound->field];
        struct span bytes;
        if (!member_bytes(format, &bound->member, event->payload, &bytes)) {
            event->malformed = true;
            return true;
        }
        if (bound->transfer == TRANSFER_TEXT) {
            field->text = format->role == ROLE_PRINT ? without_terminator(bytes) : until_nul(bytes);
            continue;
        }
        uint64_t value = member_load(format, &bound->member, bytes.at);
        if (bound->transfer == TRANSFER_NUMBER)
            field->number = (int64_t)value;
        else if (bound->transfer == TRANSFER_LABEL
                     ? !set_label(file, format, event, bound, value, scratch, job)
                     : !set_pointer(&field->text, value, scratch, job))
            return false;
    }
    event->present = binding->present;
    return true;
}

/* Check the job afterwards. */
static bool is_marker(struct dat_file *file, const struct format *format, struct span record, struct job *job)
{
    struct binding *binding = format->binding;
    uint64_t ip;
    if (!member_address(format, binding->ip, record, &ip))
        return format->role == ROLE_PRINT;
    if (binding->seen_marker && ip == binding->marker_ip)
        return true;
    if (!dat_load_symbols(file, job) || !payload_is_marker(file, format, ip))
        return false;
    binding->seen_marker = true;
    binding->marker_ip = ip;
    return true;
}

bool binding_apply(struct dat_file *file, struct format *format, struct event *event, bool decode,
                   struct arena *scratch, struct job *job)
{
    if (!format->binding) {
        format->binding = arena_alloc(&file->formats.storage, sizeof *format->binding);
        if (!format->binding)
            return job_no_memory(job);
        bind(format->binding, file->decoder, format);
    }
    if (payload_may_be_marker(format) && !is_marker(file, format, event->payload, job)) {
        event->name = format->name;
        return job->status == JOB_OK;
    }
    const struct binding *binding = format->binding;
    event->name = binding->name;
    if (!decode || !binding->type)
        return true;
    event->type = binding->type;
    bool decoded = binding->by_printing ? decode_printed(file, format, event, scratch, job)
                                        : decode_members(file, format, event, scratch, job);
    return decoded && (event_name_labels(event, UNKNOWN_RELEASE, scratch) || job_no_memory(job));
}
