/* Most payloads are lists of small messages, each of which gives a record or a few. */
#ifndef FTRACE_PERFETTO_ITEMS_H
#define FTRACE_PERFETTO_ITEMS_H

#include "parsers/formats/perfetto/records.h"

/* One message of a payload, or of a list in it. */
struct item {
    struct perfetto_reader *reader;
    const struct note *note;
    unsigned number; /* of its field */
    struct span bytes;
    struct message fields;
};

/* False if memory ran out. */
typedef bool item_reader(const struct item *item);

static inline enum outcome read_item(struct item *item, item_reader *read)
{
    return !message_read(&item->fields, item->bytes) ? READ_DAMAGED
           : read(item)                              ? READ_WHOLE
                                                     : READ_NO_MEMORY;
}

/* `lists` has a bit for each field that holds messages. */
static inline enum outcome read_items(struct item *item, uint64_t lists, item_reader *read)
{
    struct wire wire = wire_of(item->bytes);
    enum outcome outcome = READ_WHOLE;
    for (struct wire_field field; outcome == READ_WHOLE && wire_take(&wire, &field);) {
        item->number = field.tag >> 3;
        item->bytes = field_bytes(field);
        if (field.at && item->number < MESSAGE_FIELDS && lists >> item->number & 1)
            outcome = read_item(item, read);
    }
    return outcome == READ_WHOLE && !wire_ended(wire) ? READ_DAMAGED : outcome;
}

#endif
