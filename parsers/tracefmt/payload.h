/* A record as text. */
#ifndef FTRACE_TRACEFMT_PAYLOAD_H
#define FTRACE_TRACEFMT_PAYLOAD_H

#include "parsers/tracefmt/tracepoint.h"

/* Whether its records are text that the kernel prints after the name of the function that wrote it. */
static inline bool payload_names_writer(const struct event_format *format)
{
    return format->role == ROLE_PRINT || format->role == ROLE_BPRINT || format->role == ROLE_BPUTS;
}

/* Whether such a record is a marker. Check the job afterwards. */
bool payload_is_marker(struct tracepoint_reader *reader, const struct tracepoint *tracepoint,
                       struct span record, struct job *job);

/* As tracepoint_payload. */
bool payload_append(struct tracepoint_reader *reader, const struct tracepoint *tracepoint, struct span record,
                    struct buffer *out, struct job *job);

/* The text in an array of char, less the newline that ends a marker. */
static inline struct span without_terminator(struct span bytes)
{
    struct span text = until_nul(bytes);
    while (span_ends_with(text, SPAN("\n")))
        text.size--;
    return text;
}

#endif
