/* The traces that a connection has read, so that all tables and statements share one import of each. */
#ifndef FTRACE_EXT_CACHE_H
#define FTRACE_EXT_CACHE_H

#include "ext/session/derived.h"
#include "parsers/import/trace_file.h"

#include <errno.h>
#include <sys/stat.h>

/* Besides the traces in use, the current one and the one used last, a cache keeps no more than this. */
#define CACHE_MAX_TRACES 16
#define CACHE_MAX_BYTES ((size_t)1 << 30)

/* One window of one version of one file. */
struct loaded_trace {
    struct trace_file *file;
    struct stat status;
    unsigned references;
    struct derived *derived; /* most recently added first */
    char member[];           /* as the path named it in an archive, or "" */
};

struct cache {
    VEC(struct loaded_trace *) traces; /* most recently used last */
    unsigned threads;                  /* as for trace_file_create */
    struct symbol_sources symbols;     /* from ftrace_symbols; it outlasts cache_clear */
};

/* The file as it is now, opened but perhaps not imported. The caller owns one reference.
 * `root` is as for file_open. */
struct loaded_trace *cache_get(struct cache *cache, const char *path, const char *root, struct job *job);

/* Has a trace take any new symbols, unless it has other references than these and the cache's: the names must
 * not change under a statement that is running. */
bool cache_update_symbols(struct cache *cache, struct loaded_trace *loaded, unsigned references,
                          struct job *job);

/* Drops the files that such statements are reading, so that later ones get the new names. `current` has one
 * reference more. */
void cache_drop_busy_profiles(struct cache *cache, const struct loaded_trace *current);

static inline bool job_lacks_descriptors(const struct job *job)
{
    return job->status == JOB_FAILED && (job->error == EMFILE || job->error == ENFILE);
}

/* Drops the traces used longest ago until the bound holds. */
void cache_trim(struct cache *cache);
void cache_clear(struct cache *cache);

struct loaded_trace *loaded_trace_retain(struct loaded_trace *loaded);
void loaded_trace_release(struct loaded_trace *loaded);

#endif
