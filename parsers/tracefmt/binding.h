/* Where each field that a family declares lies in a format's records. */
#ifndef FTRACE_TRACEFMT_BINDING_H
#define FTRACE_TRACEFMT_BINDING_H

#include "parsers/events/decoder.h"
#include "parsers/tracefmt/print_fmt.h"

enum transfer {
    TRANSFER_NUMBER,
    TRANSFER_TEXT,
    TRANSFER_POINTER,
    TRANSFER_PRINTED, /* an array, as its pieces print it */
    /* These make a label of a number. */
    TRANSFER_LABEL,    /* as its pieces print it; without any, in decimal */
    TRANSFER_FUNCTION, /* by the kernel's symbols */
    TRANSFER_NAMED,    /* by the family's own names, since the format has none for it or only some */
};

struct bound_field {
    struct member member;
    const struct piece *pieces;
    uint8_t piece_count;
    uint8_t field;
    uint8_t transfer; /* enum transfer */
};

struct binding {
    const struct known_event *type;
    bool by_printing; /* a field has no member, so the payload is printed and read as text is */
    uint16_t present;
    size_t count;
    struct bound_field fields[EVENT_MAX_FIELDS];
};

void binding_make(struct binding *binding, const struct event_format *format, const struct print_fmt *print,
                  const struct known_event *type);

#endif
