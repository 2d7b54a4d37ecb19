/* An event's fields by name, each with a typed value: what `args` and the tracepoint tables are made from. */
#ifndef FTRACE_EVENTS_VALUES_H
#define FTRACE_EVENTS_VALUES_H

#include "parsers/base/arena.h"
#include "parsers/base/buffer.h"
#include "parsers/base/vec.h"

enum value_type {
    VALUE_NULL,
    VALUE_INTEGER,
    VALUE_TEXT,
    VALUE_JSON, /* for `args` only: an array, a fraction, or an integer beyond 63 bits, already as JSON */
};

struct value {
    enum value_type type;
    int64_t integer;
    struct span text;
};

struct named_value {
    struct span name;
    struct span key; /* under which the kernel prints it, if that is not its name; else empty */
    struct value value;
};

/* A zeroed one is empty. Running out of memory sets `failed`, so that the caller checks once. */
struct values {
    VEC(struct named_value) all;
    struct arena scratch;
    bool failed;

    /* Set by the caller, if it needs only the fields of these names. It may be given others too. */
    const struct span *wanted;
    size_t wanted_count;
};

static inline struct value integer_value(int64_t integer)
{
    return (struct value){VALUE_INTEGER, integer};
}

static inline struct value text_value(struct span text)
{
    return (struct value){VALUE_TEXT, .text = text};
}

static inline bool values_want(const struct values *values, struct span name)
{
    for (size_t i = 0; i < values->wanted_count; i++) {
        if (span_equals(values->wanted[i], name))
            return true;
    }
    return !values->wanted;
}

/* No text is copied: each must last as long as the event, or come from values_keep. */
static inline void values_add_with_key(struct values *values, struct span name, struct span key,
                                       struct value value)
{
    struct named_value named = {name, key, value};
    values->failed |= !VEC_PUSH(&values->all, named);
}

static inline void values_add(struct values *values, struct span name, struct value value)
{
    values_add_with_key(values, name, SPAN(""), value);
}

/* A copy that lasts until the values are cleared. */
struct span values_keep(struct values *values, struct span text);

void values_clear(struct values *values);
void values_free(struct values *values);

/* Appends them as a JSON object. This is the one writer of `args`. */
void values_append_json(const struct values *values, struct buffer *out);

#endif
