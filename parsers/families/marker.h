/* Tells the formats which other events are markers. */
#ifndef FTRACE_FAMILIES_MARKER_H
#define FTRACE_FAMILIES_MARKER_H

#include "parsers/base/span.h"

#define MAX_MARKER_SIZE ((size_t)1 << 20)

/* For a text of at least two bytes, the second of which is a bar. */
bool marker_has_pid(struct span text);

/* Whether the payload of an event that no family knows is a marker, such as "B|41|draw", as drivers print
 * them. Such an event takes the type of MARKER_EVENT, and keeps its name. */
static inline bool payload_is_driver_marker(struct span payload)
{
    return payload.size > 2 && payload.at[1] == '|' && marker_has_pid(payload);
}

#endif
