/* Protobuf's wire format, read in place. A message is a run of fields, each a tag and a value. */
#ifndef FTRACE_PERFETTO_WIRE_H
#define FTRACE_PERFETTO_WIRE_H

#include "parsers/base/buffer.h"

enum wire_type { WIRE_VARINT, WIRE_FIXED_64, WIRE_BYTES, WIRE_FIXED_32 = 5 };

enum { MAX_VARINT_SIZE = 10 };

/* A tag is a field's number and its type, so a field of an unexpected type is like an unknown one. */
#define NUMBER_TAG(number) ((number) << 3 | WIRE_VARINT)
#define BYTES_TAG(number) ((number) << 3 | WIRE_BYTES)

/* What is left of a message, or of a packed run of numbers. */
struct wire {
    const char *at, *end;
};

struct wire_field {
    uint32_t tag;
    uint64_t value; /* of bytes, their count */
    const char *at; /* the bytes; NULL for a number */
};

static inline struct wire wire_of(struct span bytes)
{
    return (struct wire){bytes.at, span_end(bytes)};
}

/* After the last field has been taken: whether that was the end, rather than damage. */
static inline bool wire_ended(struct wire wire)
{
    return wire.at == wire.end;
}

static inline struct span field_bytes(struct wire_field field)
{
    return (struct span){field.at, (size_t)field.value};
}

/* Returns the end of the varint, or NULL if it has none. */
const char *wire_long_varint(const char *at, const char *end, uint64_t *value);

/* The `roomy` functions do not look for the end: the caller vouches for as many bytes as each may read.
 *
 * This one reads eight, and gives false for a varint that is longer. Its result is still spread out, at seven
 * bits to a byte. Such numbers compare as their values do. */
ALWAYS_INLINE bool roomy_take_spread(const char **at, uint64_t *spread)
{
    const uint64_t digits = UINT64_C(0x7F7F7F7F7F7F7F7F);
    uint64_t word = load_little_endian(*at, 8), last = ~(word | digits);
    if (UNLIKELY(!last))
        return false;
    *spread = word & (last ^ (last - 1)) & digits;
    *at += (unsigned)__builtin_ctzll(last) / 8 + 1;
    return true;
}

ALWAYS_INLINE uint64_t squeeze(uint64_t spread)
{
    spread -= (spread & UINT64_C(0x7F007F007F007F00)) >> 1;
    spread -= 3 * ((spread & UINT64_C(0x3FFF00003FFF0000)) >> 2);
    return (uint32_t)spread | (spread >> 32) << 28;
}

/* The next three read four bytes, and likewise give false for a longer varint. */
ALWAYS_INLINE bool roomy_take_varint(const char **at, uint32_t *value)
{
    uint32_t word = (uint32_t)load_little_endian(*at, 4), last = ~word & 0x80808080;
    if (UNLIKELY(!last))
        return false;
    word &= (last ^ (last - 1)) & 0x7F7F7F7F;
    word -= (word & 0x7F007F00) >> 1;
    *value = word - 3 * (word >> 16 << 14);
    *at += (unsigned)__builtin_ctz(last) / 8 + 1;
    return true;
}

/* For numbers that seldom take more than a byte. */
ALWAYS_INLINE bool roomy_take_byte_varint(const char **at, uint32_t *value)
{
    if (UNLIKELY((uint8_t)(*at)[0] >= 0x80))
        return roomy_take_varint(at, value);
    *value = (uint8_t)(*at)[0];
    ++*at;
    return true;
}

/* For numbers that take one byte as often as two, where a branch on that would be guessed wrong. */
ALWAYS_INLINE bool roomy_take_short_varint(const char **at, uint32_t *value)
{
    uint32_t first = (uint8_t)(*at)[0], second = (uint8_t)(*at)[1], goes_on = first >> 7;
    if (UNLIKELY((first & second) >= 0x80))
        return roomy_take_varint(at, value);
    *value = first + (second - 1) * (first & 0x80);
    *at += 1 + goes_on;
    return true;
}

ALWAYS_INLINE bool wire_take_varint(struct wire *wire, uint64_t *value)
{
    if (LIKELY(wire->at < wire->end && (uint8_t)*wire->at < 0x80)) {
        *value = (uint8_t)*wire->at++;
        return true;
    }
    if (LIKELY(wire->end - wire->at >= 8 && roomy_take_spread(&wire->at, value))) {
        *value = squeeze(*value);
        return true;
    }
    uint64_t slow = 0;
    const char *after = wire_long_varint(wire->at, wire->end, &slow);
    *value = slow;
    wire->at = after ? after : wire->at;
    return after != NULL;
}

/* The same for a column of times or tids, most of which take two to four bytes. */
ALWAYS_INLINE bool wire_take_middling_varint(struct wire *wire, uint64_t *value)
{
    uint32_t middling;
    if (UNLIKELY(wire->end - wire->at < 4 || !roomy_take_varint(&wire->at, &middling)))
        return !wire_ended(*wire) && wire_take_varint(wire, value);
    *value = middling;
    return true;
}

/* False at the end and at damage, where the wire stays. */
ALWAYS_INLINE bool wire_take(struct wire *wire, struct wire_field *field)
{
    struct wire rest = *wire;
    uint64_t tag, value;
    if (wire_ended(rest) || !wire_take_varint(&rest, &tag) || tag - 8 > UINT32_MAX - 8)
        return false;
    field->at = NULL;
    if (tag % 8 == WIRE_VARINT) {
        if (!wire_take_varint(&rest, &value))
            return false;
    } else if (tag % 8 == WIRE_BYTES) {
        if (!wire_take_varint(&rest, &value) || value > (uint64_t)(rest.end - rest.at))
            return false;
        field->at = rest.at;
        rest.at += value;
    } else {
        ptrdiff_t size = tag % 8 == WIRE_FIXED_64 ? 8 : tag % 8 == WIRE_FIXED_32 ? 4 : 0;
        if (!size || size > rest.end - rest.at)
            return false;
        value = load_little_endian(rest.at, (size_t)size);
        rest.at += size;
    }
    field->tag = (uint32_t)tag;
    field->value = value;
    *wire = rest;
    return true;
}

/* The next field with this number that holds bytes, such as one of a repeated message. */
bool wire_take_bytes(struct wire *wire, unsigned number, struct span *bytes);

/* The values of a repeated number, which may come one to a tag or packed. */
struct wire_numbers {
    struct wire message, packed;
    unsigned number;
};

static inline struct wire_numbers wire_numbers_of(struct span message, unsigned number)
{
    return (struct wire_numbers){wire_of(message), {message.at, message.at}, number};
}

bool wire_take_number(struct wire_numbers *numbers, uint64_t *value);

enum { MESSAGE_FIELDS = 64 };

/* The last value of each of a message's low-numbered fields. */
struct message {
    uint64_t numbers, texts; /* a bit for each field that is there, as a number or as bytes */
    struct {
        uint64_t value;
        const char *at;
    } fields[MESSAGE_FIELDS];
};

/* False if it is damaged; the fields before the damage are there. */
bool message_read(struct message *message, struct span bytes);

static inline bool message_has_number(const struct message *message, unsigned number)
{
    return message->numbers >> number & 1;
}

static inline bool message_has_bytes(const struct message *message, unsigned number)
{
    return message->texts >> number & 1;
}

/* 0 if it is absent. */
static inline uint64_t message_number(const struct message *message, unsigned number)
{
    return message_has_number(message, number) ? message->fields[number].value : 0;
}

/* Empty if it is absent. */
static inline struct span message_bytes(const struct message *message, unsigned number)
{
    return message_has_bytes(message, number)
               ? (struct span){message->fields[number].at, (size_t)message->fields[number].value}
               : SPAN("");
}

static inline void message_set_number(struct message *message, unsigned number, uint64_t value)
{
    message->numbers |= UINT64_C(1) << number;
    message->fields[number].value = value;
}

static inline void message_set_bytes(struct message *message, unsigned number, struct span bytes)
{
    message->texts |= UINT64_C(1) << number;
    message->fields[number].value = bytes.size;
    message->fields[number].at = bytes.at;
}

/* A field cannot be both a number and bytes. */
static inline void message_drop_ambiguous(struct message *message)
{
    uint64_t both = message->numbers & message->texts;
    if (UNLIKELY(both)) {
        message->numbers ^= both;
        message->texts ^= both;
    }
}

/* Appends its fields in the wire format. */
void message_write(const struct message *message, struct buffer *out);

#endif
