#include "ext/session/derived.h"

#include <stdlib.h>

enum { MAX_UNUSED = 96 };

void *derived_create(const struct derived_kind *kind, struct derived *made_from, struct span key)
{
    struct derived *derived = calloc(1, kind->size + key.size);
    if (!derived)
        return NULL;
    char *copy = memcpy((char *)derived + kind->size, key.at, key.size);
    *derived = (struct derived){kind, made_from, {copy, key.size}, .users = 1};
    return derived;
}

void *derived_acquire(struct derived *list, const struct derived_kind *kind, const struct derived *made_from,
                      struct span key)
{
    while (list && (list->kind != kind || list->made_from != made_from || !span_equals(list->key, key)))
        list = list->next;
    if (list)
        list->users++;
    return list;
}

static void destroy(struct derived *derived)
{
    derived->kind->free_parts(derived);
    free(derived);
}

void derived_release(void *it)
{
    struct derived *derived = it;
    if (derived && !--derived->users && !derived->is_kept)
        destroy(derived);
}

/* Whatever it was made from was kept earlier, and so is later in the list. */
static void drop(struct derived **link)
{
    struct derived *dropped = *link;
    *link = dropped->next;
    derived_release(dropped->made_from);
    destroy(dropped);
}

void derived_keep(struct derived **list, void *it)
{
    struct derived *derived = it, **oldest_unused = NULL;
    if (derived->made_from)
        derived->made_from->users++;
    size_t unused = 0;
    for (struct derived **link = list; *link; link = &(*link)->next) {
        if (!(*link)->users) {
            oldest_unused = link;
            unused++;
        }
    }
    if (unused >= MAX_UNUSED)
        drop(oldest_unused);
    derived->is_kept = true;
    derived->next = *list;
    *list = derived;
}

void derived_destroy_all(struct derived **list)
{
    while (*list)
        drop(list);
}
