/* The row sources that most tables use. Each imports the trace first, unless the table needs none. */
#ifndef FTRACE_EXT_ROW_SOURCES_H
#define FTRACE_EXT_ROW_SOURCES_H

#include "ext/query/request.h"
#include "ext/query/result.h"

/* The import has the rows, and the table's select_rows points the contents at them. */
extern const struct row_source imported_rows;

/* The table's list_rows makes them, once for each trace and set of arguments. They are kept and indexed. */
extern const struct row_source kept_rows;

/* The same, but for one cursor, until its arguments change. They are too few to need an index. */
extern const struct row_source fresh_rows;

/* Something that is worked out from a trace once, for sources of a table's own. */
struct recipe {
    size_t size;
    /* Fills in a zeroed one, and tells how much more memory that took. On failure `release` is called too. */
    bool (*make)(struct request *request, void *made, size_t *bytes);
    void (*release)(void *made);
};

/* Imports the trace, and follows the recipe unless that is done. What it made lasts as long as the import.
 * NULL on failure. */
void *made_from_trace(struct request *request, const struct recipe *recipe);

#endif
