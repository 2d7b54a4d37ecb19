/* An open perf.data, and what the files of this folder offer each other.
 *
 * Opening it goes through all records once, to list the blocks and to collect whatever a block needs from the
 * others. */
#ifndef FTRACE_PERF_FILE_H
#define FTRACE_PERF_FILE_H

#include "parsers/formats/format.h"
#include "parsers/formats/perf/attrs.h"
#include "parsers/formats/perf/tasks.h"
#include "parsers/symbols/namer.h"
#include "parsers/tracefmt/binary_records.h"

/* The parts of the header that we use. A pipe and simpleperf give some of them as records. */
enum feature {
    FEATURE_TRACING_DATA,
    FEATURE_BUILD_IDS,
    FEATURE_HOST,
    FEATURE_RELEASE,
    FEATURE_MACHINE,
    FEATURE_CPUS,
    FEATURE_EVENT_NAMES,
    FEATURE_CLOCK,
    FEATURE_HIT_SYMBOLS, /* these four are simpleperf's */
    FEATURE_META,
    FEATURE_HIT_SYMBOLS2,
    FEATURE_KALLSYMS,
    FEATURE_COUNT
};

enum { FEATURE_LIMIT = 256 << 20 };

/* A block's `stream`. Records that were compressed lie in a temporary file. */
enum { IN_FILE, IN_SPOOL };

struct perf_file {
    struct format_file base;
    struct attrs attrs;
    uint64_t data_start, data_end;
    struct buffer features[FEATURE_COUNT];
    int spool; /* if `has_spool` */
    bool has_spool, is_pipe;

    struct tasks tasks;
    struct map deferred; /* by cookie: where a chain of user frames starts in the next, plus one */
    struct buffer deferred_chains;
    code_file_id kernel_file;
    bool has_outsiders; /* tasks outside perf's pid namespace, which it calls 0 */
    bool has_fork_events;

    struct tracing_data tracing_data;
    struct tracepoints *tracepoints; /* NULL if the file has no formats */
    struct kernel_names own_names, *names;
    const struct schema *as_sample, *as_task, *as_birth, *as_switch, *as_clocks;

    /* For the notices at the end. */
    uint64_t lost, lost_in_all, throttles;
    bool has_kernel_samples, has_user_stacks, follows_some_tasks;
    bool has_record[PERF_TYPE_LIMIT];      /* by type */
    const char *flaws[PROBLEM_KIND_COUNT]; /* the first of each kind */
};

struct perf_reader {
    struct reader base;
    struct tracepoint_reader records;
    struct buffer chain;
};

static inline void perf_note_flaw(struct perf_file *file, enum problem_kind kind, const char *message)
{
    if (!file->flaws[kind])
        file->flaws[kind] = message;
}

static inline struct binary perf_feature(const struct perf_file *file, enum feature feature)
{
    return (struct binary){buffer_span(&file->features[feature]), file->attrs.big_endian};
}

/* header.c */
bool perf_read_header(struct perf_file *file, struct job *job);
/* Appends as many of these bytes as the file has. */
bool perf_load(struct perf_file *file, uint64_t offset, uint64_t size, struct buffer *out, struct job *job);
/* Takes a feature by its number in the file. */
bool perf_set_feature(struct perf_file *file, uint64_t number, struct span content, struct job *job);

/* features.c */
bool perf_apply_features(struct perf_file *file, struct job *job);

/* scan.c */
bool perf_scan(struct perf_file *file, struct job *job);

/* side_records.c: takes what any record but a sample says about the whole file. */
bool perf_note_record(struct perf_file *file, const struct record *record, struct job *job);

/* simpleperf.c */
struct span simpleperf_meta(const struct perf_file *file, struct span key);
bool simpleperf_read_functions(struct perf_file *file, struct job *job);

/* Where a sample's body lies in its stream, and the processor's mode that its header gives. */
struct sample_place {
    uint64_t offset;
    uint32_t size, stream;
    unsigned mode;
};

/* call_chains.c. The first leaves `*stack` alone if the sample has none, and is false if memory ran out. */
bool perf_record_stack(struct perf_reader *reader, const struct perf_sample *sample,
                       struct sample_place place, struct batch *batch, const char **stack);
void perf_list_frames(struct format_file *file, struct span stack, struct namer *namer);

/* registers.c. A sample has a snapshot only if it can be unwound. */
bool knows_registers(const struct perf_file *file);
bool can_unwind(const struct perf_file *file, const struct perf_sample *sample);
struct thread_snapshot snapshot_of(const struct perf_file *file, const struct perf_sample *sample);

/* records.c */

/* Besides samples, the records that a block turns into something. */
static inline bool perf_is_in_blocks(uint32_t type)
{
    return type == PERF_LOST || type == PERF_COMM || type == PERF_FORK || type == PERF_SWITCH ||
           type == PERF_SWITCH_CPU_WIDE;
}

/* Fills an empty buffer from a stream. */
bool perf_read_bytes(const struct perf_file *file, uint32_t stream, uint64_t offset, size_t size,
                     struct buffer *out, struct job *job);
struct tracepoint_reader *perf_records_of(struct reader *reader);
bool perf_read_block(struct reader *reader, const struct block *block, struct wanted wanted,
                     struct batch *batch, struct job *job);

#endif
