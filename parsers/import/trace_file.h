/* An open trace file of any format, and what has been made of it so far. Used by one thread at a time. */
#ifndef FTRACE_IMPORT_TRACE_FILE_H
#define FTRACE_IMPORT_TRACE_FILE_H

#include "parsers/import/directory.h"
#include "parsers/model/trace.h"
#include "parsers/symbols/sources.h"

/* So many of a trace's commonest events become tables by their names. */
enum { MAX_EVENT_TABLES = 8192 };

struct event_count {
    uint64_t events;
    uint64_t traits; /* that any of them has */
};

/* The fields that it has, and whether it is irregular: in one word, as a count is added
 * to for every event. */
enum { IRREGULAR_SHIFT = EVENT_MAX_FIELDS };

static inline uint64_t traits_of(const struct event *event)
{
    return event->present | (uint64_t)!event->regular << IRREGULAR_SHIFT;
}

static inline void event_count_add(struct event_count *count, struct event_count more)
{
    count->events += more.events;
    count->traits |= more.traits;
}

struct event_counts {
    struct event_count *items; /* by schema */
    size_t count, capacity;
};

struct schema_list {
    const struct schema **items;
    size_t count, capacity;
};

struct trace_file {
    struct source *source;
    struct schemas *schemas;
    struct format_file *content; /* its facts are complete after the import */

    /* Set by trace_file_import. */
    struct trace *trace;
    struct summaries summaries; /* none if its blocks cannot be skipped */
    struct event_counts counts;

    struct directory *directory; /* set by trace_file_list_events */

    unsigned symbols_version, kallsyms_version; /* of the sources that it last took */
    uint64_t skipped_lines;                     /* set by trace_file_count_skipped_lines */
};

/* Takes over `descriptor`, even on failure. `member` is as for source_open, and `threads` as for
 * pipeline_run, here and below. */
struct trace_file *trace_file_open(int descriptor, const char *member, unsigned threads, struct job *job);

/* The same for a window of a source, which it takes over likewise. */
struct trace_file *trace_file_create(struct source *source, struct window window, unsigned threads,
                                     struct job *job);
void trace_file_close(struct trace_file *file);

/* Each does its work once. After a failure it can be tried again. */
bool trace_file_import(struct trace_file *file, unsigned threads, struct job *job);
bool trace_file_list_events(struct trace_file *file, unsigned threads, struct job *job);

/* Gives the stacks of an imported file their text, likewise. */
bool trace_file_name_stacks(struct trace_file *file, struct job *job);

/* From now on names come from these, which must outlast the file. Nothing may be reading it. If what was
 * imported has names from another kallsyms, that is forgotten. */
bool trace_file_take_symbols(struct trace_file *file, const struct symbol_sources *sources, struct job *job);

/* For the import, before and after the trace is finished. */
bool name_kernel_frames_of_states(struct trace_file *file, struct trace *trace, struct job *job);
bool warn_of_missing_names(struct trace_file *file, struct trace *trace, struct job *job);

/* Frees the results of the import and the list, which can then be made again. */
void trace_file_forget(struct trace_file *file);

/* Counts the lines before a window of text. That takes far longer than to find it, so it waits until a line's
 * number is asked for. */
bool trace_file_count_skipped_lines(struct trace_file *file, struct job *job);

/* How many events of an imported file have this name. */
uint64_t trace_file_count(const struct trace_file *file, struct span name);

/* Whether all of them are `regular`. `present` gets the fields that any of them has. */
bool trace_file_is_regular(const struct trace_file *file, const struct schema *schema, uint16_t *present);

/* Lists the events that occur, the commonest first. False if memory ran out. */
bool trace_file_commonest(const struct trace_file *file, struct schema_list *list);

/* NULL unless the file has been imported and its blocks can be skipped. */
const struct summaries *trace_file_summaries(const struct trace_file *file);

/* Sets up a numbering, which skips blocks if the file has been imported. */
void trace_file_numbering(const struct trace_file *file, struct selection selection,
                          struct numbering *numbering);

/* Passes on whether something was `read`, unless the file has changed: that is then the failure. */
bool trace_file_check_read(const struct trace_file *file, bool read, struct job *job);

/* Roughly the memory that it holds. */
size_t trace_file_bytes(const struct trace_file *file);

#endif
