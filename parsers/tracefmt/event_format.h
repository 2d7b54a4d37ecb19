/* The layout of an event's records, from the kernel's `format` file. */
#ifndef FTRACE_TRACEFMT_EVENT_FORMAT_H
#define FTRACE_TRACEFMT_EVENT_FORMAT_H

#include "parsers/base/arena.h"
#include "parsers/base/job.h"
#include "parsers/tracefmt/c_type.h"

enum { FORMAT_TEXT_LIMIT = 256 << 10, MEMBER_LIMIT = 512, RECORD_LIMIT = 1 << 20 };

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

/* Where kernels have these common members. */
enum { USUAL_FLAGS_OFFSET = 2, USUAL_PID_OFFSET = 4 };

struct event_format {
    struct span name, print_fmt;
    enum format_role role;
    struct abi abi;
    struct member *members; /* the common ones first */
    size_t member_count, common_count;
    const struct member *pid, *flags; /* `flags` may be NULL */
    bool has_usual_start;             /* they lie at the usual offsets, and are little-endian */
    size_t common_size, fixed_size;   /* the bytes that the common members take, and that all of them do */
};

/* Consumes the first two lines of a format's text. */
bool format_take_heading(struct span *text, struct span *name, uint64_t *id);

/* The result points into `text`. False, without failing the job, if that is not a usable format. */
bool format_parse(struct event_format *format, struct span text, bool of_ftrace, struct abi abi,
                  struct arena *arena, struct job *job);

/* NULL if there is no such member. */
const struct member *format_member(const struct event_format *format, struct span name);

/* The size of the kernel's long, from its description of a ring buffer page; 0 if that is not understood. */
uint8_t long_size_of_pages(struct span header_page);

/* What a member holds in a record. False if that lies outside the record. */
static inline bool member_bytes(const struct event_format *format, const struct member *member,
                                struct span record, struct span *bytes)
{
    size_t offset = member->offset, size = member->size;
    if (offset + size > record.size)
        return false;
    if (member->shape == SHAPE_TAIL) {
        size = record.size - offset;
    } else if (member->shape >= SHAPE_DYNAMIC) {
        size_t word = (size_t)load_number(record.at + offset, 4, format->abi.big_endian);
        offset = (word & 0xFFFF) + (member->shape == SHAPE_RELATIVE ? offset + 4 : 0);
        size = word >> 16;
        if (offset + size > record.size)
            return false;
    }
    *bytes = (struct span){record.at + offset, size};
    return true;
}

/* The number, or the element of an array, that starts at `at`. */
static inline uint64_t member_load(const struct event_format *format, const struct member *member,
                                   const char *at)
{
    uint64_t value = load_number(at, member->element_size, format->abi.big_endian);
    return member->is_signed ? sign_extend(value, member->element_size) : value;
}

/* The same, without sign extension. False if the member is NULL, is no number, or is outside the record. */
static inline bool member_address(const struct event_format *format, const struct member *member,
                                  struct span record, uint64_t *address)
{
    if (!member || member->shape != SHAPE_NUMBER || member->offset + member->size > record.size)
        return false;
    *address = load_number(record.at + member->offset, member->size, format->abi.big_endian);
    return true;
}

#endif
