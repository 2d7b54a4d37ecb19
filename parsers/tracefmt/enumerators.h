/* Constants that kernels leave unresolved in a `print fmt`, and whose values we know. */
#ifndef FTRACE_TRACEFMT_ENUMERATORS_H
#define FTRACE_TRACEFMT_ENUMERATORS_H

#include "parsers/base/span.h"

/* Knows only those that have had one value in every kernel. */
bool enumerator_value(struct span name, uint64_t *value);

/* Whether it starts an enumeration that has gained members in the middle, but that formats list whole and in
 * order, so that an entry's position in the list is its value. */
bool enumerator_starts_whole_list(struct span name);

#endif
