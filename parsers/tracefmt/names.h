/* The tables that name things by number: functions, constant strings and tasks. */
#ifndef FTRACE_TRACEFMT_NAMES_H
#define FTRACE_TRACEFMT_NAMES_H

#include "parsers/base/buffer.h"
#include "parsers/base/job.h"
#include "parsers/base/vec.h"

enum name_kind {
    NAMES_SYMBOLS, /* /proc/kallsyms */
    NAMES_STRINGS, /* tracefs's printk_formats */
    NAMES_TASKS,   /* tracefs's saved_cmdlines */
    NAME_KINDS
};

struct name {
    uint64_t key;
    uint32_t offset, size; /* in the table's text */
};

/* A zeroed one is empty. */
struct name_table {
    struct buffer text;       /* below 4 GiB */
    VEC(struct name) entries; /* by key, each key once */
};

/* Makes the entries from `text`, which lies in the table's own. Lines that name nothing are skipped. */
bool names_index(struct name_table *table, struct span text, enum name_kind kind, struct job *job);
size_t names_bytes(const struct name_table *table);
void names_free(struct name_table *table);

/* Its `at` is NULL if the key is absent. */
struct span names_find(const struct name_table *table, uint64_t key);

struct symbol {
    struct span name, module; /* `module` is in brackets, or empty */
    uint64_t offset, size;
};

/* Finds the symbol that an address lies in. */
bool names_find_symbol(const struct name_table *kallsyms, uint64_t address, struct symbol *symbol);

/* The address of the symbol whose line ends with `ending`, such as " _text\n"; 0 if there is none. It reads
 * the text, since the entries have only one name for each address. */
uint64_t names_address_of(const struct name_table *kallsyms, struct span ending);

#endif
