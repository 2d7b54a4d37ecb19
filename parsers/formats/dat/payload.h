/* A record as text. */
#ifndef FTRACE_DAT_PAYLOAD_H
#define FTRACE_DAT_PAYLOAD_H

#include "parsers/formats/dat/file.h"

/* Whether its records are text that the kernel prints after the name of the function that wrote it. */
static inline bool payload_may_be_marker(const struct format *format)
{
    return format->role == ROLE_PRINT || format->role == ROLE_BPRINT || format->role == ROLE_BPUTS;
}

/* Whether such a record, written at `ip`, is a marker. The symbols must be loaded. */
bool payload_is_marker(const struct dat_file *file, const struct format *format, uint64_t ip);

/* Appends what the kernel prints after the event's name; failing that, the members as `name=value`. */
bool payload_append(struct dat_file *file, struct format *format, struct span record, struct buffer *out,
                    struct job *job);

#endif
