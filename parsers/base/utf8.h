/* Trace text is arbitrary bytes, and the kernel cuts names inside characters. Hosts need valid UTF-8. */
#ifndef FTRACE_BASE_UTF8_H
#define FTRACE_BASE_UTF8_H

#include "parsers/base/buffer.h"

/* The size of the longest prefix that is valid UTF-8 and holds no NUL. */
size_t utf8_valid_prefix(struct span text);

/* Appends `text` with U+FFFD in place of each NUL, stray byte and unfinished character. */
void utf8_append_repaired(struct buffer *out, struct span text);

#define UTF8_REPLACEMENT "\xEF\xBF\xBD"

#endif
