/* perf.data names no kernel function, so a copy of /proc/kallsyms has to come from elsewhere. */
#ifndef FTRACE_PERF_SYMBOLS_H
#define FTRACE_PERF_SYMBOLS_H

#include "parsers/formats/format.h"

/* A copy that the user gave. Its references are counted by one thread at a time. */
struct kallsyms;

/* Takes over `descriptor`, even on failure. The file may be compressed. NULL if the job failed, as it does if
 * the file names no address. */
struct kallsyms *kallsyms_read(int descriptor, const char *member, struct job *job);
void kallsyms_release(struct kallsyms *kallsyms);
size_t kallsyms_count(const struct kallsyms *kallsyms);

/* Says where an open file of any format may get symbols, before anything is read from it: from `supplied`,
 * or if that is NULL and it `may_search`, from where perf finds them on this machine. */
void offer_symbols(struct format_file *file, struct kallsyms *supplied, bool may_search);

/* Whether the file takes symbols from elsewhere, and was offered others than these. */
bool has_other_symbols(const struct format_file *file, const struct kallsyms *supplied);

#endif
