/* The text of a marker, as the kernel would print it. */
#ifndef FTRACE_PERFETTO_MARKERS_H
#define FTRACE_PERFETTO_MARKERS_H

#include "parsers/formats/perfetto/event_kinds.h"

/* The kind must not be ordinary. The text lies in the event's bytes, or else in `spare`, which may have
 * failed. */
struct span marker_text(const struct event_kind *kind, const struct message *fields, struct buffer *spare);

#endif
