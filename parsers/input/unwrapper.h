/* An unwrapper removes one wrapper. It turns the bytes it is shown into other bytes and never waits, so it
 * need not know about pipes or interruptions. */
#ifndef FTRACE_INPUT_UNWRAPPER_H
#define FTRACE_INPUT_UNWRAPPER_H

#include "parsers/base/buffer.h"
#include "parsers/input/source.h"

/* An unwrapper may leave this much input unconsumed to wait for more, and always starts with this much room.
 */
#define UNWRAPPER_LOOKAHEAD ((size_t)32 << 10)

#define PROCESS_DUMP_LIMIT ((size_t)16 << 20)

/* What unwrappers learn besides the trace's bytes. See struct source_ending. */
struct findings {
    const char *truncated, *trailing_data;
    struct buffer process_dump;
};

#define STREAM_CUT_SHORT "the compressed stream is cut short"
#define STREAM_CORRUPT "the compressed stream is corrupt"
#define ARCHIVE_CUT_SHORT "the archive is cut short"
#define DATA_AFTER_STREAM "data after the end of the compressed stream was ignored"

/* The outermost wrapper's reason wins, because it is the cause of the others. */
void findings_truncate(struct findings *findings, const char *why);

struct flow {
    struct span in; /* the unwrapper consumes from the front */
    bool in_ended;  /* nothing follows `in` */
    char *out, *out_end;
    bool done; /* set by the unwrapper, at the latest when its input has ended and it has no more to give */
    struct findings *findings;
    const struct source_limits *limits;
};

struct unwrapper {
    const char *name;
    size_t state_size; /* the state starts zeroed */
    int variant;       /* for unwrappers that share their functions */
    bool gives_text;   /* the output is a text trace, and needs no sniffing */
    bool (*start)(void *state, int variant, struct job *job); /* optional */
    bool (*step)(void *state, struct flow *flow, struct job *job);
    void (*stop)(void *state); /* optional; called only if `start` succeeded */
};

extern const struct unwrapper gzip_unwrapper, zlib_unwrapper, zstd_unwrapper, utf16le_unwrapper,
    utf16be_unwrapper, html_unwrapper, chrome_unwrapper;
/* By the number of carriage returns that adb put before each line feed. */
extern const struct unwrapper atrace_unwrappers[3];

static inline size_t flow_room(const struct flow *flow)
{
    return (size_t)(flow->out_end - flow->out);
}

/* `text` must fit. */
static inline void flow_put(struct flow *flow, struct span text)
{
    memcpy(flow->out, text.at, text.size);
    flow->out += text.size;
}

/* Ends the output early, and returns true: what came before is kept. */
bool flow_truncate(struct flow *flow, const char *why);

/* Ends the output and ignores the rest of the input. Returns true. */
bool flow_ignore_rest(struct flow *flow, const char *what);

/* Skips what may pad a stream or follow it in a terminal: NULs and white space. */
void flow_skip_padding(struct flow *flow);

bool flow_add_to_process_dump(struct flow *flow, struct span text, struct job *job);

#endif
