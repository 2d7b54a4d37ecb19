#include "parsers/input/source.h"

#include "parsers/base/hash.h"
#include "parsers/input/archive.h"
#include "parsers/input/spooler.h"
#include "parsers/input/tracefs.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

const struct source_limits SOURCE_LIMITS = {
    .any_ratio_size = UINT64_C(256) << 20,
    .ratio = 500,
    .size = UINT64_C(64) << 30,
    .fruitless_size = UINT64_C(4) << 30,
    .zstd_window_log = 30,
};

struct source {
    unsigned users;
    int file; /* -1 for a snapshot */
    struct stat opened;
    uint64_t fingerprint; /* of the first and last bytes that it had then */
    bool stream;          /* it cannot be opened again to the same content */

    struct chain chain;
    struct spooler *spooler; /* NULL for a plain file */
    uint64_t start;          /* of a plain file's content, after any byte-order mark */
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

/* While `trace` is open its buffer cannot be resized, and the kernel may stop recording. */
static bool take_snapshot(struct source *source, struct job *job)
{
    bool copied = spooler_fill(source->spooler, UINT64_MAX, job);
    close(source->file);
    source->file = -1;
    return copied;
}

static bool start(struct source *source, const char *member, struct job *job)
{
    if (fstat(source->file, &source->opened) != 0)
        return job_fail_errno(job, "cannot read", errno);
    struct chain *chain = &source->chain;
    bool regular = S_ISREG(source->opened.st_mode);
    chain->file_size = regular ? (uint64_t)source->opened.st_size : 0;
    if (chain->file_size)
        source->fingerprint = take_fingerprint(source);
    char path[PATH_MAX];
    /* A recording may have that name too, but it can seek. */
    chain->endless = lseek(source->file, 0, SEEK_CUR) < 0 && platform_path_of(source->file, path) &&
                     span_ends_with(span_of(path), SPAN("/trace_pipe"));
    bool claims_to_be_empty = regular && !chain->file_size && !chain->endless;
    chain->kernel_events = claims_to_be_empty ? tracefs_count_events(source->file) : -1;
    if (!archive_find_trace(chain, span_of(member), job))
        return false;
    source->stream = !regular || chain->endless || (claims_to_be_empty && chain->layers[0].produced);
    if (source->stream || *chain->wrappers) {
        source->spooler = spooler_create(chain, job);
        return source->spooler && (!claims_to_be_empty || take_snapshot(source, job));
    }
    source->start = chain_consumed(chain);
    chain_stop(chain);
    return true;
}

struct source *source_open_with_limits(int descriptor, const char *member, binary_trace_test is_binary_trace,
                                       const struct source_limits *limits, struct job *job)
{
    struct source *source = calloc(1, sizeof *source);
    if (!source) {
        close(descriptor);
        job_no_memory(job);
        return NULL;
    }
    source->users = 1;
    source->file = source->chain.descriptor = descriptor;
    source->chain.limits = *limits;
    source->chain.is_binary_trace = is_binary_trace;
    if (!start(source, member, job)) {
        source_close(source);
        return NULL;
    }
    return source;
}

struct source *source_open(int descriptor, const char *member, binary_trace_test is_binary_trace,
                           struct job *job)
{
    return source_open_with_limits(descriptor, member, is_binary_trace, &SOURCE_LIMITS, job);
}

struct source *source_share(struct source *source)
{
    source->users++;
    return source;
}

void source_close(struct source *source)
{
    if (!source || --source->users)
        return;
    spooler_free(source->spooler);
    chain_free(&source->chain);
    if (!source_is_snapshot(source))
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

struct span source_member(const struct source *source)
{
    struct span names = buffer_span(&source->chain.member);
    return span_front(names, names.size ? names.size - 1 : 0);
}

bool source_may_block(const struct source *source)
{
    return source->stream && !source_is_snapshot(source);
}

bool source_is_snapshot(const struct source *source)
{
    return source->file < 0;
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

static bool is_complete(const struct source *source)
{
    return !source->spooler || source->spooler->complete;
}

static uint64_t size_held(const struct source *source)
{
    return source->spooler ? source->spooler->size : source->chain.file_size - source->start;
}

static uint64_t end_of(uint64_t offset, size_t size)
{
    return size < UINT64_MAX - offset ? offset + size : UINT64_MAX;
}

static bool read_held(struct source *source, uint64_t offset, void *into, size_t size, size_t *got,
                      struct job *job)
{
    uint64_t available = size_held(source), left = offset < available ? available - offset : 0;
    if (size > left)
        size = (size_t)left;
    int holder = source->spooler ? source->spooler->spool : source->file;
    while (*got < size) {
        ssize_t count =
            pread(holder, (char *)into + *got, size - *got, (off_t)(source->start + offset + *got));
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
    struct spooler *spooler = source->spooler;
    bool copied = false;
    *got = 0;
    if (spooler && (!spooler_copy_newest(spooler, offset, into, size, &copied, job) ||
                    (!copied && !spooler_fill(spooler, end_of(offset, size), job))))
        return false;
    *got = copied ? size : 0;
    return copied || read_held(source, offset, into, size, got, job);
}

bool source_read_arrived(struct source *source, uint64_t offset, void *into, size_t size, size_t *got,
                         bool *ended, struct job *job)
{
    *got = 0;
    bool read =
        (!source->spooler || spooler_fill_arrived(source->spooler, offset, end_of(offset, size), job)) &&
        read_held(source, offset, into, size, got, job);
    *ended = is_complete(source) && (offset + *got >= size_held(source) || (!source->spooler && *got < size));
    return read;
}

bool source_size(struct source *source, uint64_t *size, struct job *job)
{
    if (!source_has_end(source, job) || (source->spooler && !spooler_fill(source->spooler, UINT64_MAX, job)))
        return false;
    *size = size_held(source);
    return true;
}

struct source_ending source_ending(struct source *source)
{
    if (!is_complete(source))
        return (struct source_ending){.process_dump = SPAN("")};
    const struct findings *findings = &source->chain.findings;
    struct stat now;
    bool growing = !source->spooler && fstat(source->file, &now) == 0 && now.st_size > source->opened.st_size;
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
