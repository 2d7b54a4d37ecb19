/* The members of a record, as it holds them. */
#ifndef FTRACE_TRACEFMT_RAW_FIELDS_H
#define FTRACE_TRACEFMT_RAW_FIELDS_H

#include "parsers/base/buffer.h"
#include "parsers/tracefmt/event_format.h"

/* Real members do not overlap. Ones that did could make their values far larger than the record, so each
 * takes its bytes out of an allowance. */
struct member_walk {
    const struct event_format *format;
    struct span record;
    size_t allowance;
};

static inline struct member_walk member_walk_of(const struct event_format *format, struct span record)
{
    return (struct member_walk){format, record, 2 * record.size};
}

static inline bool member_walk_take(struct member_walk *walk, const struct member *member, struct span *bytes)
{
    if (!member_bytes(walk->format, member, walk->record, bytes) || bytes->size > walk->allowance)
        return false;
    walk->allowance -= bytes->size;
    return true;
}

/* False if the member holds no text. */
bool member_text(const struct event_format *format, const struct member *member, struct span *bytes);

/* As "[1,2,3]". In JSON, an element beyond 63 bits is a string. */
void member_append_array(struct buffer *out, const struct event_format *format, const struct member *member,
                         struct span bytes, bool json);

/* Appends all but the common members as `name=value`, for a record that its format cannot print. */
void members_append_pairs(struct buffer *out, const struct event_format *format, struct span record);

#endif
