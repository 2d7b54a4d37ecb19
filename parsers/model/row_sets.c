#include "parsers/model/trace.h"

static struct row_set *find_set(const struct row_sets *sets, const struct row_type *type)
{
    for (size_t i = 0; i < sets->all.count; i++) {
        if (sets->all.items[i].type == type)
            return &sets->all.items[i];
    }
    return NULL;
}

void *row_set_add(struct trace *trace, const struct row_type *type)
{
    struct row_sets *sets = &trace->row_sets;
    struct row_set *set = find_set(sets, type);
    if (!set && VEC_PUSH(&sets->all, (struct row_set){type}))
        set = &sets->all.items[sets->all.count - 1];
    if (!set || (set->count == set->capacity &&
                 !vec_grow(&set->items, &set->capacity, set->count + 1, type->row_size))) {
        trace_check(trace, false);
        return NULL;
    }
    return memset((char *)set->items + set->count++ * type->row_size, 0, type->row_size);
}

struct row_set row_set_of(const struct trace *trace, const struct row_type *type)
{
    const struct row_set *set = find_set(&trace->row_sets, type);
    return set ? *set : (struct row_set){type};
}

size_t row_sets_bytes(const struct row_sets *sets)
{
    size_t bytes = 0;
    for (size_t i = 0; i < sets->all.count; i++)
        bytes += sets->all.items[i].count * sets->all.items[i].type->row_size;
    return bytes;
}

void row_sets_free(struct row_sets *sets)
{
    for (size_t i = 0; i < sets->all.count; i++) {
        const struct row_set *set = &sets->all.items[i];
        vec_release(set->items, set->capacity * set->type->row_size);
    }
    VEC_FREE(&sets->all);
}
