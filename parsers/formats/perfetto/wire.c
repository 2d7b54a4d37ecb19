#include "parsers/formats/perfetto/wire.h"

const char *wire_long_varint(const char *at, const char *end, uint64_t *value)
{
    uint64_t sum = 0;
    for (unsigned shift = 0; shift < 7 * MAX_VARINT_SIZE && at < end; shift += 7) {
        uint8_t byte = (uint8_t)*at++;
        sum |= (uint64_t)(byte & 0x7F) << shift;
        if (byte < 0x80) {
            *value = sum;
            return at;
        }
    }
    return NULL;
}

bool wire_take_bytes(struct wire *wire, unsigned number, struct span *bytes)
{
    for (struct wire_field field; wire_take(wire, &field);) {
        if (field.tag == BYTES_TAG(number)) {
            *bytes = field_bytes(field);
            return true;
        }
    }
    return false;
}

bool wire_take_number(struct wire_numbers *numbers, uint64_t *value)
{
    while (wire_ended(numbers->packed)) {
        struct wire_field field;
        if (!wire_take(&numbers->message, &field))
            return false;
        if (field.tag == NUMBER_TAG(numbers->number)) {
            *value = field.value;
            return true;
        }
        if (field.tag == BYTES_TAG(numbers->number))
            numbers->packed = wire_of(field_bytes(field));
    }
    return wire_take_varint(&numbers->packed, value);
}

bool message_read(struct message *message, struct span bytes)
{
    struct wire wire = wire_of(bytes);
    uint64_t numbers = 0, texts = 0;
    for (struct wire_field field; wire_take(&wire, &field);) {
        unsigned number = field.tag >> 3;
        if (number >= MESSAGE_FIELDS)
            continue;
        message->fields[number].value = field.value;
        message->fields[number].at = field.at;
        texts |= (uint64_t)(field.at != NULL) << number;
        numbers |= (uint64_t)(field.at == NULL) << number;
    }
    message->numbers = numbers;
    message->texts = texts;
    message_drop_ambiguous(message);
    return wire_ended(wire);
}

static void append_varint(struct buffer *out, uint64_t value)
{
    char bytes[MAX_VARINT_SIZE];
    size_t size = 0;
    for (; value >= 0x80; value >>= 7)
        bytes[size++] = (char)(value | 0x80);
    bytes[size++] = (char)value;
    buffer_append(out, (struct span){bytes, size});
}

void message_write(const struct message *message, struct buffer *out)
{
    for (uint64_t left = message->numbers | message->texts; left; left &= left - 1) {
        unsigned number = (unsigned)__builtin_ctzll(left);
        append_varint(out, message_has_bytes(message, number) ? BYTES_TAG(number) : NUMBER_TAG(number));
        append_varint(out, message->fields[number].value);
        buffer_append(out, message_bytes(message, number));
    }
}
