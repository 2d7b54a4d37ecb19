#include "parsers/tracefmt/names.h"

#include "parsers/base/number.h"
#include "parsers/tracefmt/bytes.h"

#include <stdlib.h>

/* A longer line is no name. The kernel's limits are 512 bytes for a symbol and a page for a format. */
enum { LONGEST_LINE = 8192 };
enum { NAME_LIMIT = 1 << 22 };

/* Eight lower-case hex digits, without a branch for each: kallsyms has millions. */
static inline bool take_eight_digits(struct span *line, uint64_t *value)
{
    const uint64_t ones = UINT64_C(0x0101010101010101);
    if (line->size < 8)
        return false;
    uint64_t text = load_number(line->at, 8, true);
    uint64_t digits = (text & 15 * ones) + (text >> 6 & ones) * 9;
    uint64_t letters = (digits + 6 * ones) >> 4 & ones;
    if (digits & 16 * ones || text != digits + '0' * ones + letters * ('a' - '0' - 10))
        return false;
    digits = (digits | digits >> 4) & UINT64_C(0x00FF00FF00FF00FF);
    digits = (digits | digits >> 8) & UINT64_C(0x0000FFFF0000FFFF);
    *value = *value << 32 | (uint32_t)(digits | digits >> 16);
    *line = span_skip(*line, 8);
    return true;
}

/* "ffffffff81000000 T name\t[module]" */
static bool take_symbol(struct span *line, uint64_t *address)
{
    *address = 0;
    /* The addresses of a 64-bit kernel's own functions mostly start so. */
    if (span_take(line, SPAN("ffffffff")))
        *address = UINT32_MAX;
    else if (!take_eight_digits(line, address))
        return false;
    take_eight_digits(line, address);
    /* Type A is not an address, and kptr_restrict turns every address into 0. */
    if (!*address || line->size < 4 || *line->at != ' ' || (line->at[1] | 0x20) == 'a')
        return false;
    *line = span_skip(*line, 3);
    /* Arm's mapping symbols, such as $x, mark kinds of code inside a function. */
    return *line->at != '$';
}

/* `0xffffffff82000000 : "text"`, which is unescaped in place. */
static bool take_string(struct span *line, uint64_t *address, char *text)
{
    if (!take_hex(line, address) || !span_take(line, SPAN(" : \"")) || !span_ends_with(*line, SPAN("\"")))
        return false;
    char *out = text + (line->at - text);
    size_t size = 0;
    for (size_t i = 0; i + 1 < line->size; i++) {
        char c = line->at[i], next = line->at[i + 1];
        if (c == '\\' && i + 2 < line->size && (next == 'n' || next == 't' || next == '"')) {
            c = (char)(next == 'n' ? '\n' : next == 't' ? '\t' : next);
            i++;
        }
        out[size++] = c;
    }
    line->size = size;
    return true;
}

/* "412 mixer" */
static bool take_task(struct span *line, uint64_t *tid)
{
    return take_decimal(line, tid) && span_take_char(line, ' ') && !span_equals(*line, SPAN("<...>"));
}

static int compare_names(const void *a, const void *b)
{
    const struct name *first = a, *second = b;
    if (first->key != second->key)
        return first->key < second->key ? -1 : 1;
    return (first->offset > second->offset) - (first->offset < second->offset);
}

/* Nearly all of kallsyms is in order already, so only what follows that is sorted, and then merged in.
 * Of names with one key the first is kept, as the kernel does for aliases. */
static bool sort_names(struct name_table *table, struct job *job)
{
    struct name *names = table->entries.items;
    size_t count = table->entries.count, ordered = count > 0;
    while (ordered < count && names[ordered - 1].key <= names[ordered].key)
        ordered++;
    if (ordered < count) {
        size_t rest = count - ordered;
        struct name *others = malloc(rest * sizeof *others);
        if (!others)
            return job_no_memory(job);
        qsort(memcpy(others, names + ordered, rest * sizeof *others), rest, sizeof *others, compare_names);
        while (rest) {
            struct name *to = &names[ordered + rest - 1];
            *to =
                ordered && names[ordered - 1].key > others[rest - 1].key ? names[--ordered] : others[--rest];
        }
        free(others);
    }
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (!kept || names[kept - 1].key != names[i].key)
            names[kept++] = names[i];
    table->entries.count = kept;
    return true;
}

bool names_index(struct name_table *table, struct span text, enum name_kind kind, struct job *job)
{
    /* Room that is never used costs nothing, and growing would copy. */
    enum { SHORT_LINE = 32 };
    if (!VEC_RESERVE(&table->entries,
                     text.size / SHORT_LINE < NAME_LIMIT ? text.size / SHORT_LINE : NAME_LIMIT))
        return job_no_memory(job);
    for (size_t lines = 1; text.size; lines++) {
        if (lines % 65536 == 0 && !job_continues(job))
            return false;
        if (table->entries.count == NAME_LIMIT)
            return job_fail(job, "the trace lists more than %d symbols, strings or tasks", NAME_LIMIT);
        struct span line = span_take_until(&text, '\n');
        uint64_t key;
        bool named = line.size <= LONGEST_LINE &&
                     (kind == NAMES_SYMBOLS   ? take_symbol(&line, &key)
                      : kind == NAMES_STRINGS ? take_string(&line, &key, table->text.bytes)
                                              : take_task(&line, &key));
        if (named && !VEC_PUSH(&table->entries, (struct name){key, (uint32_t)(line.at - table->text.bytes),
                                                              (uint32_t)line.size}))
            return job_no_memory(job);
    }
    return sort_names(table, job);
}

size_t names_bytes(const struct name_table *table)
{
    return table->text.size + VEC_BYTES(&table->entries);
}

void names_free(struct name_table *table)
{
    buffer_free(&table->text);
    VEC_FREE(&table->entries);
}

/* The last entry whose key is not above `key`, or NULL. */
static const struct name *entry_up_to(const struct name_table *table, uint64_t key)
{
    const struct name *entry = table->entries.items;
    if (!table->entries.count || entry->key > key)
        return NULL;
    for (size_t count = table->entries.count; count > 1; count -= count / 2)
        entry += entry[count / 2].key <= key ? count / 2 : 0;
    return entry;
}

struct span names_find(const struct name_table *table, uint64_t key)
{
    const struct name *entry = entry_up_to(table, key);
    return entry && entry->key == key ? (struct span){table->text.bytes + entry->offset, entry->size}
                                      : (struct span){0};
}

bool names_find_symbol(const struct name_table *kallsyms, uint64_t address, struct symbol *symbol)
{
    /* kallsyms gives no sizes. An address this far past a symbol is in none: it is between modules. */
    const uint64_t largest_function = 1 << 20;
    const struct name *entry = entry_up_to(kallsyms, address);
    if (!entry || address - entry->key >= largest_function)
        return false;
    bool last = entry == &kallsyms->entries.items[kallsyms->entries.count - 1];
    symbol->offset = address - entry->key;
    symbol->size = last ? 0 : entry[1].key - entry->key;
    symbol->module = (struct span){kallsyms->text.bytes + entry->offset, entry->size};
    symbol->name = span_take_until(&symbol->module, '\t');
    return true;
}

uint64_t names_address_of(const struct name_table *kallsyms, struct span ending)
{
    struct span text = buffer_span(&kallsyms->text);
    const char *name = span_find(text, ending);
    if (!name || name - text.at < 2)
        return 0;
    const char *end = name - 2, *start = end;
    while (start > text.at && end - start < 16 && is_word_char(start[-1]))
        start--;
    struct span digits = span_between(start, end);
    uint64_t address;
    return take_hex(&digits, &address) ? address : 0;
}
