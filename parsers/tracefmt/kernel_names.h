/* The recorded kernel's functions, strings and tasks. Each table is loaded when it is first needed, by
 * whichever thread that is: most of a file's header is kallsyms, and many traces name no function. */
#ifndef FTRACE_TRACEFMT_KERNEL_NAMES_H
#define FTRACE_TRACEFMT_KERNEL_NAMES_H

#include "parsers/tracefmt/names.h"

#include <pthread.h>
#include <stdatomic.h>

/* Puts a table into `storage`, which is empty, and points `text` at its lines there. It leaves `text` alone
 * if the file has no such table. False only if the job failed. One thread calls it at a time. */
typedef bool (*name_loader)(void *owner, enum name_kind kind, struct buffer *storage, struct span *text,
                            struct job *job);

struct kernel_names {
    name_loader load;
    void *owner;
    pthread_mutex_t lock;
    atomic_bool loaded[NAME_KINDS];
    struct name_table tables[NAME_KINDS];
    uint64_t text_start; /* set with the symbols */
};

void kernel_names_init(struct kernel_names *names, name_loader load, void *owner);
void kernel_names_free(struct kernel_names *names);

/* Has the symbols loaded anew when they are next needed. No other thread may be using them. */
void kernel_names_forget_symbols(struct kernel_names *names);

size_t kernel_names_bytes(const struct kernel_names *names);

/* An empty table if the job failed. */
const struct name_table *kernel_names_table(struct kernel_names *names, enum name_kind kind, struct job *job);

/* Addresses from `start` up to the next such start are `distance` lower than the tables have them, as in
 * records of an earlier boot. */
struct relocation {
    uint64_t start, distance;
    bool is_gone; /* what lay there is not in the tables */
};

struct relocations {
    const struct relocation *items; /* by start */
    size_t count;
};

/* One thread's way to the names. */
struct name_lookup {
    struct kernel_names *names;
    const struct relocations *relocations; /* NULL if the tables are of the records' own boot */
};

/* These find nothing if the job failed. A string that is not found has no `at`. */
bool lookup_symbol(struct name_lookup *lookup, uint64_t address, struct symbol *symbol, struct job *job);
struct span lookup_string(struct name_lookup *lookup, uint64_t address, struct job *job);

/* Where _stext lay when the records were written; 0 if that is not known. */
uint64_t lookup_text_start(struct name_lookup *lookup, struct job *job);

enum symbol_style {
    SYMBOL_BARE,
    SYMBOL_WITH_MODULE, /* as the kernel's %ps */
    SYMBOL_WITH_OFFSET, /* as its %pS */
};

/* Appends the address in hex if it has no name. */
void append_symbol(struct buffer *out, struct name_lookup *lookup, uint64_t address, enum symbol_style style,
                   struct job *job);

#endif
