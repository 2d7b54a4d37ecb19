/* Text that a writer gives once, with a number by which its later packets refer to it. The numbers hold until
 * the writer clears its state; each such stretch is a generation, with a number of its own in the file. */
#ifndef FTRACE_PERFETTO_INTERNED_H
#define FTRACE_PERFETTO_INTERNED_H

#include "parsers/base/job.h"
#include "parsers/base/map.h"
#include "parsers/base/strings.h"

/* By their field in a packet's interned data. */
enum interned_table {
    INTERNED_CATEGORY = 1,
    INTERNED_EVENT_NAME = 2,
    INTERNED_ARG_NAME = 3,
    INTERNED_FUNCTION = 5,
    INTERNED_FRAME = 6,
    INTERNED_STACK = 7,
    INTERNED_BUILD_ID = 16,
    INTERNED_PATH_PART = 17,
    INTERNED_MAPPING = 19,
    INTERNED_KERNEL_SYMBOL = 26,
    INTERNED_ARG_VALUE = 29,
};

/* The others hold bytes: frames, stacks and mappings are kept as their whole messages. */
static inline bool holds_text(enum interned_table table)
{
    return table != INTERNED_FRAME && table != INTERNED_STACK && table != INTERNED_MAPPING &&
           table != INTERNED_BUILD_ID;
}

/* A zeroed one is empty. */
struct interned {
    struct strings strings, messages;
    struct map ids;
};

bool interned_add(struct interned *interned, uint32_t generation, struct span data, struct job *job);

/* It ends with a NUL, and is empty if the number is not defined. */
static inline struct span interned_text(const struct interned *interned, uint32_t generation,
                                        enum interned_table table, uint64_t number)
{
    return strings_text(holds_text(table) ? &interned->strings : &interned->messages,
                        map_get(&interned->ids, (struct map_key){number, generation, table}));
}

/* Keeps any other name for as long as the file is open, cut if it is very long. False if memory ran out. */
bool interned_keep(struct interned *interned, struct span text, string_id *id);

void interned_free(struct interned *interned);

#endif
