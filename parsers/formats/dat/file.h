/* An open trace.dat, and one thread's means to read it. */
#ifndef FTRACE_DAT_FILE_H
#define FTRACE_DAT_FILE_H

#include "parsers/formats/dat/chunks.h"
#include "parsers/formats/dat/last_boot.h"
#include "parsers/formats/format.h"
#include "parsers/tracefmt/binary_records.h"

/* A block is `size` chunks of one stream, from the chunk numbered `offset`. Its `resume` is the earliest time
 * of the stream's next block, or AFTER_ALL_EVENTS. */
struct dat_file {
    struct format_file base;
    struct container container;
    struct buffer format_parts[PART_EVENT_FORMATS + 1];
    struct tracepoints *tracepoints;
    const struct name_table *tasks;
    _Atomic(const char *) name_damage[NAME_KINDS]; /* set by whichever thread loads those names */
    struct chunk_list chunks;
    struct last_boots last_boots;
};

/* The events that pages say were lost before them. */
struct page_losses {
    uint64_t counted;
    bool uncounted; /* some page did not say how many */
};

struct dat_reader {
    struct reader base;
    struct tracepoint_reader records;
    struct expander expander;
    VEC(struct loaded_chunk) chunks; /* of the block that is being read */
    struct recent_task {
        int32_t tid;
        struct span comm;
    } tasks[256];
    struct page_losses losses; /* of the blocks that it has settled */
};

static inline struct dat_file *dat_file_of(const struct reader *reader)
{
    return (struct dat_file *)reader->file;
}

/* Makes the reader ready for the records of a stream. */
static inline struct tracepoint_reader *dat_records_of(struct reader *base, uint32_t stream)
{
    const struct dat_file *file = dat_file_of(base);
    struct tracepoint_reader *records = &((struct dat_reader *)base)->records;
    if (!records->tracepoints)
        tracepoint_reader_init(records, file->tracepoints);
    records->names.relocations =
        last_boot_of(&file->last_boots, file->container.streams.items[stream].instance);
    return records;
}

/* Fills the file's lists of chunks and of blocks. */
bool dat_list_blocks(struct dat_file *file, struct job *job);

/* As in `struct trace_format`. */
bool dat_read_block(struct reader *base, const struct block *block, struct wanted wanted, struct batch *batch,
                    struct job *job);
bool dat_settle(struct reader *base, struct block *block, struct batch *batch, struct job *job);
bool dat_ending(struct reader *base, struct batch *batch, struct job *job);

#endif
