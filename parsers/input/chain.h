/* A file under the unwrappers that its content calls for, read once from start to end in bounded memory. */
#ifndef FTRACE_INPUT_CHAIN_H
#define FTRACE_INPUT_CHAIN_H

#include "parsers/input/source.h"
#include "parsers/input/unwrapper.h"

#define MAX_WRAPPERS 6

/* The file itself, or one unwrapper, and the output that nobody has taken yet. */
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
    int descriptor;
    uint64_t file_size; /* 0 for a stream */
    bool endless;       /* the kernel's trace_pipe */
    struct source_limits limits;
    binary_trace_test is_binary_trace;
    struct layer layers[MAX_WRAPPERS + 1];
    size_t count;
    struct findings findings;
    bool binary;
    char wrappers[MAX_WRAPPERS * sizeof "atrace, "];
};

/* Reads enough of a chain's file to know its wrappers and content. Set the first five members and zero the
 * rest beforehand, and call chain_free whatever the result. */
bool chain_start(struct chain *chain, struct job *job);

/* The next bytes of the content, valid until the next call. There are none at the end, or if a stream has
 * none yet, for which `patient` waits a moment. Can be repeated after an interruption, but not a failure. */
bool chain_next(struct chain *chain, bool patient, struct span *bytes, struct job *job);

/* Whether chain_next has given everything. */
bool chain_ended(const struct chain *chain);

/* How many bytes of the file the unwrappers, or else sniffing and chain_next, have used. */
uint64_t chain_consumed(const struct chain *chain);

/* Frees the unwrappers and their memory, and keeps the findings. */
void chain_stop(struct chain *chain);
void chain_free(struct chain *chain);

#endif
