/* How all of i915's request events begin. The context and seqno are those of the request's fence. */
#ifndef FTRACE_FAMILIES_I915_REQUEST_H
#define FTRACE_FAMILIES_I915_REQUEST_H

#include "parsers/events/family.h"

enum { I915_CONTEXT, I915_SEQNO, I915_DEVICE, I915_CLASS, I915_INSTANCE };

/* clang-format off */
#define I915_REQUEST_FIELDS \
    {"ctx", FIELD_INTEGER}, \
    {"seqno", FIELD_INTEGER}, \
    {"dev", FIELD_INTEGER}, \
    {"class", FIELD_INTEGER, OPTIONAL}, \
    {"instance", FIELD_INTEGER, OPTIONAL}, \
    {"hw_id", FIELD_INTEGER, OPTIONAL}, \
    {"global", FIELD_INTEGER, OPTIONAL, .raw = "global|global_seqno"}

#define I915_REQUEST_SPELLINGS(rest) { \
    "dev={dev}, engine={class}:{instance}, ctx={ctx}, seqno={seqno}" rest, \
    "dev={dev}, engine={class}:{instance}, ctx={ctx}, seqno={seqno}", \
    "dev={dev}, engine={class}:{instance}, hw_id={hw_id}, ctx={ctx}, seqno={seqno}" rest, \
    "dev={dev}, engine={class}:{instance}, hw_id={hw_id}, ctx={ctx}, seqno={seqno}, global={global}", \
    "dev={dev}, engine={class}:{instance}, hw_id={hw_id}, ctx={ctx}, seqno={seqno}"}
/* clang-format on */

/* "engine 0:0"; NO_STRING if the event names none. */
static inline string_id i915_engine_name(struct trace *trace, const struct event *event)
{
    if (!event_has(event, I915_CLASS) || !event_has(event, I915_INSTANCE))
        return NO_STRING;
    return trace_intern_format(trace, "engine %u:%u", (unsigned)event_number(event, I915_CLASS),
                               (unsigned)event_number(event, I915_INSTANCE));
}

#endif
