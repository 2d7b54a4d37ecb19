/* Any valid UTF-8 as XML text, measured in the columns of a monospaced font. */
#ifndef FTRACE_EXT_PICTURES_SVG_TEXT_H
#define FTRACE_EXT_PICTURES_SVG_TEXT_H

#include "parsers/base/buffer.h"

/* The columns that `text` takes, counted no further than just past `limit`. */
size_t svg_text_columns(struct span text, size_t limit);

/* Appends `text`, cut in the middle if it needs more than `columns`, which is at least 1. */
void svg_append_text(struct buffer *out, struct span text, size_t columns);

#endif
