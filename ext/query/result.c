#include "ext/query/result.h"

void result_add(struct result *result, int64_t key)
{
    result->failed |= !VEC_PUSH(&result->cells, key);
}

void result_add_real(struct result *result, double real)
{
    int64_t bits;
    memcpy(&bits, &real, sizeof bits);
    result_add(result, bits == NULL_KEY ? 0 : bits); /* those are the bits of -0.0 */
}

void result_add_text(struct result *result, struct span text)
{
    string_id id = text.at ? strings_intern(&result->strings, text) : NO_STRING;
    result->failed |= text.at && !id;
    result_add(result, id ? (int64_t)id : NULL_KEY);
}

static size_t width_of(const struct table *table)
{
    return (size_t)(table->slot_count ? table->slot_count : table->column_count);
}

bool result_finish(struct result *result, const struct table *table, struct job *job)
{
    int column = table_find_column(table, SPAN("ts"));
    size_t width = width_of(table);
    result->in_time_order = column >= 0 && !table->columns[column].get;
    for (size_t i = result->in_time_order ? table->columns[column].slot + width : 0;
         result->in_time_order && i < result->cells.count; i += width)
        result->in_time_order = result->cells.items[i] >= result->cells.items[i - width];
    return !result->failed || job_no_memory(job);
}

void result_show(const struct result *result, struct contents *contents)
{
    const struct table *table = contents->table;
    contents->own_strings = &result->strings;
    contents->rows = (const char *)result->cells.items;
    contents->count = result->cells.count / width_of(table);
    contents->row_size = width_of(table) * sizeof(int64_t);
    contents->shift = result->has_clock_applied ? 0 : contents->shift;
    contents->in_time_order = result->in_time_order;
}

void result_clear(struct result *result)
{
    if (result->strings.texts.count)
        strings_free(&result->strings);
    result->cells.count = 0;
    result->failed = false;
}

void result_free(struct result *result)
{
    VEC_FREE(&result->cells);
    strings_free(&result->strings);
    result->failed = false;
}

bool result_give_real(const struct cell *cell)
{
    int64_t bits = column_get(cell->column, cell->contents, cell->row);
    double real;
    memcpy(&real, &bits, sizeof real);
    if (bits != NULL_KEY)
        sqlite3_result_double(cell->result, real);
    return true;
}
