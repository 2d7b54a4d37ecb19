/* What a trace format provides. To add one, define `const struct trace_format NAME_format = {...}` in a
 * folder of its own.
 *
 * A format divides its file into blocks, each of which can be turned into records with no help from the
 * others. That one ability gives threads, time order, skipping and looking an event up again: see
 * parsers/order. */
#ifndef FTRACE_FORMATS_FORMAT_H
#define FTRACE_FORMATS_FORMAT_H

#include "parsers/base/window.h"
#include "parsers/events/batch.h"
#include "parsers/events/values.h"
#include "parsers/input/source.h"
#include "parsers/symbols/recorded_code.h"

struct namer;

/* Times for a record that has none of its own: it belongs after every event, or wherever it is found. */
#define AFTER_ALL_EVENTS ((int64_t)TIME_LIMIT)
#define AT_ONCE ((int64_t)-1)

enum { RECORD_NUMBER_BITS = 24, MAX_BLOCK_RECORDS = 1 << RECORD_NUMBER_BITS };

/* A few thousand records make a good block: fewer cost more to hand around, and more leave the cache. */
struct block {
    /* None of its records should be earlier. Too low a time only costs memory; too high, a second pass. */
    int64_t earliest;
    /* The rest is for the format, which uses what it needs. */
    uint64_t offset, size;
    uint32_t stream;                 /* which sequence of blocks it is in, such as one CPU's */
    int64_t next_ts;                 /* of the first event after it in that stream */
    uint32_t first_item, item_count; /* its place among the file's lines or packets */
    bool precedes_damage;
};

/* What trace_info says of the file. */
struct file_facts {
    const char *format;
    struct span kernel, machine; /* as uname gives them; empty if the file does not tell */
    uint32_t cpus;               /* as the header says; 0 if it does not */
    bool ticks;                  /* the clock has no unit */
    bool sequential;             /* what a block holds depends on all before it, so none can be skipped */
};

/* An open file. A format embeds this as the first member of its own. Several threads read it at once. */
struct format_file {
    const struct trace_format *format;
    struct source *source;
    struct schemas *schemas;
    struct window window; /* a format may leave out blocks that it does not need */
    unsigned threads;     /* that `open` may use, as for pipeline_run */

    /* Set by `open`. */
    struct file_facts facts;
    struct recorded_code code;
    uint64_t skipped_bytes; /* of text before the window, whose lines the events' numbers leave out */
    /* In any order, except that records of equal time are taken in this one. Empty with `next_block`. */
    VEC(struct block) blocks;

    VEC(uint32_t) blocks_by_time; /* their numbers; not for the format to set */
};

/* One thread's means to read a file: its caches and buffers. A format embeds this likewise. */
struct reader {
    struct format_file *file;
    bool eager; /* for `next_block`: rows are awaited, so a short block is better than a wait for a pipe */
};

/* What the caller will look at. */
struct wanted {
    /* Each record's `type` and fields. Without this, only the events need to be right, and only in what the
     * `events` table shows; but the same records are added, in the same order. */
    bool fields;
    bool payloads; /* the events may be copied and given to `payload`, `raw_fields` or `typed_fields` */
};

/* A function that returns false has left the reason in its job. Damage is no failure, but a notice. */
struct trace_format {
    size_t file_size, reader_size; /* of its own structs, which it is given zeroed but for the first member */

    /* NULL for the one format that takes whatever no other recognises. */
    enum recognition (*recognise)(struct span head, bool ended);

    /* `close` is called even if `open` failed. */
    bool (*open)(struct format_file *file, struct job *job);
    void (*close)(struct format_file *file);
    size_t (*bytes)(const struct format_file *file); /* roughly the memory that it holds */
    void (*close_reader)(struct reader *reader);

    /* Adds the block's records to an empty batch, in any order of time, and always the same ones. They must
     * not point into the reader, which moves on while they are in use. */
    bool (*read_block)(struct reader *reader, const struct block *block, struct wanted wanted,
                       struct batch *batch, struct job *job);

    /* The payload as the kernel prints it. */
    bool (*payload)(struct reader *reader, const struct event *event, struct buffer *out, struct job *job);

    /* The fields as the file holds them, for `args`. */
    bool (*raw_fields)(struct reader *reader, const struct event *event, struct values *out, struct job *job);

    /* The fields as the tracepoint tables show them, which is the same from every format. Each has its name
     * in the kernel's struct. What the kernel prints as a name is that text: a task state, flags, a function
     * without offset or module, a device as "254,0". Other numbers are integers. */
    bool (*typed_fields)(struct reader *reader, const struct event *event, struct values *out,
                         struct job *job);

    /* All that follow are optional. During a pass over the file `next_block` has a reader to itself, and so
     * have `settle` and `ending` together. */

    /* For a format that cannot list its blocks before it is read. `*found` is false after the last. Such a
     * format sets its own locators, which rise through the file, and has `fetch`. */
    bool (*next_block)(struct reader *reader, struct block *block, bool *found, struct job *job);

    /* Completes a batch with what only the blocks before it can tell. */
    bool (*settle)(struct reader *reader, struct block *block, struct batch *batch, struct job *job);

    /* Adds the notices that follow the last block. */
    bool (*ending)(struct reader *reader, struct batch *batch, struct job *job);

    /* Appends the one event that has this locator. Without this, its block is read again. */
    bool (*fetch)(struct reader *reader, uint64_t locator, struct wanted wanted, struct batch *batch,
                  struct job *job);

    /* Gives the namer the frames of one of its unnamed stacks. */
    void (*list_frames)(struct format_file *file, struct span stack, struct namer *namer);
};

/* Opens the source in the format that recognises it. The source and the schemas must outlive the result. */
struct format_file *format_open(struct source *source, struct schemas *schemas, struct window window,
                                unsigned threads, struct job *job);
void format_close(struct format_file *file);

/* Makes `*reader` unless it exists. */
bool reader_open(struct reader **reader, struct format_file *file, struct job *job);
void reader_close(struct reader *reader);

#endif
