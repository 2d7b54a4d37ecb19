/* Something made from a trace that is worth keeping with it, such as an index. Each is a struct whose first
 * member is a struct derived, and is known by its kind, what it was made from, and a key of any bytes. */
#ifndef FTRACE_EXT_DERIVED_H
#define FTRACE_EXT_DERIVED_H

#include "parsers/base/span.h"

#define KEY_OF(object) ((struct span){(const char *)&(object), sizeof(object)})

struct derived_kind {
    size_t size;                  /* of the whole struct */
    void (*free_parts)(void *it); /* what its other members hold */
};

struct derived {
    const struct derived_kind *kind;
    struct derived *made_from; /* if set, that lasts at least as long */
    struct span key;
    size_t bytes; /* its maker keeps this up to date */
    unsigned users;
    bool is_kept;
    struct derived *next;
};

/* The caller of these two is one of its users, until it releases it. */

/* Its other members are zeroed. NULL if memory ran out. */
void *derived_create(const struct derived_kind *kind, struct derived *made_from, struct span key);

/* NULL if the list has no such one. */
void *derived_acquire(struct derived *list, const struct derived_kind *kind, const struct derived *made_from,
                      struct span key);

/* One that is not kept goes with its last user. NULL is allowed. */
void derived_release(void *it);

/* Adds it to a trace's list. If many there have no users, the oldest of those is destroyed. */
void derived_keep(struct derived **list, void *it);

/* None may be in use. */
void derived_destroy_all(struct derived **list);

#endif
