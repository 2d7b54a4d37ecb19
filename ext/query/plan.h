/* Which of a query's constraints and sort keys a table takes on, and at what cost.
 *
 * A plan travels from xBestIndex to xFilter as text, which EXPLAIN QUERY PLAN shows:
 *     utid= ts< end_ts>   constraints, in the order of their arguments
 *                         (also <=, >=, :is, :in and :null)
 *     +name -ts           sort keys, ascending and descending
 *     unsorted            SQLite will sort the rows itself
 *     rechecked           SQLite checks each IN again, so a search may ignore a long list
 *     import              `events` needs the import
 *     uses:1f             SQLite's mask of the columns used, for a table that makes them on demand
 * A column whose name is no plain word goes by its number, as #12. */
#ifndef FTRACE_EXT_PLAN_H
#define FTRACE_EXT_PLAN_H

#include "ext/query/table.h"

/* Not IS NOT NULL, which SQLite 3.40 offers to the left table of a LEFT JOIN from its ON clause. */
enum comparison { EQUAL, LESS, AT_MOST, GREATER, AT_LEAST, IS, IN, IS_NULL, COMPARISON_COUNT };

enum { MAX_CONSTRAINTS = 14, MAX_LISTS = 4, MAX_SORT_KEYS = 4 };

struct sort_key {
    uint16_t column;
    bool descending;
};

struct plan {
    struct {
        uint16_t column;
        uint8_t comparison;
    } constraints[MAX_CONSTRAINTS];
    struct sort_key order[MAX_SORT_KEYS];
    size_t constraint_count, order_count;
    bool needs_import, reads_stacks, lists_are_rechecked, leaves_sorting, has_limit;
    uint64_t used_columns;     /* the last bit stands for all later columns */
    int ts_column, end_column; /* -1 if the table has none */
    int hashed_column;         /* the computed text that a constraint compares, or -1 */
};

/* A table is declared with its arguments, `trace` and `clock` before its first hidden column, since SQLite
 * gives positional arguments to hidden columns in order. */
struct declared_table {
    const struct table *table;
    int first_argument, argument_count; /* `trace` and `clock` are counted */
    bool makes_columns;
};

/* Where in `table->columns` a declared column is; -1 for an argument. */
static inline int declared_column(const struct declared_table *declared, int number)
{
    if (number < declared->first_argument)
        return number;
    return number < declared->first_argument + declared->argument_count ? -1
                                                                        : number - declared->argument_count;
}

/* Fills in `info`. `arguments` of xFilter have been given out already. */
int plan_choose(const struct declared_table *declared, sqlite3_index_info *info, int arguments);

void plan_read(const struct table *table, const char *text, struct plan *plan);

/* Whether the statement may read this column. Only for a table that makes its columns on demand. */
static inline bool plan_uses_column(const struct plan *plan, int column)
{
    return plan->used_columns >> (column < 63 ? column : 63) & 1;
}

#endif
