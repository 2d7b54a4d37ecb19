/* events.args, for a printed payload. */
#ifndef FTRACE_TEXT_ARGS_H
#define FTRACE_TEXT_ARGS_H

#include "parsers/base/buffer.h"
#include "parsers/events/decoder.h"

void text_append_args(const struct decoder *decoder, const struct event *event, struct buffer *out);

#endif
