/* Writing JSON that is valid whatever bytes the trace held, and checking what the trace calls JSON. */
#ifndef FTRACE_BASE_JSON_H
#define FTRACE_BASE_JSON_H

#include "parsers/base/buffer.h"

/* Appends `text` as a quoted string, repairing invalid UTF-8. */
void json_append_string(struct buffer *out, struct span text);

/* Appends `"key":` inside an open object, after a comma unless it is the first member. */
void json_append_key(struct buffer *out, struct span key);

/* Takes one value, and the blanks around it, off the front of a text. False if it is not well formed. */
bool json_take_value(struct span *text);

/* Appends the members of an object, given without its braces. Of those that share a key, the last is kept. */
void json_append_members(struct buffer *out, struct span members);

#endif
