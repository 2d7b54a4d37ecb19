/* The args of an async slice of the category "block", which lasts from a request's issue to its completion.
 */
#ifndef FTRACE_FAMILIES_BLOCK_H
#define FTRACE_FAMILIES_BLOCK_H

#include "parsers/model/kinds.h"

extern const struct slice_kind block_request;

enum {
    BLOCK_DEVICE,
    BLOCK_OP,
    BLOCK_SECTOR,
    BLOCK_SECTORS,
    BLOCK_BYTES,
    BLOCK_RWBS,
    BLOCK_ERROR,
    BLOCK_QUEUED_BY, /* a utid */
    BLOCK_QUEUE_DUR, /* before the slice began */
};

#endif
