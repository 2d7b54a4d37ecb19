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

/* A little-endian number, which is the top of the eight bytes that end with it. Reading it so takes no branch
 * on its size or its sign. */
struct quick_number {
    uint64_t mask; /* undoes the sign's extension, if it has none */
    uint32_t word_offset;
    uint8_t shift;
    uint8_t field;
};

/* An array of as many characters as a task's name has. */
enum { COMM_SIZE = 16 };
struct quick_comm {
    uint32_t offset;
    uint8_t field;
};

struct binding {
    const struct known_event *type;
    bool by_printing; /* a field has no member, so the payload is printed and read as text is */
    uint16_t present;
    uint32_t least_size; /* of a record that holds all of the members */

    /* The same fields as below, by the way that they are read. */
    uint8_t number_count, comm_count, other_count;
    uint8_t others[EVENT_MAX_FIELDS]; /* places in `fields` */
    struct quick_number numbers[EVENT_MAX_FIELDS];
    struct quick_comm comms[EVENT_MAX_FIELDS];

    size_t count;
    struct bound_field fields[EVENT_MAX_FIELDS];
};

void binding_make(struct binding *binding, const struct event_format *format, const struct print_fmt *print,
                  const struct known_event *type);

#endif
