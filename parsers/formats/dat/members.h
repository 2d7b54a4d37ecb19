/* Lists every member of a record but the common ones. */
#ifndef FTRACE_DAT_MEMBERS_H
#define FTRACE_DAT_MEMBERS_H

#include "parsers/formats/dat/format.h"

/* As a JSON object. A member that lies outside the record is null. */
void members_append_json(struct buffer *out, const struct format *format, struct span record);

/* As `name=value`, for a record that cannot be printed by its format. */
void members_append_text(struct buffer *out, const struct format *format, struct span record);

/* The text in an array of char, less the newline that ends a marker. */
struct span without_terminator(struct span bytes);

#endif
