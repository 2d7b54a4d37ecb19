/* A file under the unwrappers that its content calls for, read once from start to end in bounded memory. */
#ifndef FTRACE_INPUT_CHAIN_H
#define FTRACE_INPUT_CHAIN_H

#include "parsers/input/source.h"
#include "parsers/input/unpacker.h"
#include "parsers/input/unwrapper.h"

#define MAX_WRAPPERS 6

/* The most that chain_next gives at once. */
#define CHAIN_WINDOW ((size_t)256 << 10)

/* The file itself or one unwrapper, and the output that nobody has taken yet. */
struct layer {
    const struct unwrapper *unwrapper;
    void *state;
    char *window;
    struct span pending; /* in the window */
    bool ended;
    uint64_t produced;
    uint64_t fruitless; /* input consumed since the last output */
};

struct chain {
    /* Set these and zero the rest before chain_start. */
    int descriptor;
    bool endless;          /* the kernel's trace_pipe */
    int64_t kernel_events; /* that its `trace` held when it was opened; -1 for another file */
    uint64_t file_size;    /* 0 for a stream */
    struct source_limits limits;
    binary_trace_test is_binary_trace;
    struct buffer *trace_names; /* optional: gets those in the innermost archive, a line for each */

    struct layer layers[MAX_WRAPPERS + 1];
    size_t count;
    int64_t events_read; /* from the kernel's `trace`, roughly */

    /* What chain_start found under the unwrappers. */
    bool binary, surely_trace, is_packed;
    enum packing packing;

    /* With an unpacker, the first layer reads from that and not from the file. */
    struct unpacker *unpacker;
    struct packed_file packed;
    bool unpacker_is_lent, packed_is_spool;
    bool reads_bundle; /* so the member goes on in those that follow it */
    double file_share; /* the file's bytes for each one that the unpacker reads */

    /* A probe only asks whether an archive's member is a trace. All of a file's probes share one limit. */
    bool probing;
    uint64_t spent;      /* what the probes before it unwrapped */
    bool gave_up;        /* it failed at a limit or for want of room, and not for what it read */
    bool several_traces; /* it failed at an archive with more than one */

    struct findings findings;
    size_t wrapper_count;
    char wrappers[MAX_WRAPPERS * sizeof "atrace, "];
    struct buffer member; /* the names that lead to the trace, each followed by a slash */
};

/* `traceconv bundle` makes a tar of a Perfetto trace, and of further packets that name its functions. */
#define BUNDLE_TRACE "trace.perfetto"

static inline bool is_bundle_addition(struct span name)
{
    return span_equals(name, SPAN("symbols.pb")) || span_equals(name, SPAN("deobfuscation.pb"));
}

/* Reads enough to know the wrappers and what is under them. Call chain_free whatever the result. */
bool chain_start(struct chain *chain, struct job *job);

/* The next bytes of the content, valid until the next call. There are none at the end, or if a stream has
 * none yet, for which `patient` waits a moment. Can be repeated after an interruption, but not a failure. */
bool chain_next(struct chain *chain, bool patient, struct span *bytes, struct job *job);

/* Whether chain_next has given everything. */
bool chain_ended(const struct chain *chain);

/* Shows as much of the content's start as is ever sniffed, without taking it. */
bool chain_head(struct chain *chain, struct span *head, struct job *job);

/* In place of chain_start: reads to the end, within the limits, and keeps nothing. */
bool chain_discard(struct chain *chain, struct job *job);

/* Records a wrapper's name, and fails if there are too many. */
bool chain_add_wrapper(struct chain *chain, const char *name, struct job *job);

/* How many bytes of the file have been used. */
uint64_t chain_consumed(const struct chain *chain);

/* Frees what reading needs, and keeps what was found. */
void chain_stop(struct chain *chain);
void chain_free(struct chain *chain);

#endif
