/* Functions by the addresses that they cover. A zeroed table is empty. */
#ifndef FTRACE_SYMBOLS_SYMBOL_TABLE_H
#define FTRACE_SYMBOLS_SYMBOL_TABLE_H

#include "parsers/base/job.h"
#include "parsers/base/span.h"
#include "parsers/base/vec.h"

struct function {
    uint64_t start, size;
    struct span name; /* it must outlast the table */
    uint32_t rank;    /* of those with one start, the highest counts, and then the last */
};

struct symbol_table {
    struct function *items;
    size_t count, capacity;
};

/* Call it after the last function is added. */
bool symbol_table_sort(struct symbol_table *table, struct job *job);

/* Empty if no function covers the address. */
struct span symbol_table_find(const struct symbol_table *table, uint64_t address);

#endif
