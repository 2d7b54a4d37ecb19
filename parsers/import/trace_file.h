/* An open trace file of any format, and what has been made of it so far. Used by one thread at a time. */
#ifndef FTRACE_IMPORT_TRACE_FILE_H
#define FTRACE_IMPORT_TRACE_FILE_H

#include "parsers/formats/dat/dat.h"
#include "parsers/import/checkpoints.h"
#include "parsers/import/directory.h"
#include "parsers/model/trace.h"

struct trace_file {
    struct source *source;
    struct decoder *decoder;
    struct dat_file *dat; /* NULL for text */

    /* Set by trace_file_import. */
    struct trace *trace;
    struct checkpoints checkpoints; /* none if the format cannot seek */
    const char *format;
    uint32_t cpus;
    bool ticks;

    struct directory *directory; /* set by trace_file_list_events */
};

/* Takes over `descriptor`, even on failure. */
struct trace_file *trace_file_open(int descriptor, struct job *job);
void trace_file_close(struct trace_file *file);

/* Close it with ops->close. */
struct reader *trace_file_reader(struct trace_file *file, bool decode, struct job *job);

/* Passes all of a reader's batches to `sink`. `threads` is as for pipeline_run. */
bool read_all_batches(struct reader *reader, unsigned threads, batch_sink sink, void *context,
                      struct job *job);

/* Each does its work once. After a failure it can be tried again. */
bool trace_file_import(struct trace_file *file, unsigned threads, struct job *job);
bool trace_file_list_events(struct trace_file *file, unsigned threads, struct job *job);

/* Frees the results of those two, which can then be made again. */
void trace_file_forget(struct trace_file *file);

/* Roughly the memory that it holds. */
size_t trace_file_bytes(const struct trace_file *file);

#endif
