/* Tells what a file is from its first bytes. The answer does not depend on how many bytes were needed. */
#ifndef FTRACE_INPUT_SNIFF_H
#define FTRACE_INPUT_SNIFF_H

#include "parsers/input/source.h"
#include "parsers/input/unpacker.h"

/* This much always gets an answer. */
#define SNIFF_LIMIT ((size_t)64 << 10)

enum sniffed_kind {
    SNIFFED_TOO_LITTLE,
    SNIFFED_SKIPPABLE, /* a frame of zstd or lz4 that holds no data; what follows tells which */
    SNIFFED_TEXT,
    SNIFFED_BINARY,
    SNIFFED_WRAPPER,
    SNIFFED_PACKED,
    SNIFFED_FOREIGN
};

struct sniffed {
    enum sniffed_kind kind;
    size_t skip;                       /* bytes before the content: a byte-order mark, atrace's heading */
    const struct unwrapper *unwrapper; /* removes a wrapper */
    enum packing packing;              /* of a wrapper that is left to libarchive */
    const char *refusal;               /* says what a foreign file is, and how to convert it */
};

/* `ended` if nothing follows `head`. */
struct sniffed sniff(struct span head, bool ended, binary_trace_test is_binary_trace);

bool sniff_is_zstd(struct span head);

/* Whether the line opens as an event does, with a thread's name and id, whatever that name looks like. */
bool sniff_starts_with_task(struct span line);

/* A rough test for lines that only a trace has. The line parser has the last word. */
bool sniff_is_trace_line(struct span line);

/* A stricter test, for choosing among files: whether text that starts like this is a trace, and not a log or
 * a note that quotes one. */
bool sniff_shows_trace(struct span head);

/* Consumes a line, and returns it without its ending. */
struct span sniff_take_line(struct span *text);

/* Skips blanks and line endings. */
struct span sniff_skip_space(struct span text);

#endif
