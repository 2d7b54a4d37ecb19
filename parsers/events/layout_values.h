/* The typed values of the fields that a family has declared. */
#ifndef FTRACE_EVENTS_LAYOUT_VALUES_H
#define FTRACE_EVENTS_LAYOUT_VALUES_H

#include "parsers/events/decoder.h"
#include "parsers/events/values.h"

/* Adds the wanted fields of an event that has a type and has had its labels named. */
void values_add_layout_fields(struct values *values, const struct event *event);

/* A device as the kernel prints it: "254,0". */
struct value device_value(struct values *values, int64_t device);

/* Likewise if the text is a device, which file systems print as "8:0" or "(8,0)" too; else the text. */
struct value device_or_text(struct values *out, struct span text);

#endif
