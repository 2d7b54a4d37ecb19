/* Turns the kernel's binary records into events. trace.dat and perf.data both hold such records, with the
 * formats that describe them; this header and tracing_data.h are all that they need. */
#ifndef FTRACE_TRACEFMT_BINARY_RECORDS_H
#define FTRACE_TRACEFMT_BINARY_RECORDS_H

#include "parsers/events/batch.h"
#include "parsers/events/values.h"
#include "parsers/tracefmt/c_type.h"
#include "parsers/tracefmt/kernel_names.h"
#include "parsers/tracefmt/tracing_data.h"

/* The formats and names of one file. Several threads may use it at once. */
struct tracepoints;

/* Finds each event's format, but parses none. The first three parts must outlive the result; the names come
 * from `load`, when they are first needed. Messages call the file `kind`. NULL if the job failed. */
struct tracepoints *tracepoints_open(const struct tracing_data *data, const char *kind,
                                     struct schemas *schemas, name_loader load, void *owner, struct job *job);
void tracepoints_close(struct tracepoints *tracepoints);
size_t tracepoints_bytes(struct tracepoints *tracepoints);

/* False if the list of formats was truncated, so that some are missing. */
bool tracepoints_are_whole(const struct tracepoints *tracepoints);
struct abi tracepoints_abi(const struct tracepoints *tracepoints);
struct kernel_names *tracepoints_names(struct tracepoints *tracepoints);

/* One thread's caches. Nothing that it hands out points into it. */
struct tracepoint_reader {
    struct tracepoints *tracepoints;
    struct name_lookup names; /* the caller may change its `relocations` between records */
    struct buffer printed;
    uint64_t marker_ip; /* where the last marker was written */
    const struct relocations *marker_relocations;
    struct recent_label {
        const struct bound_field *field;
        const struct relocations *relocations;
        uint64_t value;
        struct span text;
    } labels[512];
};

void tracepoint_reader_init(struct tracepoint_reader *reader, struct tracepoints *tracepoints);
void tracepoint_reader_free(struct tracepoint_reader *reader);

/* Sets an event's payload to `record`, which starts with its `common_type`, and its schema, tid and context.
 * With `fields`, also its type and the fields of that. False, without failing the job, if the file has no
 * format that fits the record. */
bool tracepoint_read(struct tracepoint_reader *reader, struct span record, bool fields, struct event *event,
                     struct batch *batch, struct job *job);

/* These take a record that tracepoint_read accepted. */

/* Appends what the kernel prints after the event's name; failing that, the members as `name=value`. */
bool tracepoint_payload(struct tracepoint_reader *reader, struct span record, struct buffer *out,
                        struct job *job);

/* As `raw_fields` and `typed_fields` in `struct trace_format`. */
bool tracepoint_raw_fields(struct tracepoint_reader *reader, struct span record, struct values *out,
                           struct job *job);
bool tracepoint_typed_fields(struct tracepoint_reader *reader, struct span record, struct values *out,
                             struct job *job);

#endif
