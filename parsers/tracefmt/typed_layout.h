/* Which pieces of a `print fmt` show each field, and under which key. A tracepoint table takes its values
 * from those pieces, so that they are what the text of the same capture gives. */
#ifndef FTRACE_TRACEFMT_TYPED_LAYOUT_H
#define FTRACE_TRACEFMT_TYPED_LAYOUT_H

#include "parsers/tracefmt/binding.h"

struct typed_field {
    struct span name, key;       /* as in `struct named_value` */
    const struct member *member; /* NULL for a printed key that is worked out from the members */
    const struct piece *pieces;  /* NULL if the member is taken as it is */
    size_t piece_count;
    const struct bound_field *bound; /* the family's field for the member, if there is one */
    struct span opening;             /* such as "0x" or "(", if the value is several things */
};

struct typed_layout {
    struct typed_field *fields; /* every member but the common ones, and then the other printed keys */
    size_t count;
};

bool typed_layout_make(struct typed_layout *layout, const struct event_format *format,
                       const struct print_fmt *print, const struct binding *binding, struct arena *arena,
                       struct job *job);

#endif
