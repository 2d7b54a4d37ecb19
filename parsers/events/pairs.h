/* The `key=value` fields of a payload. Nothing is quoted, so a value runs to the next key. */
#ifndef FTRACE_EVENTS_PAIRS_H
#define FTRACE_EVENTS_PAIRS_H

#include "parsers/base/span.h"

struct pair {
    struct span key, value;
};

/* Consumes the next pair from the `rest` of a payload, and any text before it. False if there is none. */
bool take_pair(struct span *rest, struct span payload, struct pair *pair);

/* A task may be named "x pid=9". For a key of the payload, this gives the place from which the next key is to
 * be looked for: `value`, or a later one if what looks like keys up to there is part of such a name. */
const char *past_keys_in_name(struct span payload, struct span key, const char *value);

/* The text up to its first pair that follows a blank. */
struct span before_pairs(struct span text);

/* `trace-cmd report -R` (as of 3.3) prints a function as "NAME (0xADDRESS)", where NAME is empty if
 * it is not known. Takes that address if it comes next, and gives `name`, or failing that the address. */
struct span take_symbol_address(struct span *text, struct span name);

#endif
