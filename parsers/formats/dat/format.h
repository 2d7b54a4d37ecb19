/* The layout of each event's records, from the kernel's `format` files. */
#ifndef FTRACE_DAT_FORMAT_H
#define FTRACE_DAT_FORMAT_H

#include "parsers/base/arena.h"
#include "parsers/formats/dat/container.h"

enum { FORMAT_TEXT_LIMIT = 256 << 10, MEMBER_LIMIT = 512 };

enum member_shape {
    SHAPE_NUMBER,
    SHAPE_ARRAY,
    SHAPE_TAIL,     /* an array that runs to the end of the record */
    SHAPE_DYNAMIC,  /* a word that holds an array's size and its offset in the record */
    SHAPE_RELATIVE, /* the same, with the offset counted from the end of the word */
};

/* A field of the kernel's struct, as opposed to a field of a family's layout. */
struct member {
    struct span name;
    uint32_t offset, size;
    uint8_t shape;        /* enum member_shape */
    uint8_t element_size; /* 1, 2, 4 or 8; of a number, its size */
    bool is_signed;
    bool is_text; /* an array of char */
};

/* The events that the kernel prints with code of its own, and not by their `print fmt`. */
enum format_role {
    ROLE_ORDINARY,
    ROLE_PRINT,
    ROLE_BPRINT,
    ROLE_BPUTS,
    ROLE_FUNCTION,
    ROLE_GRAPH_ENTRY,
    ROLE_GRAPH_EXIT,
    ROLE_STACK,
    ROLE_RAW_DATA,
};

struct format {
    struct span name, print_format;
    uint16_t id;
    enum format_role role;
    bool big_endian;
    uint8_t long_size;
    struct member *members; /* the common ones first */
    size_t member_count, common_count;
    const struct member *pid, *flags; /* `flags` may be NULL */
    size_t common_size, fixed_size;   /* the bytes that the common members take, and that all of them do */

    /* Made when first needed. */
    struct binding *binding;
    struct printable *printable;
};

struct format_slot {
    struct span text; /* emptied once it has been parsed */
    bool of_ftrace;
    struct format *format;
};

struct formats {
    uint8_t long_size; /* the kernel's, which is also the size of a page's `commit` */
    bool big_endian;
    struct buffer texts[2];
    VEC(struct format_slot) by_id;
    struct arena storage;
};

/* Reads the page layout and finds each event's text, but parses none. Call formats_free even if it fails. */
bool formats_open(struct formats *formats, struct container *container, struct job *job);
void formats_free(struct formats *formats);

struct format *formats_parse(struct formats *formats, size_t id, struct job *job);

/* The format of a record; NULL if there is none that fits, or if the job failed. */
static inline struct format *formats_find(struct formats *formats, struct span record, struct job *job)
{
    size_t id = record.size >= 2 ? (size_t)load_number(record.at, 2, formats->big_endian) : SIZE_MAX;
    if (id >= formats->by_id.count)
        return NULL;
    struct format *format = formats->by_id.items[id].format;
    if (!format)
        format = formats_parse(formats, id, job);
    return format && record.size >= format->common_size ? format : NULL;
}

/* NULL if there is no such member. */
const struct member *format_member(const struct format *format, struct span name);

/* A C integer or pointer type. Its size is 0 if it is not one that we know. */
struct c_type {
    uint8_t size;
    bool is_signed;
};
struct c_type c_type_named(struct span name, uint8_t long_size);

/* What a member holds in a record. False if that lies outside the record. */
static inline bool member_bytes(const struct format *format, const struct member *member, struct span record,
                                struct span *bytes)
{
    size_t offset = member->offset, size = member->size;
    if (offset + size > record.size)
        return false;
    if (member->shape == SHAPE_TAIL) {
        size = record.size - offset;
    } else if (member->shape >= SHAPE_DYNAMIC) {
        size_t word = (size_t)load_number(record.at + offset, 4, format->big_endian);
        offset = (word & 0xFFFF) + (member->shape == SHAPE_RELATIVE ? offset + 4 : 0);
        size = word >> 16;
        if (offset + size > record.size)
            return false;
    }
    *bytes = (struct span){record.at + offset, size};
    return true;
}

/* The number, or the element of an array, that starts at `at`. */
static inline uint64_t member_load(const struct format *format, const struct member *member, const char *at)
{
    uint64_t value = load_number(at, member->element_size, format->big_endian);
    return member->is_signed ? sign_extend(value, member->element_size) : value;
}

/* The same, without sign extension. False if the member is NULL, is no number, or is outside the record. */
static inline bool member_address(const struct format *format, const struct member *member,
                                  struct span record, uint64_t *address)
{
    if (!member || member->shape != SHAPE_NUMBER || member->offset + member->size > record.size)
        return false;
    *address = load_number(record.at + member->offset, member->size, format->big_endian);
    return true;
}

#endif
