/* Lists every member of a record but the common ones. */
#ifndef FTRACE_TRACEFMT_RAW_FIELDS_H
#define FTRACE_TRACEFMT_RAW_FIELDS_H

#include "parsers/base/buffer.h"
#include "parsers/tracefmt/event_format.h"

/* As `name=value`, for a record that cannot be printed by its format. */
void raw_fields_append_pairs(struct buffer *out, const struct event_format *format, struct span record);

#endif
