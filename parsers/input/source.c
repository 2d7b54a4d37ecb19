#include "parsers/input/source.h"

#include "parsers/base/deadline.h"
#include "parsers/base/hash.h"
#include "parsers/input/chain.h"
#include "parsers/input/spool.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define LOCK_WAIT_NANOSECONDS 10000000

const struct source_limits SOURCE_LIMITS = {
    .any_ratio_size = UINT64_C(256) << 20,
    .ratio = 500,
    .size = UINT64_C(64) << 30,
    .fruitless_size = UINT64_C(4) << 30,
    .zstd_window_log = 30,
};

struct source {
    int file;
    struct stat opened;
    uint64_t fingerprint; /* of the first and last bytes that it had then */
    bool stream;

    /* The content is `available` bytes at `start` in `holder`, which is the file itself or the spool. */
    int holder;
    uint64_t start;
    _Atomic uint64_t available;
    atomic_bool complete;

    pthread_mutex_t lock; /* for extending the spool; guards what follows */
    struct chain chain;
    struct job failure; /* a chain cannot go on after one, so every later caller is told the same */
};

/* Tells a file that was added to from one that was rewritten with something longer. */
static uint64_t take_fingerprint(const struct source *source)
{
    char bytes[4096];
    off_t end = source->opened.st_size, size = end < (off_t)sizeof bytes ? end : (off_t)sizeof bytes;
    uint64_t hash = 0;
    for (int last = 0; last <= 1; last++) {
        ssize_t got = pread(source->file, bytes, (size_t)size, last ? end - size : 0);
        hash = hash_mix(hash, hash_span((struct span){bytes, got > 0 ? (size_t)got : 0}));
    }
    return hash;
}

static bool start(struct source *source, struct job *job)
{
    if (fstat(source->file, &source->opened) != 0)
        return job_fail_errno(job, "cannot read", errno);
    struct chain *chain = &source->chain;
    bool regular = S_ISREG(source->opened.st_mode);
    chain->file_size = regular ? (uint64_t)source->opened.st_size : 0;
    if (chain->file_size)
        source->fingerprint = take_fingerprint(source);
    /* Of the files of tracefs that hold a trace, only the pipes cannot seek. */
    chain->endless = platform_is_kernel_file(source->file) && lseek(source->file, 0, SEEK_CUR) < 0;
    if (!chain_start(chain, job))
        return false;
    /* Files of tracefs and /proc claim to be empty. */
    source->stream = !regular || chain->endless || (!chain->file_size && chain->layers[0].produced);
    if (source->stream || *chain->wrappers) {
        source->holder = spool_create(job);
        return source->holder >= 0;
    }
    source->start = chain_consumed(chain);
    source->available = chain->file_size - source->start;
    source->complete = true;
    chain_stop(chain);
    return true;
}

struct source *source_open_with_limits(int descriptor, binary_trace_test is_binary_trace,
                                       const struct source_limits *limits, struct job *job)
{
    struct source *source = calloc(1, sizeof *source);
    if (!source || pthread_mutex_init(&source->lock, NULL) != 0) {
        free(source);
        close(descriptor);
        job_no_memory(job);
        return NULL;
    }
    source->file = source->holder = source->chain.descriptor = descriptor;
    source->chain.limits = *limits;
    source->chain.is_binary_trace = is_binary_trace;
    if (!start(source, job)) {
        source_close(source);
        return NULL;
    }
    return source;
}

struct source *source_open(int descriptor, binary_trace_test is_binary_trace, struct job *job)
{
    return source_open_with_limits(descriptor, is_binary_trace, &SOURCE_LIMITS, job);
}

void source_close(struct source *source)
{
    if (!source)
        return;
    chain_free(&source->chain);
    pthread_mutex_destroy(&source->lock);
    if (source->holder >= 0 && source->holder != source->file)
        close(source->holder);
    close(source->file);
    free(source);
}

bool source_is_binary(const struct source *source)
{
    return source->chain.binary;
}

const char *source_wrappers(const struct source *source)
{
    return source->chain.wrappers;
}

bool source_is_stream(const struct source *source)
{
    return source->stream;
}

bool source_is_endless(const struct source *source)
{
    return source->chain.endless;
}

bool source_has_end(const struct source *source, struct job *job)
{
    return !source->chain.endless ||
           job_fail(job, "trace_pipe never ends, and this needs the whole trace; record some of it with "
                         "`timeout 5 cat /sys/kernel/tracing/trace_pipe >trace.txt`, and open that");
}

/* Gives up after a moment: the holder may be waiting on a pipe, and this thread must stay interruptible. */
static bool try_to_lock(struct source *source)
{
    struct timespec deadline = deadline_after(LOCK_WAIT_NANOSECONDS);
    return pthread_mutex_timedlock(&source->lock, &deadline) == 0;
}

static void extend_spool(struct source *source, bool patient, struct job *job)
{
    struct span bytes;
    if (source->failure.status == JOB_NO_MEMORY) {
        job_no_memory(job);
    } else if (source->failure.status == JOB_FAILED) {
        job_fail(job, "%s", source->failure.message);
    } else if (!chain_next(&source->chain, patient, &bytes, job) ||
               !spool_write(source->holder, source->available, bytes, job)) {
        if (job->status != JOB_INTERRUPTED)
            source->failure = *job;
    } else {
        source->available += bytes.size;
        if (chain_ended(&source->chain)) {
            chain_stop(&source->chain);
            source->complete = true;
        }
    }
}

static bool lacks(const struct source *source, uint64_t end)
{
    return !source->complete && source->available < end;
}

/* With `wanted` before `end`, stops when a stream runs dry, and waits a moment only if it is not past that.
 */
static bool unwrap_to(struct source *source, uint64_t wanted, uint64_t end, struct job *job)
{
    while (lacks(source, end)) {
        if (!job_continues(job))
            return false;
        if (!try_to_lock(source))
            continue;
        uint64_t before = source->available;
        if (lacks(source, end))
            extend_spool(source, before <= wanted, job);
        pthread_mutex_unlock(&source->lock);
        if (wanted < end && source->available == before)
            break;
    }
    return job->status == JOB_OK;
}

static uint64_t end_of(uint64_t offset, size_t size)
{
    return size < UINT64_MAX - offset ? offset + size : UINT64_MAX;
}

static bool read_held(struct source *source, uint64_t offset, void *into, size_t size, size_t *got,
                      struct job *job)
{
    uint64_t available = source->available, left = offset < available ? available - offset : 0;
    if (size > left)
        size = (size_t)left;
    while (*got < size) {
        ssize_t count =
            pread(source->holder, (char *)into + *got, size - *got, (off_t)(source->start + offset + *got));
        if (count == 0) /* the file shrank, which source_intact reports */
            break;
        if (count > 0)
            *got += (size_t)count;
        else if (errno != EINTR)
            return job_fail_errno(job, "cannot read", errno);
    }
    return true;
}

bool source_read(struct source *source, uint64_t offset, void *into, size_t size, size_t *got,
                 struct job *job)
{
    uint64_t end = end_of(offset, size);
    *got = 0;
    return unwrap_to(source, end, end, job) && read_held(source, offset, into, size, got, job);
}

bool source_read_arrived(struct source *source, uint64_t offset, void *into, size_t size, size_t *got,
                         bool *ended, struct job *job)
{
    *got = 0;
    bool read = unwrap_to(source, offset, end_of(offset, size), job) &&
                read_held(source, offset, into, size, got, job);
    *ended = source->complete && (offset + *got >= source->available || (!source->stream && *got < size));
    return read;
}

bool source_size(struct source *source, uint64_t *size, struct job *job)
{
    if (!source_has_end(source, job) || !unwrap_to(source, UINT64_MAX, UINT64_MAX, job))
        return false;
    *size = source->available;
    return true;
}

struct source_ending source_ending(struct source *source)
{
    if (!source->complete)
        return (struct source_ending){.process_dump = SPAN("")};
    const struct findings *findings = &source->chain.findings;
    struct stat now;
    bool growing = source->holder == source->file && fstat(source->file, &now) == 0 &&
                   now.st_size > source->opened.st_size;
    return (struct source_ending){findings->truncated, findings->trailing_data, growing,
                                  buffer_span(&findings->process_dump)};
}

bool source_intact(const struct source *source, struct job *job)
{
    if (source->stream)
        return true;
    struct stat now;
    if (fstat(source->file, &now) != 0)
        return job_fail_errno(job, "cannot read", errno);
    off_t size = source->opened.st_size;
    struct timespec before = platform_modified_at(&source->opened), after = platform_modified_at(&now);
    bool intact = now.st_size > size ? !size || take_fingerprint(source) == source->fingerprint
                                     : now.st_size == size && after.tv_sec == before.tv_sec &&
                                           after.tv_nsec == before.tv_nsec;
    return intact || job_fail(job, "the file changed while it was being read");
}

bool source_unchanged(const struct source *source, bool may_grow, struct job *job)
{
    struct stat now;
    if (!may_grow && !source->stream && fstat(source->file, &now) == 0 &&
        now.st_size > source->opened.st_size)
        return job_fail(job, "the file changed while it was being read");
    return source_intact(source, job);
}
