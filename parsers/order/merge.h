/* Merges sorted blocks into one stream in time order. A zeroed merge is empty. */
#ifndef FTRACE_ORDER_MERGE_H
#define FTRACE_ORDER_MERGE_H

#include "parsers/order/loaded_block.h"

enum { MERGE_RUN = 256, MERGE_MEMORY_MIB = 1024 };

/* What a block has left to give. */
struct merge_lane {
    const struct timed_record *next, *end;
    struct loaded_block *loaded;
};

struct merge {
    VEC(struct merge_lane) heap;
    size_t records, bytes;  /* that it holds */
    struct record_key last; /* the latest that it has given out */

    /* Blocks that have given all their records. The caller takes them, once it has used those. */
    struct loaded_block *spent;

    const struct event *run[MERGE_RUN];
};

/* How many of a sorted block's first records are late: earlier than one that the merge has given out. */
size_t merge_count_late(const struct merge *merge, const struct loaded_block *loaded);

/* Takes over a sorted block, even on failure, but leaves out its first `skipped` records. */
bool merge_add(struct merge *merge, struct loaded_block *loaded, size_t skipped, struct job *job);

/* Moves up to `most` of the earliest records that precede `limit` into `run`, and returns their number. */
size_t merge_take(struct merge *merge, struct record_key limit, size_t most);

void merge_free(struct merge *merge);

#endif
