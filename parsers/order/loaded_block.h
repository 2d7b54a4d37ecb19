/* A block whose records are in memory. */
#ifndef FTRACE_ORDER_LOADED_BLOCK_H
#define FTRACE_ORDER_LOADED_BLOCK_H

#include "parsers/formats/format.h"

struct timed_record {
    int64_t ts;
    const struct event *record;
};

/* The one order of records: by time, and then by locator. */
struct record_key {
    int64_t ts;
    uint64_t locator;
};

#define AFTER_ALL_RECORDS ((struct record_key){INT64_MAX, UINT64_MAX})

static inline bool key_precedes(struct record_key a, struct record_key b)
{
    return a.ts < b.ts || (a.ts == b.ts && a.locator < b.locator);
}

static inline struct record_key key_of(const struct event *record)
{
    return (struct record_key){record->ts, record->locator};
}

struct loaded_block {
    struct block block;
    size_t number;   /* in the file's list, or in the order of `next_block` */
    size_t position; /* in the order of reading */
    struct batch batch;

    VEC(struct timed_record) by_time; /* set by loaded_block_sort */
    bool was_in_order;

    unsigned thread; /* that loads it, and in whose cache its memory may still be */
    struct loaded_block *next;
};

/* Reads `block`, and sets the records' locators unless the format does. */
bool loaded_block_read(struct loaded_block *loaded, struct reader *reader, struct wanted wanted,
                       struct job *job);

/* False if memory ran out. */
bool loaded_block_sort(struct loaded_block *loaded);

size_t loaded_block_bytes(const struct loaded_block *loaded);

/* Frees it, and all that follow it through `next`. */
void loaded_blocks_free(struct loaded_block *first);

#endif
