/* The tables that name things by number: functions, constant strings and tasks. */
#ifndef FTRACE_DAT_NAMES_H
#define FTRACE_DAT_NAMES_H

#include "parsers/formats/dat/container.h"

struct name {
    uint64_t key;
    uint32_t offset, size; /* in the table's text */
};

struct name_table {
    bool loaded;
    struct buffer text;
    VEC(struct name) entries; /* by key, each key once */
};

/* Loads PART_KALLSYMS, PART_PRINTK or PART_CMDLINES, unless that was done. A damaged part is a flaw of the
 * container, and leaves the table empty. */
bool names_load(struct name_table *table, struct container *container, enum part part, struct job *job);
size_t names_bytes(const struct name_table *table);
void names_free(struct name_table *table);

/* Its `at` is NULL if the key is absent. */
struct span names_find(const struct name_table *table, uint64_t key);

struct symbol {
    struct span name, module; /* `module` is in brackets, or empty */
    uint64_t offset, size;
};

/* Finds the symbol that an address lies in. */
bool symbol_at(const struct name_table *kallsyms, uint64_t address, struct symbol *symbol);

/* As the kernel's %ps, or %pS with `offset`: the address in hex if it has no name. */
void symbol_append(struct buffer *out, const struct name_table *kallsyms, uint64_t address, bool offset);

#endif
