/* Shows an event's fields: as text, as the file has them, and as the tracepoint tables want them. */
#ifndef FTRACE_PERFETTO_EVENT_FIELDS_H
#define FTRACE_PERFETTO_EVENT_FIELDS_H

#include "parsers/formats/perfetto/records.h"

/* An event's `payload` is this, followed by its fields in the wire format. */
struct payload_head {
    const struct event_kind *kind;
    uint32_t generation;
};

/* As in struct trace_format. */
bool event_payload(struct reader *reader, const struct event *event, struct buffer *out, struct job *job);
bool event_raw_fields(struct reader *reader, const struct event *event, struct values *out, struct job *job);
bool event_typed_fields(struct reader *reader, const struct event *event, struct values *out,
                        struct job *job);

#endif
