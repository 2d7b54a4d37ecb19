#include "parsers/symbols/symbol_table.h"

#include "parsers/base/bisect.h"
#include "parsers/base/merge_sort.h"

static int compare_functions(const void *left, const void *right, const void *unused)
{
    const struct function *a = left, *b = right;
    (void)unused;
    return a->start != b->start ? ORDER_OF(a->start, b->start) : ORDER_OF(a->rank, b->rank);
}

bool symbol_table_sort(struct symbol_table *table, struct job *job)
{
    return merge_sort(table->items, table->count, (struct ordering){sizeof *table->items, compare_functions},
                      job);
}

struct span symbol_table_find(const struct symbol_table *table, uint64_t address)
{
    size_t after = BISECT(i, 0, table->count, table->items[i].start <= address);
    const struct function *function = after ? &table->items[after - 1] : NULL;
    return function && address - function->start < function->size ? function->name : SPAN("");
}
