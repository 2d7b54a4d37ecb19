#include "ext/query/table.h"

#include <math.h>

static const struct strings *pool_of(const struct column *column, const struct contents *contents)
{
    return column->type == COLUMN_OWN_STRING ? contents->own_strings : &contents->trace->strings;
}

struct span column_text(const struct column *column, const struct contents *contents, int64_t key)
{
    return column->type == COLUMN_LABEL ? span_of(column->labels[key])
                                        : strings_text(pool_of(column, contents), (string_id)key);
}

int64_t column_key_of_text(const struct column *column, const struct contents *contents, struct span text)
{
    if (column->type != COLUMN_LABEL) {
        string_id id = strings_find(pool_of(column, contents), text);
        return id ? (int64_t)id : NULL_KEY;
    }
    for (int64_t key = 0; column->labels[key]; key++) {
        if (span_equals(text, span_of(column->labels[key])))
            return key;
    }
    return NULL_KEY;
}

bool column_keys_alike(const struct column *column, const struct contents *contents, struct span text,
                       struct key_array *keys)
{
    uint64_t hash = hash_alike(text);
    bool ok = true;
    if (column->type == COLUMN_LABEL) {
        for (int64_t key = 0; ok && column->labels[key]; key++)
            ok = hash_alike(span_of(column->labels[key])) != hash || VEC_PUSH(keys, key);
        return ok;
    }
    struct strings *pool =
        (struct strings *)pool_of(column, contents); /* grouping changes none of its texts */
    ok = strings_group_alike(pool);
    for (string_id id = map_get(&pool->latest_alike, (struct map_key){hash}); ok && id;
         id = pool->earlier_alike.items[id - 1])
        ok = VEC_PUSH(keys, id);
    return ok;
}

int column_compare(const struct column *column, const struct contents *contents, int64_t a, int64_t b)
{
    if (a == b || a == NULL_KEY || b == NULL_KEY || !column_sorts_by_text(column))
        return (a > b) - (a < b);
    return span_compare(column_text(column, contents, a), column_text(column, contents, b));
}

const char *column_declared_type(const struct column *column)
{
    if (column->type == COLUMN_NUMBER || column->type == COLUMN_COMPUTED_NUMBER)
        return "NUMERIC";
    if (column->type == COLUMN_COMPUTED_VALUE)
        return "";
    return column_is_text(column) ? "TEXT" : column->type == COLUMN_REAL ? "REAL" : "INTEGER";
}

int64_t real_key(double real)
{
    int64_t bits;
    memcpy(&bits, &real, sizeof bits);
    return isnan(real) ? NULL_KEY : bits < 0 ? -(bits & INT64_MAX) : bits;
}

double real_from_key(int64_t key)
{
    int64_t bits = key < 0 ? -key | INT64_MIN : key;
    double real;
    memcpy(&real, &bits, sizeof real);
    return real;
}

struct contents contents_of_table(const struct contents *contents, const struct table *table)
{
    struct contents other = {table, contents->loaded, contents->trace, .shift = contents->shift};
    table->select_rows(&other);
    return other;
}

int table_find_column(const struct table *table, struct span name)
{
    for (int i = 0; i < table->column_count; i++) {
        if (span_equals(name, span_of(table->columns[i].name)))
            return i;
    }
    return -1;
}

bool cell_give_text(const struct cell *cell)
{
    if (cell->text->failed)
        return job_no_memory(cell->job);
    struct span text = buffer_span(cell->text);
    if (cell->given)
        *cell->given = text;
    else
        sqlite3_result_text64(cell->result, text.at, text.size, SQLITE_TRANSIENT, SQLITE_UTF8);
    return true;
}
