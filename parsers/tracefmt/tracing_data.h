/* The description of a kernel's tracing that starts a trace.dat of version 6, and that perf.data embeds.
 * Version 7 has the same parts, each in a section of its own. */
#ifndef FTRACE_TRACEFMT_TRACING_DATA_H
#define FTRACE_TRACEFMT_TRACING_DATA_H

#include "parsers/tracefmt/bytes.h"
#include "parsers/tracefmt/names.h"

#define TRACING_MAGIC "\x17\x08\x44tracing"

/* In the order of version 6, and of the ids of version 7. */
enum part {
    PART_HEADERS,
    PART_FTRACE_FORMATS,
    PART_EVENT_FORMATS,
    PART_KALLSYMS,
    PART_PRINTK,
    PART_CMDLINES,
    PART_COUNT
};

struct tracing_preamble {
    struct span version;
    bool big_endian;
    uint32_t page_size;
    size_t size;
};

/* False if `bytes` do not start with one. */
bool tracing_preamble_read(struct span bytes, struct tracing_preamble *preamble);

/* A position in data that need not be in memory. Once `lost`, it gives zeros. */
struct walk {
    /* Gives the `size` bytes at `offset`, or as many as there are. It may put them in `room`. */
    struct span (*peek)(void *owner, uint64_t offset, char *room, size_t size);
    void *owner;
    uint64_t offset, end;
    bool big_endian, lost;
    char room[256];
};

void walk_skip(struct walk *walk, uint64_t size);
struct span walk_bytes(struct walk *walk, size_t size); /* at most as many as `room` holds */
uint64_t walk_number(struct walk *walk, size_t size);
void walk_skip_part(struct walk *walk, enum part part);

struct tracing_data {
    bool big_endian;
    struct span parts[PART_COUNT]; /* empty if absent */
};

/* Finds the parts of tracing data that is in memory. False if it ends before its event formats do. */
bool tracing_data_read(struct span bytes, struct tracing_data *data);

static inline enum part part_of_names(enum name_kind kind)
{
    return (enum part)(PART_KALLSYMS + (int)kind);
}

/* The lines of a part that holds names. False if it is truncated. */
bool tracing_data_names(struct span part, enum name_kind kind, bool big_endian, struct span *text);

#endif
