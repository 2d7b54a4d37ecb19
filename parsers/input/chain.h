/* A file under the filters that its content calls for, read once from start to end in bounded memory. */
#ifndef FTRACE_INPUT_CHAIN_H
#define FTRACE_INPUT_CHAIN_H

#include "parsers/input/filter.h"
#include "parsers/input/source.h"

#define MAX_WRAPPERS 6

/* The file itself, or one filter, and the output that nobody has taken yet. */
struct layer {
    const struct filter *filter;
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
    struct source_limits limits;
    binary_trace_test is_binary_trace;
    struct layer layers[MAX_WRAPPERS + 1];
    size_t count;
    struct findings findings;
    bool binary;
    char wrappers[MAX_WRAPPERS * sizeof "atrace, "];
};

/* Reads enough of a chain's file to know its wrappers and content. Set the first four members and zero the
 * rest beforehand, and call chain_free whatever the result. */
bool chain_start(struct chain *chain, struct job *job);

/* The next bytes of the content, valid until the next call; none at the end. Can be repeated after an
 * interruption, but not after a failure. */
bool chain_next(struct chain *chain, struct span *bytes, struct job *job);

/* How many bytes of the file the filters, or else sniffing and chain_next, have used. */
uint64_t chain_consumed(const struct chain *chain);

/* Frees the filters and their memory, and keeps the findings. */
void chain_stop(struct chain *chain);
void chain_free(struct chain *chain);

#endif
