/* What the numbers of a chart measure, and how they are written. Nothing here depends on the locale. */
#ifndef FTRACE_EXT_FUNCTIONS_UNIT_H
#define FTRACE_EXT_FUNCTIONS_UNIT_H

#include "ext/functions/time_text.h"
#include "parsers/base/span.h"

struct unit {
    const char *name;         /* as the user writes it */
    const char *quantity;     /* for the title of an axis */
    double factor;            /* from one multiple to the next */
    const char *multiples[8]; /* from the unit itself up; ends with NULL */
};

extern const struct unit unit_ns, unit_bytes, unit_plain;

/* `unit_plain` for a name that has no multiples, such as "pages". */
const struct unit *unit_named(struct span name);

struct multiple {
    const char *name;
    double size;
};

/* The largest multiple that is no larger than `value`'s magnitude, or else the unit itself. */
struct multiple unit_multiple_for(const struct unit *unit, double value);

/* `value` in that multiple, with at most `digits` significant digits: "1.5 MiB". */
struct time_text multiple_text(struct multiple multiple, double value, int digits);

/* For reading at a glance: about three digits, in the multiple that suits. */
struct time_text rounded_text(const struct unit *unit, double value);

/* The bare number: a whole one in full, and any other to 15 digits. */
struct time_text exact_text(double value);

#endif
