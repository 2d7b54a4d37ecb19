/* One field's value, as the kernel or a tool prints it. */
#ifndef FTRACE_EVENTS_FIELD_VALUES_H
#define FTRACE_EVENTS_FIELD_VALUES_H

#include "parsers/events/layout.h"

/* Consumes a value of one of the numeric types. */
bool take_field_number(struct span *s, enum field_type type, int64_t *value);

/* The `fields` option prints a bool as "(1)", and a string that a record points to as "(0xADDRESS:text)". */
struct span unwrap_field_text(struct span text);

/* From the value of a `key=value` pair. False if it is not of the field's type. */
bool read_field_value(struct span text, const struct field *field, union field_value *value);

enum { LONGEST_TASK_NAME = 15 };

/* A text runs up to the next field that we know, so it takes in any that a later kernel put between. This
 * gives it without them. A task may be named "job id=3", so a FIELD_TEXT that could be such a name is left
 * whole. */
struct span without_added_fields(struct span text);

#endif
