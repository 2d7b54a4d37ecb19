/* Interned strings: equal text has one id, and all of it is valid UTF-8. A zeroed pool is empty. */
#ifndef FTRACE_BASE_STRINGS_H
#define FTRACE_BASE_STRINGS_H

#include "parsers/base/arena.h"
#include "parsers/base/map.h"
#include "parsers/base/vec.h"

typedef uint32_t string_id;
#define NO_STRING 0

struct strings {
    VEC(struct span) texts; /* by id - 1; each is NUL-terminated and never moves */
    struct string_slot *slots;
    size_t slot_count;
    struct arena storage;

    /* Made by strings_group_alike. */
    struct map latest_alike;      /* by hash_alike */
    VEC(string_id) earlier_alike; /* by id - 1 */
};

/* Invalid UTF-8 is repaired first. NO_STRING if memory ran out. */
string_id strings_intern(struct strings *strings, struct span text);

/* The same for bytes that are no text, in a pool that no column shows. */
string_id strings_intern_bytes(struct strings *strings, struct span bytes);

/* NO_STRING if exactly this text is not in the pool. */
string_id strings_find(const struct strings *strings, struct span text);

/* Texts are *alike* if they differ only in ASCII case and in blanks at their ends. They have the same hash.
 */
uint64_t hash_alike(struct span text);

/* Chains the pool's alike texts together. False if memory ran out. */
bool strings_group_alike(struct strings *strings);

static inline struct span strings_text(const struct strings *strings, string_id id)
{
    return id == NO_STRING ? SPAN("") : strings->texts.items[id - 1];
}

size_t strings_bytes(const struct strings *strings);
void strings_free(struct strings *strings);

#endif
