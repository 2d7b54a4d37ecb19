/* An open file becomes the bytes of a trace, which can be read at any offset and any number of times.
 *
 * A plain regular file is read in place. Anything else (a pipe, a file without a size, a compressed or
 * wrapped trace) is unwrapped into an unlinked temporary file, the spool, only as far as it has been asked
 * for. */
#ifndef FTRACE_INPUT_SOURCE_H
#define FTRACE_INPUT_SOURCE_H

#include "parsers/base/job.h"
#include "parsers/base/span.h"

struct source;

/* What a format says of a file's first bytes. Given all of a file, or 64 KiB, it is never UNDECIDED. */
enum recognition { NOT_RECOGNISED, UNDECIDED, RECOGNISED };

/* Whether these bytes start a binary trace, which has no wrapper left to remove. `ended` if no more will be
 * shown. Whatever else is not refused is text: lines with no byte-order mark, numbered as in the decompressed
 * file. */
typedef enum recognition (*binary_trace_test)(struct span head, bool ended);

/* What is known only once the last byte has been read. */
struct source_ending {
    const char *truncated;     /* NULL, or why the input stops early; its last line may then be partial */
    const char *trailing_data; /* NULL, or what was ignored after a compressed stream */
    bool growing;              /* a plain file has become longer, so its last line may be partial too */
    struct span process_dump;  /* the text of systrace's `ps` listing, if there was one */
};

/* Takes over `descriptor`, even on failure. Reads enough to tell the format, and refuses those we do not
 * read. `member` names a file in an archive. With "", an archive must hold exactly one trace. */
struct source *source_open(int descriptor, const char *member, binary_trace_test is_binary_trace,
                           struct job *job);

/* It is closed when all who share it have called source_close. */
struct source *source_share(struct source *source);
void source_close(struct source *source);

/* Bounds on unwrapping. None applies to a plain file. */
struct source_limits {
    uint64_t any_ratio_size; /* output up to this size is never taken for a bomb */
    uint64_t ratio;          /* of output to the file's bytes used so far */
    uint64_t size;
    uint64_t fruitless_size; /* input in a row that gives no output */
    int zstd_window_log;     /* a window of 2^n bytes is held in memory */
};

/* What source_open uses. Tests and fuzzers reach the limits sooner with their own. */
extern const struct source_limits SOURCE_LIMITS;
struct source *source_open_with_limits(int descriptor, const char *member, binary_trace_test is_binary_trace,
                                       const struct source_limits *limits, struct job *job);

bool source_is_binary(const struct source *source);

/* The wrappers that were removed, outermost first, as "gzip, html"; "" if none. */
const char *source_wrappers(const struct source *source);

/* The trace's name in its archive; empty if it is in none. */
struct span source_member(const struct source *source);

/* Whether a read may have to wait for a pipe, so that only a thread whose job can be interrupted should do
 * it. */
bool source_may_block(const struct source *source);

/* Whether the file is made up as it is read, as those of tracefs are. It has then been copied and closed. */
bool source_is_snapshot(const struct source *source);

/* Whether the file is the kernel's trace_pipe, which never ends, or a FIFO of that name that stands for it.
 * Opening it reads nothing. */
bool source_is_endless(const struct source *source);

/* For work that needs the whole trace: fails on an endless source, with the command that records it. */
bool source_has_end(const struct source *source, struct job *job);

/* Fills `into`; `*got` is less than `size` only at the end. A plain file ends at the size it had when opened.
 * Several threads may call this at once, each with its own job. An interrupted call can be repeated. */
bool source_read(struct source *source, uint64_t offset, void *into, size_t size, size_t *got,
                 struct job *job);

/* As source_read, but takes from a stream only what has arrived. If that is nothing, it waits 20 ms for more.
 * `*ended` if nothing will ever follow what it got. */
bool source_read_arrived(struct source *source, uint64_t offset, void *into, size_t size, size_t *got,
                         bool *ended, struct job *job);

/* Unwraps everything that is left, and gives the size. Fails on an endless source. */
bool source_size(struct source *source, uint64_t *size, struct job *job);

/* Valid once source_read has met the end, and until the source is closed. */
struct source_ending source_ending(struct source *source);

/* Fails if the file was written to since it was opened, so that what was read may be a mixture. A file that
 * was only added to passes, as one that is still being recorded is. */
bool source_intact(const struct source *source, struct job *job);

#endif
