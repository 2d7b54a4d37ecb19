#include "ext/query/plan.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

static const struct {
    unsigned char op;
    const char *symbol;
} comparisons[COMPARISON_COUNT] = {
    [EQUAL] = {SQLITE_INDEX_CONSTRAINT_EQ, "="},     [LESS] = {SQLITE_INDEX_CONSTRAINT_LT, "<"},
    [AT_MOST] = {SQLITE_INDEX_CONSTRAINT_LE, "<="},  [GREATER] = {SQLITE_INDEX_CONSTRAINT_GT, ">"},
    [AT_LEAST] = {SQLITE_INDEX_CONSTRAINT_GE, ">="}, [IS] = {SQLITE_INDEX_CONSTRAINT_IS, ":is"},
    [IN] = {SQLITE_INDEX_CONSTRAINT_EQ, ":in"},      [IS_NULL] = {SQLITE_INDEX_CONSTRAINT_ISNULL, ":null"},
};

/* The trace may be unknown while planning, so sizes are guesses, chosen for the join orders that they give.
 * SQLite guesses a million rows for a user's table. A scan of ours is made far dearer than a million lookups,
 * so that the user's table drives the join and ours is searched. */
#define ROWS_OF_CPU_SLICES 1e9
#define ROWS_OF_NARROW_LOOKUP 30.0
#define ROWS_OF_LISTED_IDS 3000.0
#define COST_OF_LOOKUP 2.0

/* What the constraints so far promise. */
struct estimate {
    double rows;
    bool by_id, by_listed_ids, by_narrow_key, after_a_time, before_a_time;
};

/* A constant keeps a share of the rows. A value from another table is taken to find its few partners. */
static void add_to_estimate(struct estimate *estimate, const struct column *column,
                            enum comparison comparison, bool constant)
{
    static const double shares[] = {[SPREAD_BROAD] = 0.25, [SPREAD_MEDIUM] = 0.05, [SPREAD_NARROW] = 0.02};
    bool equality = comparison == EQUAL || comparison == IS || comparison == IN;
    estimate->rows *= equality ? shares[column->spread] : 0.5;
    if (equality && column->type == COLUMN_ID)
        *(comparison == IN ? &estimate->by_listed_ids : &estimate->by_id) = true;
    if (constant || comparison >= IN)
        return;
    estimate->by_narrow_key |= equality && (column->spread == SPREAD_NARROW || column->type == COLUMN_TIME ||
                                            !column_has_key(column));
    if (column->type == COLUMN_TIME || column->type == COLUMN_ID) {
        estimate->after_a_time |= comparison == GREATER || comparison == AT_LEAST;
        estimate->before_a_time |= comparison == LESS || comparison == AT_MOST;
    }
}

static double rows_of(struct estimate estimate)
{
    if (estimate.by_id)
        return 1;
    /* The logarithm keeps a plan with more constraints a little cheaper. */
    double few = log2(estimate.rows + 2) / 8;
    if (estimate.after_a_time && estimate.before_a_time)
        return estimate.by_narrow_key ? 1 + few : 1 + 2 * few;
    if (estimate.by_narrow_key)
        return ROWS_OF_NARROW_LOOKUP / 3 * few;
    return estimate.by_listed_ids ? ROWS_OF_LISTED_IDS / 3 * few : estimate.rows + 1;
}

/* -1 unless the column can be searched. */
static int column_of(const struct declared_table *declared, int number)
{
    const struct column *columns = declared->table->columns;
    if (number < 0) /* the rowid */
        return columns[0].type == COLUMN_ID ? 0 : -1;
    number = declared_column(declared, number);
    return number >= 0 && column_has_key(&columns[number]) ? number : -1;
}

static void put_column(struct buffer *text, const struct table *table, int number)
{
    struct span name = span_of(table->columns[number].name), rest = name;
    if (span_take_word(&rest).size && !rest.size)
        buffer_append(text, name);
    else
        buffer_printf(text, "#%d", number);
}

static enum comparison comparison_of(unsigned char op)
{
    enum comparison comparison = 0;
    while (comparison < COMPARISON_COUNT && comparisons[comparison].op != op)
        comparison++;
    return comparison;
}

static bool can_take(sqlite3_index_info *info, int i, const struct column *column, enum comparison comparison)
{
    if (comparison == COMPARISON_COUNT)
        return false;
    if (comparison == IS_NULL || !column_is_text(column))
        return true;
    return (comparison == EQUAL || comparison >= IS) &&
           sqlite3_stricmp(sqlite3_vtab_collation(info, i), "BINARY") == 0;
}

/* A join on a computed text. One comparison with a constant costs no less by hashes than by SQLite's own. */
static int joined_text_of(const struct declared_table *declared, sqlite3_index_info *info, int i)
{
    int number = declared_column(declared, info->aConstraint[i].iColumn);
    enum comparison comparison = comparison_of(info->aConstraint[i].op);
    sqlite3_value *constant;
    bool is_join = number >= 0 && declared->table->columns[number].type == COLUMN_COMPUTED_TEXT &&
                   info->aConstraint[i].usable && (comparison == EQUAL || comparison == IS) &&
                   !sqlite3_vtab_in(info, i, -1) &&
                   sqlite3_vtab_rhs_value(info, i, &constant) == SQLITE_NOTFOUND;
    return is_join ? number : -1;
}

struct listed_columns {
    int numbers[MAX_LISTS];
    size_t count;
};

/* False if there is no room for another IN, or if the column has one already. */
static bool add_listed(struct listed_columns *listed, int number)
{
    for (size_t i = 0; i < listed->count; i++) {
        if (listed->numbers[i] == number)
            return false;
    }
    if (listed->count == MAX_LISTS)
        return false;
    listed->numbers[listed->count++] = number;
    return true;
}

static void take_constraints(const struct declared_table *declared, sqlite3_index_info *info, int arguments,
                             struct buffer *text)
{
    const struct table *table = declared->table;
    struct estimate estimate = {.rows = ROWS_OF_CPU_SLICES * table->relative_size};
    struct listed_columns listed = {0};
    bool has_hash = false, is_joined = false;
    for (int i = 0, taken = 0; i < info->nConstraint && taken < MAX_CONSTRAINTS; i++) {
        enum comparison comparison = comparison_of(info->aConstraint[i].op);
        int number = column_of(declared, info->aConstraint[i].iColumn);
        if (number < 0 && !has_hash)
            number = joined_text_of(declared, info, i);
        if (!info->aConstraint[i].usable || number < 0 ||
            !can_take(info, i, &table->columns[number], comparison))
            continue;
        /* Left to SQLite, IN would give its rows value by value, and not in time order. */
        if (sqlite3_vtab_in(info, i, -1)) {
            if (!add_listed(&listed, number))
                continue;
            sqlite3_vtab_in(info, i, true);
            comparison = IN;
        }
        const struct column *column = &table->columns[number];
        has_hash |= !column_has_key(column);
        sqlite3_value *constant = NULL;
        if (comparison < IN)
            sqlite3_vtab_rhs_value(info, i, &constant);
        /* Whether a number equals a text depends on the other side's affinity, which only SQLite knows. */
        info->aConstraintUsage[i].omit =
            comparison == IS_NULL ||
            (column_is_text(column) ? constant && sqlite3_value_type(constant) == SQLITE_TEXT
                                    : column->type != COLUMN_NUMBER);
        info->aConstraintUsage[i].argvIndex = arguments + ++taken;
        put_column(text, table, number);
        buffer_printf(text, "%s ", comparisons[comparison].symbol);
        add_to_estimate(&estimate, column, comparison, constant != NULL);
        is_joined |= comparison < IN && !constant;
    }
    if (is_joined && listed.count) {
        buffer_append(text, SPAN("rechecked "));
        for (int i = 0; i < info->nConstraint; i++)
            info->aConstraintUsage[i].omit &=
                info->aConstraintUsage[i].argvIndex <= arguments || !sqlite3_vtab_in(info, i, -1);
    }
    double rows = rows_of(estimate);
    info->estimatedRows = (sqlite3_int64)rows;
    info->estimatedCost = rows + COST_OF_LOOKUP;
}

static bool can_give_order(const struct declared_table *declared, const sqlite3_index_info *info)
{
    int keys = 0;
    for (int i = 0; i < info->nOrderBy; i++) {
        int number = column_of(declared, info->aOrderBy[i].iColumn);
        if (number < 0)
            return false;
        keys += declared->table->columns[number].type == COLUMN_NUMBER ? 2 : 1;
    }
    return keys <= MAX_SORT_KEYS && !declared->table->cannot_sort;
}

static void take_order(const struct declared_table *declared, sqlite3_index_info *info, struct buffer *text)
{
    for (int i = 0; i < info->nOrderBy; i++) {
        buffer_append_char(text, info->aOrderBy[i].desc ? '-' : '+');
        put_column(text, declared->table, column_of(declared, info->aOrderBy[i].iColumn));
        buffer_append_char(text, ' ');
    }
    info->orderByConsumed = true;
}

static uint64_t used_columns(const struct declared_table *declared, uint64_t declared_mask)
{
    uint64_t mask = declared_mask >> 63 << 63;
    for (int i = 0; i < 63; i++) {
        int number = i < declared->first_argument ? i : i + declared->argument_count;
        mask |= (declared_mask >> (number < 63 ? number : 63) & 1) << i;
    }
    return mask;
}

int plan_choose(const struct declared_table *declared, sqlite3_index_info *info, int arguments)
{
    const struct table *table = declared->table;
    struct buffer text = {0};
    struct plan uses = {.used_columns = used_columns(declared, info->colUsed)};
    take_constraints(declared, info, arguments, &text);
    enum { ONLY_DISTINCT = 2 };
    if (info->nOrderBy && can_give_order(declared, info))
        take_order(declared, info, &text);
    else if (info->nOrderBy && sqlite3_vtab_distinct(info) != ONLY_DISTINCT)
        buffer_append(&text, SPAN("unsorted "));
    for (int i = 0; i < table->column_count; i++) {
        uses.needs_import |= table->columns[i].needs_import && plan_uses_column(&uses, i);
        uses.reads_stacks |= table->columns[i].reads_stacks && plan_uses_column(&uses, i);
    }
    if (uses.reads_stacks)
        buffer_append(&text, SPAN("stacks "));
    if (uses.needs_import)
        buffer_append(&text, SPAN("import "));
    for (int i = 0; i < info->nConstraint; i++) {
        if (info->aConstraint[i].op == SQLITE_INDEX_CONSTRAINT_LIMIT)
            buffer_append(&text, SPAN("limit "));
    }
    if (declared->makes_columns)
        buffer_printf(&text, "uses:%" PRIx64, uses.used_columns);
    struct span trimmed = span_trim_right(buffer_span(&text));
    info->idxStr = text.failed ? NULL : sqlite3_mprintf("%.*s", (int)trimmed.size, trimmed.at);
    info->needToFreeIdxStr = true;
    buffer_free(&text);
    return info->idxStr ? SQLITE_OK : SQLITE_NOMEM;
}

static uint16_t take_column(const struct table *table, struct span *word)
{
    bool by_number = span_take_char(word, '#');
    struct span name = span_take_word(word);
    return (uint16_t)(by_number ? strtol(name.at, NULL, 10) : table_find_column(table, name));
}

static int time_column(const struct table *table, struct span name)
{
    int number = table_find_column(table, name);
    return number >= 0 && table->columns[number].type == COLUMN_TIME ? number : -1;
}

void plan_read(const struct table *table, const char *text, struct plan *plan)
{
    *plan = (struct plan){.ts_column = time_column(table, SPAN("ts")),
                          .end_column = time_column(table, SPAN("end_ts")),
                          .hashed_column = -1};
    if (plan->ts_column < 0) /* a tracepoint's field may have taken the name */
        plan->ts_column = time_column(table, SPAN("common_ts"));
    for (struct span rest = span_of(text); rest.size;) {
        struct span word = span_take_until(&rest, ' ');
        bool descending = span_take_char(&word, '-');
        if (descending || span_take_char(&word, '+')) {
            uint16_t column = take_column(table, &word);
            plan->order[plan->order_count++] = (struct sort_key){column, descending};
            if (table->columns[column].type == COLUMN_NUMBER)
                plan->order[plan->order_count++] = (struct sort_key){table->columns[column].slot, descending};
        } else if (span_equals(word, SPAN("import"))) {
            plan->needs_import = true;
        } else if (span_equals(word, SPAN("stacks"))) {
            plan->reads_stacks = true;
        } else if (span_equals(word, SPAN("rechecked"))) {
            plan->lists_are_rechecked = true;
        } else if (span_equals(word, SPAN("limit"))) {
            plan->has_limit = true;
        } else if (span_equals(word, SPAN("unsorted"))) {
            plan->leaves_sorting = true;
        } else if (span_take(&word, SPAN("uses:"))) {
            plan->used_columns = strtoull(word.at, NULL, 16);
        } else {
            uint16_t column = take_column(table, &word);
            uint8_t comparison = 0;
            while (comparison < IS_NULL && !span_equals(word, span_of(comparisons[comparison].symbol)))
                comparison++;
            if (!column_has_key(&table->columns[column]))
                plan->hashed_column = column;
            plan->constraints[plan->constraint_count].column = column;
            plan->constraints[plan->constraint_count++].comparison = comparison;
        }
    }
}
