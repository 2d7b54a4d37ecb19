/* Writes the named values that programs attach to what they log. */
#ifndef FTRACE_PERFETTO_READ_ARGS_H
#define FTRACE_PERFETTO_READ_ARGS_H

#include "parsers/formats/perfetto/records.h"

/* Those of a binary log entry, as "name=value name=value". */
void append_log_args(struct buffer *out, struct span entry);

/* A track event's categories and annotations, as a JSON object. */
void append_track_args(struct buffer *out, const struct interned *interned, uint32_t generation,
                       struct span event);

#endif
