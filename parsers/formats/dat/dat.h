/* trace-cmd's binary format. */
#ifndef FTRACE_DAT_DAT_H
#define FTRACE_DAT_DAT_H

#include "parsers/events/decoder.h"
#include "parsers/events/reader.h"
#include "parsers/input/source.h"

/* A file's headers, event formats and symbols. Its readers share it, and are used by one thread at a time. */
struct dat_file;

/* `source` and `decoder` must outlive the result. Fails if the header is unreadable. */
struct dat_file *dat_open(struct source *source, const struct decoder *decoder, struct job *job);
void dat_close(struct dat_file *file);

/* Roughly the memory that it holds. */
size_t dat_bytes(const struct dat_file *file);

/* Reads all CPUs of all instances, merged by time. */
struct reader *dat_reader_open(struct dat_file *file, struct job *job);

#endif
