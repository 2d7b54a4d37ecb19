#include "ext/session/cache.h"

#include "parsers/formats/registry.h"
#include "parsers/input/file.h"
#include "parsers/input/perf_directory.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

enum { SPARE_DESCRIPTORS = 4 };

struct loaded_trace *loaded_trace_retain(struct loaded_trace *loaded)
{
    loaded->references++;
    return loaded;
}

void loaded_trace_release(struct loaded_trace *loaded)
{
    if (!loaded || --loaded->references)
        return;
    derived_destroy_all(&loaded->derived);
    trace_file_close(loaded->file);
    free(loaded);
}

static size_t bytes_of(const struct loaded_trace *loaded)
{
    size_t bytes = trace_file_bytes(loaded->file);
    for (const struct derived *derived = loaded->derived; derived; derived = derived->next)
        bytes += derived->bytes;
    return bytes;
}

static struct loaded_trace *take_out(struct cache *cache, size_t position)
{
    struct loaded_trace **slot = &cache->traces.items[position], *loaded = *slot;
    memmove(slot, slot + 1, (--cache->traces.count - position) * sizeof *slot);
    return loaded;
}

void cache_trim(struct cache *cache)
{
    size_t count = 0, bytes = 0;
    for (size_t i = cache->traces.count ? cache->traces.count - 1 : 0; i--;) {
        struct loaded_trace *loaded = cache->traces.items[i];
        if (loaded->references > 1)
            continue;
        bytes += bytes_of(loaded);
        if (++count <= CACHE_MAX_TRACES && bytes <= CACHE_MAX_BYTES)
            continue;
        if (S_ISREG(loaded->status.st_mode)) {
            loaded_trace_release(take_out(cache, i));
        } else {
            /* A pipe cannot be read again, so its copy on disk stays. */
            derived_destroy_all(&loaded->derived);
            trace_file_forget(loaded->file);
        }
    }
}

void cache_clear(struct cache *cache)
{
    for (size_t i = 0; i < cache->traces.count; i++)
        loaded_trace_release(cache->traces.items[i]);
    VEC_FREE(&cache->traces);
}

static bool same_time(struct timespec a, struct timespec b)
{
    return a.tv_sec == b.tv_sec && a.tv_nsec == b.tv_nsec;
}

static bool still_holds(const struct loaded_trace *loaded, const struct stat *now)
{
    const struct stat *then = &loaded->status;
    if (!S_ISREG(now->st_mode) || !S_ISREG(then->st_mode))
        return now->st_mode == then->st_mode;
    return now->st_size == then->st_size &&
           same_time(platform_modified_at(now), platform_modified_at(then)) &&
           same_time(platform_changed_at(now), platform_changed_at(then));
}

/* Closes the file that was used longest ago and can be opened again. False if there is none. */
static bool drop_oldest(struct cache *cache)
{
    for (size_t i = 0; i < cache->traces.count; i++) {
        const struct loaded_trace *loaded = cache->traces.items[i];
        if (loaded->references == 1 && S_ISREG(loaded->status.st_mode)) {
            loaded_trace_release(take_out(cache, i));
            return true;
        }
    }
    return false;
}

/* Whether the job failed for want of a descriptor, and can go on because one has been freed. */
static bool frees_descriptor(struct cache *cache, struct job *job)
{
    if (!job_lacks_descriptors(job) || !drop_oldest(cache))
        return false;
    job->status = JOB_OK;
    return true;
}

/* Unwrapping takes temporary files, and cannot be tried again on a pipe. The host needs some too. */
static void leave_spare_descriptors(struct cache *cache, int descriptor)
{
    int spare[SPARE_DESCRIPTORS], count = 0;
    while (count < SPARE_DESCRIPTORS) {
        if ((spare[count] = fcntl(descriptor, F_DUPFD_CLOEXEC, 0)) >= 0)
            count++;
        else if (!drop_oldest(cache))
            break;
    }
    while (count--)
        close(spare[count]);
}

static struct source *open_source(struct cache *cache, struct located *located, const char *root,
                                  struct job *job)
{
    int descriptor;
    while ((descriptor = file_open(located->file, root, job)) < 0) {
        if (!frees_descriptor(cache, job))
            return NULL;
    }
    leave_spare_descriptors(cache, descriptor);
    if (fstat(descriptor, &located->status) == 0)
        return source_open(descriptor, located->member, is_binary_trace, job);
    job_fail_errno(job, "cannot examine it", errno);
    close(descriptor);
    return NULL;
}

/* `other` is another window of the same file, or NULL. A pipe cannot be opened twice, so they share its
 * source. */
static struct loaded_trace *load(struct cache *cache, struct located *located,
                                 const struct loaded_trace *other, const char *root, struct job *job)
{
    struct loaded_trace *loaded = calloc(1, sizeof *loaded + strlen(located->member) + 1);
    if (!loaded) {
        job_no_memory(job);
        return NULL;
    }
    struct source *source =
        other ? source_share(other->file->source) : open_source(cache, located, root, job);
    *loaded =
        (struct loaded_trace){source ? trace_file_create(source, located->window, cache->threads, job) : NULL,
                              located->status, .references = 1};
    memcpy(loaded->member, located->member, strlen(located->member) + 1);
    if (loaded->file && S_ISREG(loaded->status.st_mode))
        loaded->file->content->code.written = loaded->status.st_mtime;
    if (loaded->file && trace_file_take_symbols(loaded->file, &cache->symbols, job))
        return loaded;
    if (!S_ISREG(loaded->status.st_mode))
        job->error = 0; /* some of the pipe may be gone, so nobody must try again */
    trace_file_close(loaded->file);
    free(loaded);
    return NULL;
}

static bool may_take_symbols(const struct loaded_trace *loaded)
{
    return loaded->file->content->format->list_frames &&
           (!loaded->file->trace || loaded->file->content->code.kernel.names ||
            loaded->file->trace->stacks.recorded.texts.count);
}

bool cache_update_symbols(struct cache *cache, struct loaded_trace *loaded, unsigned references,
                          struct job *job)
{
    if (loaded->file->symbols_version == cache->symbols.version || !may_take_symbols(loaded))
        return true;
    for (size_t i = 0; i < cache->traces.count; i++)
        references += cache->traces.items[i] == loaded;
    if (loaded->references > references)
        return true;
    derived_destroy_all(&loaded->derived);
    return trace_file_take_symbols(loaded->file, &cache->symbols, job);
}

void cache_drop_busy_profiles(struct cache *cache, const struct loaded_trace *current)
{
    for (size_t i = cache->traces.count; i--;) {
        const struct loaded_trace *loaded = cache->traces.items[i];
        if (may_take_symbols(loaded) && loaded->references > 1U + (loaded == current) &&
            S_ISREG(loaded->status.st_mode))
            loaded_trace_release(take_out(cache, i));
    }
}

static void explain_directory(const char *path, const char *root, struct job *job)
{
    if (job->status != JOB_FAILED || job->error != EISDIR || !is_perf_directory(path, root))
        return;
    job->status = JOB_OK;
    refuse_perf_directory(job);
}

struct loaded_trace *cache_get(struct cache *cache, const char *path, const char *root, struct job *job)
{
    struct located located;
    while (!file_locate(path, root, &located, job)) {
        explain_directory(path, root, job);
        if (!frees_descriptor(cache, job))
            return NULL;
    }
    if (!VEC_RESERVE(&cache->traces, cache->traces.count + 1)) {
        job_no_memory(job);
        return NULL;
    }
    struct loaded_trace *loaded = NULL, *other_window = NULL;
    for (size_t i = cache->traces.count; i--;) {
        struct loaded_trace *cached = cache->traces.items[i];
        if (cached->status.st_dev != located.status.st_dev ||
            cached->status.st_ino != located.status.st_ino || strcmp(cached->member, located.member) != 0)
            continue;
        if (!still_holds(cached, &located.status))
            loaded_trace_release(take_out(cache, i));
        else if (window_equals(cached->file->content->window, located.window))
            loaded = take_out(cache, i);
        else
            other_window = cached;
    }
    loaded = loaded ? loaded : load(cache, &located, other_window, root, job);
    /* New kernels let trace_pipe be open only once, and `trace` changes without a sign. */
    if (!loaded || source_is_endless(loaded->file->source) || source_is_snapshot(loaded->file->source))
        return loaded;
    cache->traces.items[cache->traces.count++] = loaded;
    cache_trim(cache);
    return loaded_trace_retain(loaded);
}
