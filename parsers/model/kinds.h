/* A kind of slice: its category, and the args that its rows can have. Families declare these as constants. */
#ifndef FTRACE_MODEL_KINDS_H
#define FTRACE_MODEL_KINDS_H

#include "parsers/base/buffer.h"
#include "parsers/model/rows.h"

enum { MAX_SLICE_KINDS = 256, MAX_SLICE_ARGS = 9 };

/* ARG_MEMBERS is a text that holds any number of args, as the members of a JSON object. */
enum arg_type { ARG_NUMBER, ARG_TEXT, ARG_MEMBERS };

struct slice_kind {
    const char *category;
    /* The work cannot nest in or overlap itself, so a second begin means that the first lost its end. */
    bool exclusive;
    struct {
        const char *name;
        enum arg_type type;
    } args[MAX_SLICE_ARGS];
};

/* The kinds that a trace uses. A row stores a position here. */
struct kinds {
    size_t count;
    const struct slice_kind *kinds[MAX_SLICE_KINDS];
    string_id categories[MAX_SLICE_KINDS];
    uint8_t recent[64]; /* positions, by the kind's address */
};

/* Use kind_number, which remembers the answer. */
uint8_t kind_look_up(struct trace *trace, const struct slice_kind *kind);

size_t kind_arg_count(const struct slice_kind *kind);

/* Appends the JSON object of those `values` whose bit is set in `present`. A text's value is its string_id.
 */
void kind_append_args(const struct trace *trace, uint8_t number, uint64_t present, const int64_t *values,
                      struct buffer *out);

#endif
