/* What a trace lacks of a table's `needs`. */
#ifndef FTRACE_EXT_REPORTS_NEEDS_H
#define FTRACE_EXT_REPORTS_NEEDS_H

#include "ext/query/request.h"

/* Both add names to a list, with commas between them. The request's trace must be imported. */
void list_missing_events(const struct request *request, const struct needs *needs, struct buffer *list);
void list_missing_optional(const struct request *request, const struct needs *needs, struct buffer *list);

#endif
