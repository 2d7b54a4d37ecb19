/* The named series of numbers that a chart is made from. A zeroed set is empty. */
#ifndef FTRACE_EXT_PICTURES_SERIES_H
#define FTRACE_EXT_PICTURES_SERIES_H

#include "ext/functions/call.h"
#include "ext/pictures/svg_scale.h"
#include "parsers/base/map.h"

struct point {
    int64_t ts;
    double value;
};

/* The rows that have one name and one unit. It has at least one. */
struct series {
    struct span name, unit_name;
    const struct unit *unit;
    VEC(struct point) points;
    struct value_range range;
    int64_t start, end;
};

struct series_set {
    VEC(struct series) all;
    struct strings texts;
    struct map positions; /* by name and unit, from 1 */
    bool failed;          /* a row was refused; SQLite still finishes the aggregate, but ignores its result */
};

/* One row's arguments. `ts` and `unit` are NULL if the call has none. */
struct series_row {
    sqlite3_value *name, *ts, *value, *unit;
    const char *value_argument, *default_unit;
};

/* The aggregate's step: adds the row, unless its ts or value is NULL. Returns the set unless the call failed.
 */
struct series_set *series_add(struct call call, struct series_row row);

/* The aggregate's end: has `draw` fill a page from the series, which come by unit and then by name. */
void series_finish(struct call call,
                   void (*draw)(struct svg_page *page, struct series *all, size_t count, struct job *job));

#endif
