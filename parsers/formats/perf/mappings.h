/* Which file lay at an address. Nothing records an unmapping, so a later mapping just covers earlier ones.
 *
 * An address space is never changed: mapping a file gives another, which shares most of its tree with the
 * first. So a fork costs nothing, and a stack can name the space that it was recorded in. */
#ifndef FTRACE_PERF_MAPPINGS_H
#define FTRACE_PERF_MAPPINGS_H

#include "parsers/symbols/recorded_code.h"

struct mapping {
    uint64_t start, size, offset;
    code_file_id file; /* 0 where the kernel has unloaded code */
};

/* 0 is the empty one. */
typedef uint32_t address_space;

/* A zeroed one is empty. */
struct mappings {
    VEC(struct mapping) all;
    VEC(int64_t) edges; /* every start and end, in order; the trees' leaves lie between them */
    VEC(struct mapping_node) nodes;
};

/* Call it once `all` is complete, before the others. */
bool mappings_prepare(struct mappings *mappings, struct job *job);

/* Adds the mapping at this position of `all`. False if memory ran out. */
bool mappings_apply(struct mappings *mappings, address_space *space, uint32_t position);

/* NULL if nothing is mapped there. */
const struct mapping *mapping_at(const struct mappings *mappings, address_space space, uint64_t address);

size_t mappings_bytes(const struct mappings *mappings);
void mappings_free(struct mappings *mappings);

#endif
