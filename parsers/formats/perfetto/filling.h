/* Takes an event's values from the file into its family's layout. Those that need only copying go straight to
 * their slots. The rest wait in a message, and are converted once all have been seen. */
#ifndef FTRACE_PERFETTO_FILLING_H
#define FTRACE_PERFETTO_FILLING_H

#include "parsers/base/hash.h"
#include "parsers/formats/perfetto/records.h"

/* With these, every value goes to the message. */
extern const struct slots no_slots;

/* All that takes one is inlined, so that it stays in registers. */
struct filling {
    const struct slots *slots;
    union field_value *fields;
    unsigned filled; /* a bit for each slot */
    struct message *rest;
};

ALWAYS_INLINE struct filling filling_start(const struct slots *slots, union field_value *fields,
                                           struct message *rest)
{
    rest->numbers = rest->texts = 0;
    return (struct filling){slots, fields, 0, rest};
}

ALWAYS_INLINE void fill_number(struct filling *filling, unsigned number, uint64_t value)
{
    size_t slot = filling->slots->numbers[number];
    if (LIKELY(slot)) {
        filling->fields[slot - 1].number = (int64_t)value;
        filling->filled |= 1U << slot;
    } else {
        message_set_number(filling->rest, number, value);
    }
}

ALWAYS_INLINE void fill_text(struct filling *filling, unsigned number, struct span text)
{
    size_t slot = filling->slots->texts[number];
    if (LIKELY(slot)) {
        filling->fields[slot - 1].text = text;
        filling->filled |= 1U << slot;
    } else {
        message_set_bytes(filling->rest, number, text);
    }
}

/* False if the body is damaged. Having bytes to read up to `readable_end` keeps its last number quick. */
ALWAYS_INLINE bool fill_from_body(struct filling *filling, struct span body, const char *readable_end)
{
    struct wire wire = {body.at, readable_end};
    while (wire.at < span_end(body)) {
        enum { LONG_TAG = 0x80, TYPE_BITS = 7 };
        unsigned tag = (uint8_t)*wire.at;
        struct wire_field field;
        if (LIKELY((tag & (LONG_TAG | TYPE_BITS)) == WIRE_VARINT && tag)) {
            wire.at++;
            if (!wire_take_varint(&wire, &field.value))
                return false;
            fill_number(filling, tag >> 3, field.value);
        } else if (!wire_take(&wire, &field)) {
            return false;
        } else if (field.tag >> 3 < MESSAGE_FIELDS) {
            if (field.tag % 8 == WIRE_BYTES)
                fill_text(filling, field.tag >> 3, field_bytes(field));
            else
                fill_number(filling, field.tag >> 3, field.value);
        }
    }
    message_drop_ambiguous(filling->rest);
    return wire.at == span_end(body);
}

/* Sets a field from its value in the message, for any transfer but TRANSFER_NUMBER. False if memory ran out.
 */
bool convert_field(struct perfetto_reader *reader, struct event *event, const struct bound_field *bound,
                   const struct message *rest);

static inline struct recent_label *recent_label_for(struct perfetto_reader *reader,
                                                    const struct bound_field *bound, uint64_t number,
                                                    uint16_t present)
{
    return &reader->labels[hash_mix((uintptr_t)bound, number + ((uint64_t)present << 8)) % RECENT_LABELS];
}

/* The commonest conversion by far. */
ALWAYS_INLINE bool set_recent_label(struct perfetto_reader *reader, struct event *event,
                                    const struct bound_field *bound, uint64_t number)
{
    const struct recent_label *recent = recent_label_for(reader, bound, number, event->present);
    if (recent->field != bound || recent->number != number || recent->present != event->present)
        return false;
    event->dialect = recent->dialect;
    event->fields[bound->field].text = recent->text;
    event->present = recent->present_after;
    return true;
}

/* Completes an event that has the filling's `fields`; `has_slots` unless it began with `no_slots`. A field
 * that the file lacks is absent, and reads as no text or as no valid id. False if memory ran out. */
ALWAYS_INLINE bool filling_finish(const struct filling *filling, struct perfetto_reader *reader,
                                  const struct event_kind *kind, struct event *event, bool has_slots)
{
    const struct bound_field *bound = has_slots ? kind->converted : kind->bound;
    event->present = (uint16_t)(filling->filled >> 1);
    for (unsigned left = has_slots ? kind->converted_count : kind->bound_count; left; left--, bound++) {
        const struct message *rest = filling->rest;
        if (!((bound->transfer == TRANSFER_TEXT ? rest->texts : rest->numbers) >> bound->number & 1))
            continue;
        uint64_t value = rest->fields[bound->number].value;
        if (bound->transfer == TRANSFER_NUMBER)
            set_number(event, bound->field, (int64_t)value);
        else if (!(bound->transfer == TRANSFER_LABEL && set_recent_label(reader, event, bound, value)) &&
                 !convert_field(reader, event, bound, rest))
            return false;
    }
    for (unsigned absent = kind->layout_fields & ~event->present; absent; absent &= absent - 1) {
        unsigned field = (unsigned)__builtin_ctz(absent);
        if (kind->layout_numbers >> field & 1)
            filling->fields[field].number = -1;
        else
            filling->fields[field].text = SPAN("");
    }
    return true;
}

#endif
