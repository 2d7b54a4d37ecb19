#include "parsers/formats/perfetto/bundle.h"

bool bundled_event_read(struct bundled_event *event, struct span bytes)
{
    struct wire wire = wire_of(bytes);
    uint64_t ts = UINT64_MAX;
    *event = (struct bundled_event){.tid = NO_TASK};
    for (struct wire_field field; wire_take(&wire, &field);) {
        if (field.tag == NUMBER_TAG(BUNDLED_TIME)) {
            ts = field.value;
        } else if (field.tag == NUMBER_TAG(BUNDLED_TID)) {
            event->tid = field.value <= INT32_MAX ? (int32_t)field.value : NO_TASK;
        } else if (field.at) {
            event->number = field.tag >> 3;
            event->body = field_bytes(field);
        }
    }
    event->ts = (int64_t)ts;
    return wire_ended(wire) && ts < TIME_LIMIT;
}

static bool is_column(unsigned number)
{
    return number < COMPACT_COLUMNS && number != COMPACT_NAME;
}

/* Without its tag, a number is a packed run of one. */
static bool gather_columns(struct compact *compact, struct span bytes, struct buffer *spare)
{
    buffer_clear(spare);
    if (!buffer_reserve(spare, bytes.size))
        return false;
    for (unsigned column = 1; column < COMPACT_COLUMNS; column++) {
        struct wire wire = wire_of(bytes), value = wire;
        compact->columns[column].at = spare->bytes + spare->size;
        for (struct wire_field field; is_column(column) && wire_take(&wire, &field); value = wire) {
            uint64_t tag;
            if (field.tag == BYTES_TAG(column))
                buffer_append(spare, field_bytes(field));
            else if (field.tag == NUMBER_TAG(column) && wire_take_varint(&value, &tag))
                buffer_append(spare, span_between(value.at, wire.at));
        }
        compact->columns[column].end = spare->bytes + spare->size;
    }
    return true;
}

bool compact_read(struct compact *compact, struct span bytes, struct buffer *spare)
{
    compact->name_count = 0;
    for (unsigned column = 0; column < COMPACT_COLUMNS; column++)
        compact->columns[column] = (struct wire){bytes.at, bytes.at};
    struct wire wire = wire_of(bytes);
    bool packed = true;
    const char *start = wire.at;
    compact->names = (struct wire){start, start};
    for (struct wire_field field; wire_take(&wire, &field); start = wire.at) {
        unsigned number = field.tag >> 3;
        if (field.tag == BYTES_TAG(COMPACT_NAME))
            compact->names = (struct wire){compact->name_count++ ? compact->names.at : start, wire.at};
        if (!is_column(number))
            continue;
        packed &= field.at && wire_ended(compact->columns[number]);
        if (packed)
            compact->columns[number] = wire_of(field_bytes(field));
    }
    return wire_ended(wire) && (packed || gather_columns(compact, bytes, spare));
}
