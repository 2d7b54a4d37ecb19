#include "parsers/tracefmt/kernel_names.h"

#include "parsers/tracefmt/conversion.h"

void kernel_names_init(struct kernel_names *names, name_loader load, void *owner)
{
    *names = (struct kernel_names){load, owner, PTHREAD_MUTEX_INITIALIZER};
}

void kernel_names_free(struct kernel_names *names)
{
    for (size_t kind = 0; kind < NAME_KINDS; kind++)
        names_free(&names->tables[kind]);
    pthread_mutex_destroy(&names->lock);
}

void kernel_names_forget_symbols(struct kernel_names *names)
{
    names_free(&names->tables[NAMES_SYMBOLS]);
    names->loaded[NAMES_SYMBOLS] = false;
}

size_t kernel_names_bytes(const struct kernel_names *names)
{
    size_t bytes = 0;
    for (size_t kind = 0; kind < NAME_KINDS; kind++)
        bytes += names->loaded[kind] ? names_bytes(&names->tables[kind]) : 0;
    return bytes;
}

const struct name_table *kernel_names_table(struct kernel_names *names, enum name_kind kind, struct job *job)
{
    static const struct name_table empty;
    struct name_table *table = &names->tables[kind];
    if (atomic_load_explicit(&names->loaded[kind], memory_order_acquire))
        return table;
    pthread_mutex_lock(&names->lock);
    if (!names->loaded[kind] && job->status == JOB_OK) {
        struct span text = SPAN("");
        if (names->load(names->owner, kind, &table->text, &text, job) &&
            names_index(table, text, kind, job)) {
            if (kind == NAMES_SYMBOLS)
                names->text_start = names_address_of(table, SPAN(" _stext\n"));
            names->loaded[kind] = true;
        } else {
            names_free(table);
        }
    }
    pthread_mutex_unlock(&names->lock);
    return names->loaded[kind] ? table : &empty;
}

static bool relocate(const struct relocations *relocations, uint64_t *address)
{
    if (!relocations)
        return true;
    const struct relocation *found = relocations->items;
    if (!relocations->count || found->start > *address)
        return false;
    for (size_t count = relocations->count; count > 1; count -= count / 2)
        found += found[count / 2].start <= *address ? count / 2 : 0;
    *address += found->distance;
    return !found->is_gone;
}

bool lookup_symbol(struct name_lookup *lookup, uint64_t address, struct symbol *symbol, struct job *job)
{
    return relocate(lookup->relocations, &address) &&
           names_find_symbol(kernel_names_table(lookup->names, NAMES_SYMBOLS, job), address, symbol);
}

struct span lookup_string(struct name_lookup *lookup, uint64_t address, struct job *job)
{
    if (!relocate(lookup->relocations, &address))
        return (struct span){0};
    return names_find(kernel_names_table(lookup->names, NAMES_STRINGS, job), address);
}

uint64_t lookup_text_start(struct name_lookup *lookup, struct job *job)
{
    if (!kernel_names_table(lookup->names, NAMES_SYMBOLS, job)->entries.count)
        return 0;
    uint64_t start = lookup->names->text_start, nearest = 0, then = 0;
    if (!lookup->relocations)
        return start;
    for (size_t i = 0; i < lookup->relocations->count; i++) {
        const struct relocation *moved = &lookup->relocations->items[i];
        uint64_t now = moved->start + moved->distance;
        if (!moved->is_gone && now <= start && now >= nearest) {
            nearest = now;
            then = start - moved->distance;
        }
    }
    return then;
}

void append_symbol(struct buffer *out, struct name_lookup *lookup, uint64_t address, enum symbol_style style,
                   struct job *job)
{
    struct symbol symbol;
    if (!lookup_symbol(lookup, address, &symbol, job)) {
        append_address(out, address);
        return;
    }
    buffer_append(out, symbol.name);
    if (style == SYMBOL_WITH_OFFSET) {
        buffer_append_char(out, '+');
        append_address(out, symbol.offset);
        buffer_append_char(out, '/');
        append_address(out, symbol.size);
    }
    if (style != SYMBOL_BARE && symbol.module.size) {
        buffer_append_char(out, ' ');
        buffer_append(out, symbol.module);
    }
}
