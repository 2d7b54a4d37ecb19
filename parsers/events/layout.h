/* How a family declares an event's fields, and the ways in which kernels and tools print them. */
#ifndef FTRACE_EVENTS_LAYOUT_H
#define FTRACE_EVENTS_LAYOUT_H

#include "parsers/events/event.h"

#define DEVICE_MINOR_BITS 20

enum field_type {
    /* These give a number. */
    FIELD_INTEGER, /* decimal, or hex after 0x */
    FIELD_SHORT,   /* likewise, of a signed 16 bits, which tools may print unsigned */
    FIELD_HEX,     /* hex, with or without 0x */
    FIELD_DEVICE,  /* "8,1", or the kernel's dev_t; gives major << 20 | minor */

    /* These give text. */
    FIELD_TEXT,    /* anything, blanks included */
    FIELD_WORD,    /* anything up to a blank */
    FIELD_POINTER, /* a word that only identifies an object; from binary input, "0x" and the address */

    /* These give a label: the text that the kernel prints for a number. See labels.h. */
    FIELD_LABEL,    /* a word, such as a task state or gfp flags */
    FIELD_PHRASE,   /* it may hold blanks */
    FIELD_FUNCTION, /* a kernel function, without its offset or module; its address if it has no name */
};

static inline bool field_is_number(enum field_type type)
{
    return type <= FIELD_DEVICE;
}

static inline bool field_is_label(enum field_type type)
{
    return type >= FIELD_LABEL;
}

struct field {
    const char *name; /* the key that the kernel prints; if it prints none, the name in its struct */
    enum field_type type;
    bool optional; /* the handler checks event_has() */
    /* Its names in the kernel's struct, as "today's|older", if they are not `name`. Binary input and -R text
     * use these. */
    const char *raw;
    const struct label_names *names; /* for a label that comes as a number */
    /* The text is a user's own, so nothing in it is taken for a field that a later kernel added. */
    bool verbatim;
    uint8_t element;      /* from 1, if the member is an array of numbers and this is one of them */
    const char *args_key; /* a second key for it in the `args` of a payload that prints no keys */
};

#define OPTIONAL .optional = true

/* For `raw`: the kernel prints the field, but its struct has no such member. */
#define NO_MEMBER ""

/* The name of the field's column: today's name in the kernel's struct. Empty for NO_MEMBER. */
static inline struct span field_member(const struct field *field)
{
    struct span names = span_of(field->raw ? field->raw : field->name);
    return span_take_until(&names, '|');
}

#define LAYOUT_MAX_SPELLINGS 8

/* A spelling is the payload as printed, with {name} for a field, {name:x} for one in bare hexadecimal, {_}
 * for a word to skip and {*} for any text to skip. Each must name every field that is not optional. The first
 * that fits the whole payload counts. If none does, the kernel has added or moved fields: then whichever
 * gives the most fields counts, of the spellings with unknown words passed over, and the payload's
 * `name=value` pairs. */
struct event_layout {
    struct field fields[EVENT_MAX_FIELDS];
    const char *spellings[LAYOUT_MAX_SPELLINGS];
    const char *short_form; /* one more spelling, which gives DIALECT_SHORT_FORM */
    /* It lists only what the handler needs, and its spellings skip the rest. The event's columns and `args`
     * are found as for an event that no family knows. */
    bool partial;
};

/* The fields that come from the kernel struct's member of this name, as bits like an event's `present`.
 * There are two if the kernel prints a member both as a number and as a label; the first is its column. */
unsigned layout_fields_of_member(const struct event_layout *layout, struct span member);

#endif
