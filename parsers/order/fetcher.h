/* Finds single events again by their locators. Zero all but `file` and `wanted`. */
#ifndef FTRACE_ORDER_FETCHER_H
#define FTRACE_ORDER_FETCHER_H

#include "parsers/order/loaded_block.h"

struct fetcher {
    struct format_file *file;
    struct wanted wanted;

    struct reader *reader;
    /* The blocks that were read last, for a format that cannot fetch an event alone. */
    VEC(struct loaded_block *) by_number;
    struct loaded_block *oldest, *newest;
    size_t bytes;
    uint64_t blocks_read;
};

/* Appends the event to `batch`; NULL on failure. What only a format's `settle` knows, such as a line's
 * number, is left for the caller to restore. */
struct event *fetch_event(struct fetcher *fetcher, uint64_t locator, struct batch *batch, struct job *job);

void fetcher_free(struct fetcher *fetcher);

#endif
