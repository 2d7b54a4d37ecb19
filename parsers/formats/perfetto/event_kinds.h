/* A kind is how one event is encoded: its name, its fields, and how they fill the layout of its family.
 *
 * However a file tells that, it is put as a signature: "sched_process_free comm:s pid:i prio:i". The name is
 * followed by the fields in the order of their numbers, from 1. A field is an unsigned number, unless it has
 * :i for a signed one, :r for several, :s for a string or :b for bytes. A dash stands for a number that is
 * not used. */
#ifndef FTRACE_PERFETTO_EVENT_KINDS_H
#define FTRACE_PERFETTO_EVENT_KINDS_H

#include "parsers/base/strings.h"
#include "parsers/events/decoder.h"
#include "parsers/formats/perfetto/bundle.h"

extern const char *const typed_event_signatures[TYPED_EVENT_LIMIT];

enum encoding { UNUSED = '-', UNSIGNED = 'u', SIGNED = 'i', REPEATED = 'r', STRING = 's', BYTES = 'b' };

/* What a number stands for, which the file does not say. */
enum meaning {
    MEANS_ITSELF,
    MEANS_DEVICE,   /* as user space encodes one */
    MEANS_FUNCTION, /* a kernel symbol's number in the writer's generation */
    MEANS_NOTHING,  /* such a number in place of a pointer to data, or a mask that was garbled */
    MEANS_LABEL,    /* of its `column` */
    MEANS_GFP,
};

/* Perfetto rewrites a member by its type in the kernel, and then leaves the type out. */
struct rewritten_member {
    enum meaning meaning;
    const char *events;  /* how their names start, parted by blanks; a $ stands for the name's end */
    const char *members; /* parted likewise */
};

extern const struct rewritten_member rewritten_members[]; /* ends with a zeroed row */

struct kind_field {
    struct span name; /* as the file has it */
    uint8_t encoding, meaning;
    int16_t column; /* its field in the family's layout; -1 if none */
};

enum transfer {
    TRANSFER_NUMBER,
    TRANSFER_TEXT,
    TRANSFER_LABEL,
    TRANSFER_FUNCTION,
    TRANSFER_DEVICE,
    TRANSFER_POINTER,
};

struct bound_field {
    uint8_t number, field, transfer;
};

/* By a field's number in the file: one more than the layout's field that takes its value as it is, or 0. */
struct slots {
    uint8_t numbers[MESSAGE_FIELDS], texts[MESSAGE_FIELDS];
};

enum role {
    ROLE_ORDINARY,
    ROLE_MARKER,        /* written by a program, as text */
    ROLE_DRIVER_MARKER, /* its fields are the parts of such a text */
};

/* What a driver's marker is made of. Drivers differ in what they call each. */
enum marker_part { PART_TYPE, PART_BEGIN, PART_FLAG, PART_PID, PART_NAME, PART_VALUE, PART_COUNT };

struct event_kind {
    const struct schema *schema;
    const struct known_event *type;
    enum role role;
    bool is_regular; /* as in `struct event` */
    uint8_t field_count, bound_count;
    uint8_t text_field; /* of a ROLE_MARKER */
    uint64_t
        parts[PART_COUNT]; /* of a ROLE_DRIVER_MARKER: a bit for the number of each field that may hold it */
    const struct kind_field *fields; /* by number, less one */
    const struct bound_field *bound;
    struct span signature;

    /* The same bindings, divided into those that only copy and the others. */
    struct slots slots;
    const struct bound_field *converted;
    uint8_t converted_count;
    uint16_t layout_fields, layout_numbers; /* a bit for each field of the layout, and for each number */
};

/* A file's kinds. Several threads may use it at once. */
struct event_kinds {
    pthread_mutex_t lock;
    struct schemas *schemas; /* NULL until it is started */
    struct strings signatures;
    VEC(const struct event_kind *) by_signature;
    struct arena storage;
};

bool event_kinds_start(struct event_kinds *kinds, struct schemas *schemas);
void event_kinds_free(struct event_kinds *kinds);

/* What spares one thread the lock. A zeroed one is empty. */
struct kind_cache {
    const struct event_kind *typed[TYPED_EVENT_LIMIT], *recent[256];
};

/* It lasts as long as the file. NULL if memory ran out. */
const struct event_kind *kind_of_signature(struct event_kinds *kinds, struct kind_cache *cache,
                                           struct span signature);

/* The number must have a signature. */
static inline const struct event_kind *typed_kind(struct event_kinds *kinds, struct kind_cache *cache,
                                                  uint32_t number)
{
    if (UNLIKELY(!cache->typed[number]))
        cache->typed[number] = kind_of_signature(kinds, cache, span_of(typed_event_signatures[number]));
    return cache->typed[number];
}

/* Appends to a signature a name from the file, which may hold anything. */
void signature_add_name(struct buffer *signature, struct span name);
void signature_add_field(struct buffer *signature, struct span name, enum encoding encoding);

/* In the kernel's encoding, as a FIELD_DEVICE has it. */
static inline int64_t kernel_device(uint64_t user)
{
    uint64_t major = (user >> 8 & 0xFFF) | (user >> 32 & 0xFFFFF000);
    uint64_t minor = (user & 0xFF) | (user >> 12 & 0xFFFFFF00);
    return (int64_t)(major << DEVICE_MINOR_BITS | minor % (1U << DEVICE_MINOR_BITS));
}

#endif
