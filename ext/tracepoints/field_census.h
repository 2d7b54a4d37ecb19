/* Which fields a trace's events have, and the one type that holds all the values of each. */
#ifndef FTRACE_EXT_FIELD_CENSUS_H
#define FTRACE_EXT_FIELD_CENSUS_H

#include "parsers/import/trace_file.h"

/* Of one event. With the common columns, this many fit SQLite's usual limit of 2,000. */
enum { MAX_EVENT_FIELDS = 1900 };

/* Each holds the values of those before it. */
enum value_class {
    CLASS_NULL,
    CLASS_INTEGER,
    CLASS_ANY_INTEGER, /* the lowest too, which as a column's key stands for NULL */
    CLASS_REAL,
    CLASS_TEXT,
};

/* Sets `*integer` for the two classes of integers. */
enum value_class classify_value(const struct value *value, int64_t *integer);

struct counted_field {
    const struct schema *schema;
    string_id name, key, example;
    enum value_class class;
    bool always_integer; /* by its declaration, and not by the look of its values */
    uint64_t events;     /* that have a value */

    uint32_t follower; /* the field that came after it last time, plus one */
    const struct event *last_event;
};

struct schema_fields {
    uint32_t count, first; /* `count` is past the limit if some were left out */
};

/* A zeroed one is empty. */
struct field_census {
    VEC(struct counted_field) fields; /* in the order in which they first appear */
    VEC(struct schema_fields) by_schema;
    struct strings strings;
    struct map by_name;
    uint16_t present; /* of a sample: the fields of the layout that any of its events has */
};

/* Counts the fields of one schema of an imported file, or of all if that is NULL. */
bool field_census_take(struct field_census *census, const struct trace_file *file,
                       const struct schema *schema, unsigned threads, struct job *job);

/* The same, but from the first events alone if they settle the fields and their classes. `events` then counts
 * only those. */
bool field_census_sample(struct field_census *census, const struct trace_file *file,
                         const struct schema *schema, unsigned threads, struct job *job);

static inline bool has_too_many_fields(const struct field_census *census, const struct schema *schema)
{
    return schema->id < census->by_schema.count &&
           census->by_schema.items[schema->id].count > MAX_EVENT_FIELDS;
}

void field_census_free(struct field_census *census);

#endif
