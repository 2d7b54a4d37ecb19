/* What the import remembers of each block, so that a later pass can skip those that it has no use for. */
#ifndef FTRACE_ORDER_SUMMARY_H
#define FTRACE_ORDER_SUMMARY_H

#include "parsers/formats/format.h"

/* Schemas by their id. Once there are more than bits, one stands for several. */
enum { SCHEMA_SET_BITS = 512 };

struct schema_set {
    uint64_t words[SCHEMA_SET_BITS / 64];
};

/* Setting a flag for each event is quicker than setting a bit. */
static inline struct schema_set schema_set_of(const bool flags[SCHEMA_SET_BITS])
{
    struct schema_set set = {0};
    for (size_t i = 0; i < SCHEMA_SET_BITS; i += 8) /* the product gathers eight flags in its top byte */
        set.words[i / 64] |=
            load_little_endian((const char *)flags + i, 8) * UINT64_C(0x0102040810204080) >> 56 << i % 64;
    return set;
}

static inline void schema_set_add(struct schema_set *set, const struct schema *schema)
{
    set->words[schema->id / 64 % COUNT_OF(set->words)] |= UINT64_C(1) << schema->id % 64;
}

static inline bool schema_set_has(const struct schema_set *set, const struct schema *schema)
{
    return set->words[schema->id / 64 % COUNT_OF(set->words)] >> schema->id % 64 & 1;
}

/* It tells of events only, and not of other records. */
struct block_summary {
    struct block block;
    uint32_t events;
    int64_t earliest, latest;
    uint64_t first_id, last_id; /* none of its events has an id outside these */
    struct schema_set schemas;
};

/* In the order in which the blocks are read. */
struct summaries {
    struct block_summary *items;
    size_t count, capacity;
};

/* The events that a pass is for. The bounds are included. */
struct selection {
    int64_t first_id, last_id, earliest, latest;
    bool by_schema;
    struct schema_set schemas;
};

#define ALL_EVENTS ((struct selection){0, INT64_MAX, INT64_MIN, INT64_MAX})

/* Narrows a selection to one schema, unless that is NULL. */
static inline struct selection select_schema(struct selection selection, const struct schema *schema)
{
    selection.by_schema = schema;
    if (schema)
        schema_set_add(&selection.schemas, schema);
    return selection;
}

static inline bool selection_may_match(const struct selection *selection, const struct block_summary *summary)
{
    uint64_t shared = !selection->by_schema;
    for (size_t i = 0; i < COUNT_OF(summary->schemas.words); i++)
        shared |= selection->schemas.words[i] & summary->schemas.words[i];
    return shared && summary->events && summary->earliest <= selection->latest &&
           summary->latest >= selection->earliest && (int64_t)summary->first_id <= selection->last_id &&
           (int64_t)summary->last_id >= selection->first_id;
}

#endif
