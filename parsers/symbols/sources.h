/* Where names may come from, outside a trace: what a connection was given, and what it may read. A zeroed one
 * has nothing, and may read anywhere. */
#ifndef FTRACE_SYMBOLS_SOURCES_H
#define FTRACE_SYMBOLS_SOURCES_H

#include "parsers/base/buffer.h"
#include "parsers/symbols/recorded_code.h"

#include <sys/stat.h>

/* A program, a debug file or a JIT's perf-PID.map. */
struct given_file {
    struct span path;
    char build_id[BUILD_ID_SIZE];
    size_t build_id_size;
};

struct symbol_sources {
    const char *root; /* as for file_open */
    struct buffer kallsyms;
    VEC(struct given_file) files; /* by the ids of their paths */
    struct strings paths;
    unsigned version, kallsyms_version; /* they rise with each change */
};

/* Takes a folder and all below it, an ELF file, or a copy of /proc/kallsyms, which replaces any earlier one.
 * `*count` is the number of files that it can use, or else of the kernel's symbols. */
bool sources_add(struct symbol_sources *sources, const char *path, size_t *count, struct job *job);
void sources_free(struct symbol_sources *sources);

/* Opens a path that may have come from a trace. -1 unless it is a regular file with something in it. */
int sources_open(const struct symbol_sources *sources, const char *path, struct stat *status);

/* Appends the rest of an open file, up to `limit` bytes in all, and closes it. -1 is an empty file. */
void read_up_to(int descriptor, size_t limit, struct buffer *out, struct job *job);

/* Appends the folder in which `perf record` keeps copies of what it saw. False if there is none. */
bool append_perf_cache(struct buffer *path);
void append_build_id(struct buffer *out, struct span bytes);

#endif
