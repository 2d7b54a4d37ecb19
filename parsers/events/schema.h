/* A schema is what all the events of one name have in common. An open trace file has one set of them. */
#ifndef FTRACE_EVENTS_SCHEMA_H
#define FTRACE_EVENTS_SCHEMA_H

#include "parsers/base/span.h"

struct schema {
    struct span name;
    uint32_t id; /* from 0, in the order in which threads happened to meet the names: never show it */
    uint32_t first_word_hash;
    const struct known_event *known; /* its fields and its handler; NULL if no family knows it */
};

/* The known event whose layout names its columns; NULL if there is none. */
const struct known_event *describer_of(const struct schema *schema);

/* Several threads may use it at once. */
struct schemas;

/* NULL if memory ran out. */
struct schemas *schemas_create(void);
void schemas_free(struct schemas *schemas);

/* Adds the name if it is new; NULL if memory ran out. It takes a lock, so a format remembers the answer,
 * which lasts as long as the set. */
const struct schema *schemas_get(struct schemas *schemas, struct span name);

/* One thread's memory of the answers that it had last. A zeroed one is empty. */
struct recent_schemas {
    const struct schema *slots[256];
};

const struct schema *schemas_get_recent(struct schemas *schemas, struct recent_schemas *recent,
                                        struct span name);

/* NULL if no event of this name has been read. */
const struct schema *schemas_find(struct schemas *schemas, struct span name);

size_t schemas_count(struct schemas *schemas);
const struct schema *schemas_at(struct schemas *schemas, size_t id);
size_t schemas_bytes(struct schemas *schemas);

#endif
