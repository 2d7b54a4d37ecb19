/* Events that the table of typed ones does not cover: the file tells their kind. */
#ifndef FTRACE_PERFETTO_GENERIC_EVENTS_H
#define FTRACE_PERFETTO_GENERIC_EVENTS_H

#include "parsers/formats/perfetto/records.h"

/* Adds one of a bundle's descriptors to the reader's `described`. */
enum outcome describe_event(struct perfetto_reader *reader, struct span descriptor);

/* Finds the kind of an event that has no signature in the table, and reads its fields as that numbers them.
 */
enum outcome read_generic_event(struct perfetto_reader *reader, const struct bundled_event *event,
                                const struct event_kind **kind, struct message *fields);

#endif
