#include "parsers/input/chain.h"

#include "parsers/input/sniff.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define POLL_MILLISECONDS 20

_Static_assert(CHAIN_WINDOW >= SNIFF_LIMIT + UNWRAPPER_LOOKAHEAD,
               "an unwrapper has room while its output is being sniffed");

static char *free_space(struct layer *layer)
{
    memmove(layer->window, layer->pending.at, layer->pending.size);
    layer->pending.at = layer->window;
    return layer->window + layer->pending.size;
}

/* As opposed to a FIFO. One that would block is left to be polled. */
static bool is_kernel_pipe(int descriptor)
{
    struct stat status;
    return fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode) &&
           fcntl(descriptor, F_GETFL) & O_NONBLOCK;
}

/* Reads whatever is there, or nothing after a short wait. Polling comes first because a FIFO reads as ended
 * until its writer connects, and because an inherited descriptor may block. */
static ssize_t read_stream(const struct chain *chain, char *into, size_t size, bool patient)
{
    int wait = patient ? POLL_MILLISECONDS : 0;
    if (chain->endless && is_kernel_pipe(chain->descriptor)) {
        /* Polling would not show a CPU's trace_pipe as ready until its buffer was half full. */
        ssize_t count = read(chain->descriptor, into, size);
        if (count < 0 && errno == EAGAIN && poll(NULL, 0, wait) == 0)
            errno = EAGAIN;
        return count;
    }
    struct pollfd waiting = {.fd = chain->descriptor, .events = POLLIN};
    int ready = poll(&waiting, 1, wait);
    if (ready == 0)
        errno = EAGAIN;
    return ready > 0 ? read(chain->descriptor, into, size) : -1;
}

static bool read_on(struct chain *chain, char *into, size_t size, size_t *got, struct job *job)
{
    while (unpacker_read(chain->unpacker, into, size, got, &chain->findings, job)) {
        bool found;
        struct span name;
        if (*got || !chain->reads_bundle)
            return true;
        if (!unpacker_next(chain->unpacker, &found, &name, &chain->findings, job))
            return false;
        if (!(chain->reads_bundle = found && is_bundle_addition(name)))
            return true;
    }
    return false;
}

static bool read_member(struct chain *chain, struct job *job)
{
    struct layer *member = &chain->layers[0];
    size_t room = chain->probing && !member->produced ? SNIFF_LIMIT : CHAIN_WINDOW, got = 1;
    for (free_space(member); got && member->pending.size < room; member->pending.size += got) {
        if (!read_on(chain, member->window + member->pending.size, room - member->pending.size, &got, job))
            return false;
        member->produced += got;
    }
    member->ended = !got;
    return true;
}

/* Whether what the kernel held at first has surely been read, so that the rest was recorded meanwhile. */
static bool has_read_kernels_events(struct chain *chain, struct span text)
{
    enum { SPARE_EVENTS = 1000 };
    if (chain->kernel_events < 0 || !span_ends_with(text, SPAN("\n")))
        return false;
    while (text.size)
        chain->events_read += sniff_is_trace_line(sniff_take_line(&text));
    return chain->events_read > chain->kernel_events + chain->kernel_events / 4 + SPARE_EVENTS;
}

static bool read_file(struct chain *chain, bool patient, struct job *job)
{
    if (chain->unpacker)
        return read_member(chain, job);
    struct layer *file = &chain->layers[0];
    char *into = free_space(file);
    /* Most files are plain, and only their head is wanted here. */
    size_t size = file->produced ? CHAIN_WINDOW - file->pending.size : SNIFF_LIMIT;
    if (chain->file_size && size > chain->file_size - file->produced)
        size = (size_t)(chain->file_size - file->produced);
    ssize_t count = chain->file_size ? pread(chain->descriptor, into, size, (off_t)file->produced)
                                     : read_stream(chain, into, size, patient);
    if (count < 0)
        return errno == EAGAIN || errno == EINTR || job_fail_errno(job, "cannot read", errno);
    file->pending.size += (size_t)count;
    file->produced += (uint64_t)count;
    file->ended = count == 0 || has_read_kernels_events(chain, (struct span){into, (size_t)count});
    return true;
}

uint64_t chain_consumed(const struct chain *chain)
{
    if (chain->unpacker)
        return (uint64_t)((double)unpacker_consumed(chain->unpacker) * chain->file_share);
    return chain->layers[0].produced - chain->layers[0].pending.size;
}

/* Each layer is measured against the file, so nesting does not multiply what is allowed. */
static bool within_limits(const struct chain *chain, const struct layer *layer, struct job *job)
{
    const struct source_limits *limits = &chain->limits;
    uint64_t expanded = layer->produced + chain->spent;
    if (expanded > limits->any_ratio_size && expanded / limits->ratio > chain_consumed(chain))
        return job_fail(job,
                        "refused as a decompression bomb: it expands past %" PRIu64
                        " MiB and to over %" PRIu64
                        " times its size; if it is a real trace, decompress it first",
                        limits->any_ratio_size >> 20, limits->ratio);
    if (layer->produced > limits->size && (layer->unwrapper || chain->unpacker || !chain->file_size))
        return job_fail(job,
                        "larger than the limit of %" PRIu64
                        " MiB for piped or wrapped input; save it as a plain file",
                        limits->size >> 20);
    if (layer->fruitless > limits->fruitless_size)
        return job_fail(job, "gave up after the limit of %" PRIu64 " MiB of input with no trace data in it",
                        limits->fruitless_size >> 20);
    return true;
}

/* `*starved` if the unwrapper could do nothing with the input that it has. */
static bool run_unwrapper(struct chain *chain, struct layer *layer, bool *starved, struct job *job)
{
    struct layer *below = layer - 1;
    char *into = free_space(layer);
    struct flow flow = {below->pending, below->ended,     into,          layer->window + CHAIN_WINDOW,
                        false,          &chain->findings, &chain->limits};
    /* A step may be as small as one gzip member, and each return from here costs a write or a new sniff. */
    struct flow before;
    do {
        before = flow;
        if (!layer->unwrapper->step(layer->state, &flow, job))
            return false;
    } while (!flow.done && flow_room(&flow) >= UNWRAPPER_LOOKAHEAD &&
             (flow.in.size < before.in.size || flow.out > before.out));
    size_t consumed = below->pending.size - flow.in.size, produced = (size_t)(flow.out - into);
    below->pending = flow.in;
    layer->pending.size += produced;
    layer->produced += produced;
    layer->fruitless = produced ? 0 : layer->fruitless + consumed;
    layer->ended = flow.done;
    *starved = !consumed && !produced && !flow.done;
    return true;
}

/* Adds to the innermost layer's pending bytes, or ends it, unless a stream has nothing yet. Goes down to the
 * first layer that can do something, and climbs back with what that gave. */
static bool pull(struct chain *chain, bool patient, struct job *job)
{
    for (size_t level = chain->count - 1; level < chain->count;) {
        struct layer *layer = &chain->layers[level];
        uint64_t before = layer->produced;
        bool starved = false;
        if (!job_continues(job) || (level && !run_unwrapper(chain, layer, &starved, job)))
            return false;
        if ((!level && !read_file(chain, patient, job)) || !within_limits(chain, layer, job)) {
            chain->gave_up = true;
            return false;
        }
        if (starved)
            level--;
        else if (layer->produced > before || layer->ended)
            level++;
        else if (!level)
            break;
    }
    return true;
}

bool chain_add_wrapper(struct chain *chain, const char *name, struct job *job)
{
    if (chain->wrapper_count++ == MAX_WRAPPERS)
        return job_fail(job, "wrapped or compressed more than the limit of %d times over", MAX_WRAPPERS);
    size_t used = strlen(chain->wrappers);
    snprintf(chain->wrappers + used, sizeof chain->wrappers - used, "%s%s", used ? ", " : "", name);
    return true;
}

static bool add_layer(struct chain *chain, const struct unwrapper *unwrapper, struct job *job)
{
    if (unwrapper && !chain_add_wrapper(chain, unwrapper->name, job))
        return false;
    char *window = malloc(CHAIN_WINDOW);
    void *state = unwrapper ? calloc(1, unwrapper->state_size) : NULL;
    bool allocated = window && (state || !unwrapper);
    if (!allocated)
        job_no_memory(job);
    if (!allocated || (unwrapper && unwrapper->start && !unwrapper->start(state, unwrapper->variant, job))) {
        free(window);
        free(state);
        return false;
    }
    chain->layers[chain->count++] =
        (struct layer){.unwrapper = unwrapper, .state = state, .window = window, .pending = {window, 0}};
    return true;
}

static bool skip(struct chain *chain, struct layer *layer, size_t size, struct job *job)
{
    while (size > layer->pending.size && !layer->ended) {
        size -= layer->pending.size;
        layer->fruitless += layer->pending.size;
        layer->pending.size = 0;
        if (!pull(chain, true, job))
            return false;
    }
    if (size > layer->pending.size)
        return job_fail(job, "nothing could be read: " STREAM_CUT_SHORT);
    layer->pending = span_skip(layer->pending, size);
    return true;
}

/* Reads until the innermost layer shows what it holds, and moves to the start of that. */
static bool sniff_layer(struct chain *chain, struct sniffed *sniffed, struct job *job)
{
    struct layer *layer = &chain->layers[chain->count - 1];
    /* What is read from trace_pipe is gone from the kernel, and the first line may be long in coming. */
    *sniffed = (struct sniffed){.kind = chain->endless ? SNIFFED_TEXT : SNIFFED_TOO_LITTLE};
    while (sniffed->kind == SNIFFED_TOO_LITTLE || sniffed->kind == SNIFFED_SKIPPABLE) {
        if (sniffed->kind == SNIFFED_TOO_LITTLE && !pull(chain, true, job))
            return false;
        if (!layer->unwrapper || !layer->unwrapper->gives_text)
            *sniffed = sniff(layer->pending, layer->ended, chain->is_binary_trace);
        else if (layer->produced || layer->ended)
            sniffed->kind = SNIFFED_TEXT;
        if (!job_continues(job) || !skip(chain, layer, sniffed->skip, job))
            return false;
    }
    return true;
}

bool chain_start(struct chain *chain, struct job *job)
{
    for (const struct unwrapper *unwrapper = NULL;;) {
        struct sniffed sniffed;
        if (!add_layer(chain, unwrapper, job) || !sniff_layer(chain, &sniffed, job))
            return false;
        if (sniffed.kind == SNIFFED_FOREIGN)
            return job_fail(job, "%s", sniffed.refusal);
        if (!chain->layers[chain->count - 1].produced && chain->findings.truncated)
            return job_fail(job, "nothing could be read: %s", chain->findings.truncated);
        if (sniffed.kind != SNIFFED_WRAPPER) {
            chain->binary = sniffed.kind == SNIFFED_BINARY;
            chain->surely_trace = chain->binary || (unwrapper && unwrapper->gives_text);
            chain->is_packed = sniffed.kind == SNIFFED_PACKED;
            chain->packing = sniffed.packing;
            return true;
        }
        unwrapper = sniffed.unwrapper;
    }
}

bool chain_next(struct chain *chain, bool patient, struct span *bytes, struct job *job)
{
    struct layer *layer = &chain->layers[chain->count - 1];
    if (!layer->pending.size && !layer->ended && !pull(chain, patient, job))
        return false;
    *bytes = layer->pending;
    layer->pending.size = 0;
    return true;
}

bool chain_ended(const struct chain *chain)
{
    const struct layer *layer = &chain->layers[chain->count - 1];
    return layer->ended && !layer->pending.size;
}

bool chain_head(struct chain *chain, struct span *head, struct job *job)
{
    struct layer *layer = &chain->layers[chain->count - 1];
    while (layer->pending.size < SNIFF_LIMIT && !layer->ended)
        if (!pull(chain, true, job))
            return false;
    *head = span_front(layer->pending, SNIFF_LIMIT);
    return true;
}

bool chain_discard(struct chain *chain, struct job *job)
{
    bool reading = add_layer(chain, NULL, job);
    for (struct span bytes; reading && !chain_ended(chain);)
        reading = chain_next(chain, true, &bytes, job);
    return reading;
}

void chain_stop(struct chain *chain)
{
    /* Opening an archive counts for something, or many tiny ones could keep the probes going. */
    uint64_t most = chain->is_packed ? SNIFF_LIMIT : 0;
    while (chain->count) {
        struct layer *layer = &chain->layers[--chain->count];
        most = layer->produced > most ? layer->produced : most;
        if (layer->unwrapper && layer->unwrapper->stop)
            layer->unwrapper->stop(layer->state);
        free(layer->state);
        free(layer->window);
    }
    if (chain->probing)
        chain->spent += most;
    if (!chain->unpacker_is_lent)
        unpacker_close(chain->unpacker);
    if (chain->packed_is_spool)
        close(chain->packed.descriptor);
    chain->unpacker = NULL;
    chain->is_packed = chain->unpacker_is_lent = chain->packed_is_spool = false;
}

void chain_free(struct chain *chain)
{
    chain_stop(chain);
    buffer_free(&chain->findings.process_dump);
    buffer_free(&chain->member);
}
