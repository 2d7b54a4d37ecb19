/* An open perf.data, and what the files of this folder offer each other.
 *
 * Opening it goes through all records once, to list the blocks and to collect whatever a block needs from the
 * others. */
#ifndef FTRACE_PERF_FILE_H
#define FTRACE_PERF_FILE_H

#include "parsers/events/frames.h"
#include "parsers/formats/format.h"
#include "parsers/formats/perf/attrs.h"
#include "parsers/formats/perf/symbols.h"
#include "parsers/formats/perf/tasks.h"
#include "parsers/tracefmt/binary_records.h"

#define KERNEL_FILE "[kernel.kallsyms]"

/* The parts of the header that we use. A pipe and simpleperf give some of them as records. */
enum feature {
    FEATURE_TRACING_DATA,
    FEATURE_BUILD_IDS,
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

struct recorded_kernel {
    struct span build_id;
    struct span anchor; /* a symbol, usually _text */
    uint64_t anchor_address;
};

struct perf_file {
    struct format_file base;
    struct attrs attrs;
    bool is_pipe;
    uint64_t data_start, data_end;
    struct buffer features[FEATURE_COUNT];
    struct arena storage;
    int spool; /* if `has_spool` */
    bool has_spool;

    struct tasks tasks;
    struct map kernel_tids; /* by the tid in perf's pid namespace; empty if that is the kernel's own */
    struct map deferred;    /* by cookie: where a chain of user frames starts in the next, plus one */
    struct buffer deferred_chains;
    struct recorded_kernel kernel;

    struct tracing_data tracing_data;
    struct tracepoints *tracepoints; /* NULL if the file has no formats */
    struct kernel_names own_names, *names;
    struct kallsyms *supplied;
    bool may_search; /* this machine, for symbols */
    const struct schema *as_sample, *as_task, *as_birth, *as_clocks;
    bool has_fork_events;

    /* For the notices at the end. */
    uint64_t lost, lost_in_all, throttles;
    bool has_kernel_samples, follows_some_tasks;
    const char *flaws[PROBLEM_KIND_COUNT]; /* the first of each kind */
};

struct perf_reader {
    struct reader base;
    struct tracepoint_reader records;
    VEC(struct frame) frames;
    struct recent_symbol {
        uint64_t address;
        struct span name; /* its `at` is NULL in an unused slot */
    } symbols[4096];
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
void simpleperf_append_kallsyms(const struct perf_file *file, struct buffer *out);

/* symbols.c: a name_loader. */
bool perf_load_names(void *owner, enum name_kind kind, struct buffer *storage, struct span *text,
                     struct job *job);

/* call_chains.c */
bool perf_fold_sample(struct perf_reader *reader, const struct perf_sample *sample, unsigned mode,
                      struct batch *batch, const char **stack, struct job *job);

/* records.c */
struct tracepoint_reader *perf_records_of(struct reader *reader);
bool perf_read_block(struct reader *reader, const struct block *block, struct wanted wanted,
                     struct batch *batch, struct job *job);

#endif
