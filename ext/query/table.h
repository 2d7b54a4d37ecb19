/* A table is a description. One module serves them all, so planning, affinity and order are right in one
 * place. */
#ifndef FTRACE_EXT_TABLE_H
#define FTRACE_EXT_TABLE_H

#include "ext/session/cache.h"
#include "ext/sqlite.h"
#include "parsers/base/hash.h"

/* What a getter returns for NULL. Like NULL, it sorts first. */
#define NULL_KEY INT64_MIN

struct key_array {
    int64_t *items;
    size_t count, capacity;
};

/* One table of one trace. */
struct contents {
    const struct table *table;
    struct loaded_trace *loaded;
    const struct trace *trace;         /* NULL if the query can do without an import */
    const struct strings *own_strings; /* the names of events, or the texts of a result */
    const void *data;                  /* for the table's own getters */
    int64_t shift;                     /* of the chosen clock */

    const char *rows;
    size_t count, row_size;
    bool in_time_order;
    int64_t *const *keys;        /* if set, a column without a getter has its keys in the array at its slot */
    const uint32_t *text_hashes; /* if set, the keys of the computed text that a search compares */

    /* What the rows and their indexes last as long as: the import, unless one of these is set. */
    struct derived *owner;
    bool is_cursors_own; /* the cursor must drop their index before it changes them */
    bool never_indexed;  /* they are too few or too brief to be worth an index */
};

static inline const void *contents_row(const struct contents *contents, size_t position)
{
    return contents->rows + position * contents->row_size;
}

/* What a computed column is given. */
struct cell {
    sqlite3_context *result; /* NULL for a COLUMN_COMPUTED_TEXT, which calls cell_give_text instead */
    const struct column *column;
    const struct contents *contents;
    const void *row;
    struct buffer *text; /* empty, to build the value in */
    void *state;         /* the row source's */
    struct job *job;
    struct span *given; /* where cell_give_text leaves such a text */
};

/* Unless it is computed, a column has an integer key, by which it can be searched and sorted. */
enum column_type {
    COLUMN_ID, /* the row's position plus one */
    COLUMN_INTEGER,
    COLUMN_TIME, /* an integer that the clock shifts */
    COLUMN_REAL, /* as real_key gives it */
    /* An integer or a real, which is computed. Its key is that of the nearest real, so SQLite checks what a
     * search finds. Its `slot` is the place of a column beyond `column_count` that orders equal keys. */
    COLUMN_NUMBER,
    COLUMN_STRING,     /* a string_id of the trace */
    COLUMN_OWN_STRING, /* a string_id of `own_strings` */
    COLUMN_LABEL,      /* a position in `labels` */
    COLUMN_COMPUTED_TEXT,
    COLUMN_COMPUTED_NUMBER,
    COLUMN_COMPUTED_VALUE, /* of no fixed type */
};

/* How many rows share a value, as a hint for the planner. */
enum spread { SPREAD_BROAD, SPREAD_MEDIUM, SPREAD_NARROW };

struct column { /* NOLINT(clang-analyzer-optin.performance.Padding): in the order that tables give them */
    const char *name;
    const char *description;
    enum column_type type;
    int64_t (*get)(const struct contents *contents, const void *row);
    enum spread spread;
    bool needs_import; /* of `events` only */
    bool reads_stacks; /* they are named first */
    bool on_demand;    /* its source's make_column comes first */
    bool never_null;   /* SQLite asks for an order for min() only of such a column */
    bool hidden;       /* `*` leaves it out */
    uint16_t slot; /* without a getter, its place in `contents.keys`, or else in the row, an array of keys */

    const char *const *labels;                /* ends with NULL */
    bool (*compute)(const struct cell *cell); /* sets the result, or fails the job */
};

/* An argument of a table function, which comes before `trace` and `clock`. */
struct argument {
    const char *name;
    const char *type; /* as it is declared: "INTEGER" or "TEXT" */
    bool optional;    /* it may be left out or NULL; if any other is NULL, there are no rows */
};

enum { MAX_ARGUMENTS = 8 };

/* The events that a table is made from, for trace_coverage. Spaces part those that are all wanted, and bars
 * those of which any one will do, with today's name first. The name of an imported table stands for any row
 * in it. */
struct needs {
    const char *events;   /* semicolons part whole sets, of which any one will do */
    const char *optional; /* they add columns or rows */
};

struct request;
struct result;
struct row_source;

struct table {
    const char *name;
    const char *description;
    const struct column *columns;
    int column_count;
    double relative_size; /* to cpu_slices, in a typical trace */

    /* Where the rows come from: see row_sources.h. Unless it names a source, a table has imported_rows. */
    void (*select_rows)(struct contents *contents);                    /* for imported_rows */
    bool (*list_rows)(struct request *request, struct result *result); /* for kept_rows and fresh_rows */
    const struct row_source *source;
    const void *data; /* for its source */

    struct argument arguments[MAX_ARGUMENTS];
    const char *example; /* of arguments, as "42", for the message that one is missing */
    bool needs_no_trace; /* then it has no `trace` and `clock` */
    bool cannot_sort;    /* its source streams rows in an order of its own */
    bool is_report;      /* in ftrace_help */
    struct needs needs;
    int slot_count; /* how many keys a row of its result has, if not one for each column */
};

static inline int table_argument_count(const struct table *table)
{
    int count = 0;
    while (count < MAX_ARGUMENTS && table->arguments[count].name)
        count++;
    return count;
}

static inline int64_t column_get(const struct column *column, const struct contents *contents,
                                 const void *row)
{
    return column->get ? column->get(contents, row) : ((const int64_t *)row)[column->slot];
}

static inline bool column_has_key(const struct column *column)
{
    return column->type < COLUMN_COMPUTED_TEXT;
}

static inline bool column_is_text(const struct column *column)
{
    return column->type >= COLUMN_STRING && column->type <= COLUMN_COMPUTED_TEXT;
}

static inline bool column_sorts_by_text(const struct column *column)
{
    return column_is_text(column) && column_has_key(column);
}

enum { HASH_OF_NULL };

/* Never HASH_OF_NULL. */
static inline uint32_t text_hash(struct span text)
{
    return (uint32_t)hash_span(text) | 1;
}

static inline int64_t column_key(const struct column *column, const struct contents *contents,
                                 size_t position)
{
    if (column->get && column_has_key(column))
        return column->get(contents, contents_row(contents, position));
    if (column->type == COLUMN_ID)
        return (int64_t)position + 1;
    if (column->type == COLUMN_COMPUTED_TEXT)
        return contents->text_hashes[position];
    return contents->keys ? contents->keys[column->slot][position]
                          : column_get(column, contents, contents_row(contents, position));
}

/* Keys that sort as the reals do. NaN is NULL, as it is in SQLite. */
int64_t real_key(double real);
double real_from_key(int64_t key);

/* The imported rows of another table of the same trace. */
struct contents contents_of_table(const struct contents *contents, const struct table *table);

/* Between the key and the text of a text column. A text that no row can have gives NULL_KEY. */
struct span column_text(const struct column *column, const struct contents *contents, int64_t key);
int64_t column_key_of_text(const struct column *column, const struct contents *contents, struct span text);

/* Adds the keys of all texts that any of SQLite's collations holds equal to this one. False if memory ran
 * out. */
bool column_keys_alike(const struct column *column, const struct contents *contents, struct span text,
                       struct key_array *keys);

/* Orders two keys as SQLite orders their values. */
int column_compare(const struct column *column, const struct contents *contents, int64_t a, int64_t b);

/* "INTEGER", "REAL", "TEXT", "NUMERIC" or "". */
const char *column_declared_type(const struct column *column);

/* -1 if there is none. */
int table_find_column(const struct table *table, struct span name);

/* Makes the cell's text its result. */
bool cell_give_text(const struct cell *cell);

#endif
