/* Finds the family that handles an event, and parses a printed payload into that event's fields.
 * A decoder is immutable once made, so threads can share one. */
#ifndef FTRACE_EVENTS_DECODER_H
#define FTRACE_EVENTS_DECODER_H

#include "parsers/events/labels.h"

struct decoder;

/* An event of the registry, with its spellings compiled. */
struct known_event {
    struct span name;
    const struct event_layout *layout; /* never NULL, but may have no fields */
    const struct event_type *type;
    size_t family; /* its position in the registry */
    uint8_t field_count;
    uint16_t required, labels_to_name; /* a bit for each field */
    const struct spelling *spellings[LAYOUT_MAX_SPELLINGS + 2];
};

/* NULL if memory ran out. */
struct decoder *decoder_create(void);
void decoder_free(struct decoder *decoder);

/* NULL if no family handles events of this name. */
const struct known_event *decoder_find(const struct decoder *decoder, struct span name);

/* Sets `fields`, `present`, `dialect` and `malformed` of an event that has a type. Text fields point into
 * `payload`, so labels are as they were printed: a handler needs event_name_labels too. True if
 * the fields are known to hold all that was printed. */
bool decode_payload(struct event *event, struct span payload);

#endif
