/* perf.data names no function of the kernel, so a copy of /proc/kallsyms has to come from elsewhere. */
#ifndef FTRACE_SYMBOLS_KALLSYMS_H
#define FTRACE_SYMBOLS_KALLSYMS_H

#include "parsers/symbols/sources.h"

/* Makes the file, which may be compressed, the sources' kallsyms. It fails if that names no address. */
bool kallsyms_take(struct symbol_sources *sources, const char *path, size_t *count, struct job *job);

/* Fills an empty buffer with the kernel's symbols, at the addresses that they had in the recording. It stays
 * empty if there are none. */
bool kallsyms_load(const struct recorded_kernel *kernel, const struct symbol_sources *sources,
                   struct buffer *out, struct job *job);

/* Why that would find none, or NULL. It is much quicker. */
const char *kallsyms_problem(const struct recorded_kernel *kernel, const struct symbol_sources *sources,
                             struct job *job);

/* 0 if the table lacks the symbol, or hides its addresses. */
uint64_t kallsyms_address_of(struct span table, struct span name);

#endif
