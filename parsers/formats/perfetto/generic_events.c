#include "parsers/formats/perfetto/generic_events.h"

static enum outcome find_kind(struct perfetto_reader *reader, const struct event_kind **kind)
{
    *kind = reader->text.failed
                ? NULL
                : kind_of_signature(&file_of(reader)->kinds, &reader->kinds, buffer_span(&reader->text));
    return *kind ? READ_WHOLE : READ_NO_MEMORY;
}

/* From the type in a protobuf descriptor. */
static enum encoding encoding_of(uint64_t type)
{
    enum { INT64 = 3, INT32 = 5, TEXT = 9, RAW = 12 };
    return type == INT64 || type == INT32 ? SIGNED : type == TEXT ? STRING : type == RAW ? BYTES : UNSIGNED;
}

enum outcome describe_event(struct perfetto_reader *reader, struct span descriptor)
{
    enum {
        NUMBER = 1,
        MESSAGE,
        MESSAGE_NAME = 1,
        MESSAGE_FIELD,
        FIELD_NAME = 1,
        FIELD_NUMBER = 3,
        FIELD_TYPE = 5
    };
    struct message outer, inner, field, names;
    if (!message_read(&outer, descriptor) || !message_read(&inner, message_bytes(&outer, MESSAGE)))
        return READ_DAMAGED;
    enum encoding encodings[MESSAGE_FIELDS];
    names.numbers = names.texts = 0;
    struct wire wire = wire_of(message_bytes(&outer, MESSAGE));
    for (struct span bytes; wire_take_bytes(&wire, MESSAGE_FIELD, &bytes);) {
        if (!message_read(&field, bytes))
            return READ_DAMAGED;
        uint64_t number = message_number(&field, FIELD_NUMBER);
        if (number < MESSAGE_FIELDS) {
            message_set_bytes(&names, (unsigned)number, message_bytes(&field, FIELD_NAME));
            encodings[number] = encoding_of(message_number(&field, FIELD_TYPE));
        }
    }
    buffer_clear(&reader->text);
    signature_add_name(&reader->text, message_bytes(&inner, MESSAGE_NAME));
    for (unsigned i = 1; i < MESSAGE_FIELDS && names.texts >> i; i++)
        signature_add_field(&reader->text, message_bytes(&names, i),
                            message_has_bytes(&names, i) ? encodings[i] : UNUSED);
    struct described_event described = {(uint32_t)message_number(&outer, NUMBER)};
    bool added = find_kind(reader, &described.kind) == READ_WHOLE &&
                 VEC_PUSH(&reader->described, described) &&
                 map_put(&reader->described_positions, (struct map_key){described.number},
                         (uint32_t)reader->described.count);
    return added ? READ_WHOLE : READ_NO_MEMORY;
}

/* A position may be left over from an earlier bundle. */
static const struct event_kind *described_kind(const struct perfetto_reader *reader, uint32_t number)
{
    uint32_t position = map_get(&reader->described_positions, (struct map_key){number}) - 1;
    return position < reader->described.count && reader->described.items[position].number == number
               ? reader->described.items[position].kind
               : NULL;
}

/* The older form, in which each event names itself and its fields. */
static bool sign_named_event(struct buffer *signature, struct span body, struct message *fields)
{
    enum { NAME = 1, FIELD, FIELD_STRING, FIELD_SIGNED, FIELD_UNSIGNED };
    struct message part;
    if (!message_read(&part, body))
        return false;
    signature_add_name(signature, message_bytes(&part, NAME));
    struct wire wire = wire_of(body);
    struct span bytes;
    for (unsigned number = 1; number < MESSAGE_FIELDS && wire_take_bytes(&wire, FIELD, &bytes); number++) {
        if (!message_read(&part, bytes))
            return false;
        enum encoding encoding = message_has_bytes(&part, FIELD_STRING)    ? STRING
                                 : message_has_number(&part, FIELD_SIGNED) ? SIGNED
                                                                           : UNSIGNED;
        unsigned value = encoding == SIGNED ? FIELD_SIGNED : FIELD_UNSIGNED;
        signature_add_field(signature, message_bytes(&part, NAME), encoding);
        if (encoding == STRING)
            message_set_bytes(fields, number, message_bytes(&part, FIELD_STRING));
        else if (message_has_number(&part, value))
            message_set_number(fields, number, message_number(&part, value));
    }
    return true;
}

/* The names are those that `perf probe` would give. */
static bool sign_kprobe(struct buffer *signature, struct span body)
{
    enum { FUNCTION = 1, TYPE, TYPE_RETURN = 2 };
    struct message kprobe;
    bool whole = message_read(&kprobe, body);
    signature_add_name(signature, message_bytes(&kprobe, FUNCTION));
    if (message_number(&kprobe, TYPE) == TYPE_RETURN)
        buffer_append(signature, SPAN("__return"));
    return whole;
}

/* A writer that is newer than the table has types that we can only number. */
static void sign_unknown_event(struct buffer *signature, uint32_t number, const struct message *fields)
{
    buffer_printf(signature, "perfetto_event_%u", (unsigned)number);
    for (unsigned i = 1; i < MESSAGE_FIELDS && (fields->numbers | fields->texts) >> i; i++) {
        if (message_has_bytes(fields, i) || message_has_number(fields, i))
            buffer_printf(signature, " field_%u:%c", i, message_has_bytes(fields, i) ? STRING : SIGNED);
        else
            buffer_append(signature, SPAN(" -"));
    }
}

enum outcome read_generic_event(struct perfetto_reader *reader, const struct bundled_event *event,
                                const struct event_kind **kind, struct message *fields)
{
    bool whole;
    buffer_clear(&reader->text);
    fields->numbers = fields->texts = 0;
    if (event->number == NAMED_EVENT) {
        whole = sign_named_event(&reader->text, event->body, fields);
    } else if (event->number == KPROBE_EVENT) {
        whole = sign_kprobe(&reader->text, event->body);
    } else {
        whole = message_read(fields, event->body);
        *kind = described_kind(reader, event->number);
        if (*kind)
            return whole ? READ_WHOLE : READ_DAMAGED;
        sign_unknown_event(&reader->text, event->number, fields);
    }
    return whole ? find_kind(reader, kind) : READ_DAMAGED;
}
