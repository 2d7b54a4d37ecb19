/* The columns of one event's table. */
#ifndef FTRACE_EXT_TRACEPOINT_DESCRIPTION_H
#define FTRACE_EXT_TRACEPOINT_DESCRIPTION_H

#include "ext/query/table.h"
#include "ext/tracepoints/field_census.h"

struct described_field {
    struct span name; /* as typed_fields gives it */
    enum value_class class;
    const char *column; /* its name in SQL */
    uint32_t counted;   /* its place in the census */
    struct span key;    /* under which the kernel prints it, if that is not its name; else empty */
};

/* A field's column has that field's place as its slot. */
struct description {
    struct table table;
    VEC(struct described_field) fields;
    VEC(struct column) columns;
    struct strings names;    /* all its texts */
    struct buffer signature; /* equal descriptions have equal ones */
    bool too_many_fields;
    unsigned references;
};

/* From the fields at these places in a census, which it may put in another order. Its table has no source.
 * NULL if memory ran out. */
struct description *description_create(struct span event, const struct field_census *census, uint32_t *places,
                                       size_t count);

/* Of an event of an imported trace, which need not have it. Unless `thorough`, a sample of the events may
 * decide. The caller owns one reference; NULL on failure. */
struct description *description_of(struct loaded_trace *loaded, struct span event, bool thorough,
                                   unsigned threads, struct job *job);

void description_release(struct description *description);

/* NULL if there is none. Case is ignored, as in SQL. */
const struct column *description_find(const struct description *description, struct span name);

static inline bool is_field_column(const struct column *column)
{
    return column->on_demand;
}

/* "INTEGER", "REAL" or "TEXT". */
const char *class_name(enum value_class class);

#endif
