#include "ext/query/index.h"

#include "parsers/base/bisect.h"

#include <stdlib.h>

static void free_index(void *it)
{
    struct index *index = it;
    for (struct zones *zones; (zones = index->zones);) {
        index->zones = zones->next;
        free(zones);
    }
    VEC_FREE(&index->rows);
    VEC_FREE(&index->group_starts);
}

static const struct derived_kind index_kind = {sizeof(struct index), free_index};

/* What tells an index from the others of the same owner. It has no padding. */
struct identity {
    const struct table *table;
    int32_t ties_reversed, count;
    int32_t columns[MAX_INDEX_KEYS];
};

static struct identity identity_of(const struct contents *contents, const struct index_keys *keys)
{
    struct identity identity = {contents->table, keys->ties_reversed, (int32_t)keys->count};
    for (size_t i = 0; i < keys->count; i++)
        identity.columns[i] = keys->keys[i].descending ? ~keys->keys[i].column : keys->keys[i].column;
    return identity;
}

struct index *index_of_rows(const struct contents *contents, const struct index_keys *keys,
                            const struct positions *rows, struct job *job)
{
    struct identity identity = identity_of(contents, keys);
    struct index *index = derived_create(&index_kind, contents->owner, KEY_OF(identity));
    struct positions *starts = index ? &index->group_starts : NULL;
    if (!index || (keys->count ? !group_rows(contents, keys, rows, &index->rows, starts, job)
                               : !VEC_PUSH(starts, 0) || !VEC_PUSH(starts, (uint32_t)contents->count))) {
        derived_release(index);
        job_no_memory(job); /* unless it was stopped */
        return NULL;
    }
    index->keys = *keys;
    index->derived.bytes = VEC_BYTES(&index->rows) + VEC_BYTES(starts);
    return index;
}

struct index *index_acquire(const struct contents *contents, const struct index_keys *keys, struct job *job)
{
    if (contents->is_cursors_own)
        return index_of_rows(contents, keys, NULL, job);
    struct identity identity = identity_of(contents, keys);
    struct derived **kept = &contents->loaded->derived;
    struct index *index = derived_acquire(*kept, &index_kind, contents->owner, KEY_OF(identity));
    if (!index && (index = index_of_rows(contents, keys, NULL, job)))
        derived_keep(kept, index);
    return index;
}

static int compare_group(const struct index *index, const struct contents *contents, size_t group,
                         const int64_t *values, size_t count)
{
    size_t row = index->rows.items[index->group_starts.items[group]];
    int order = 0;
    for (size_t k = 0; k < count && !order; k++) {
        const struct column *column = &contents->table->columns[index->keys.keys[k].column];
        order = column_compare(column, contents, column_key(column, contents, row), values[k]);
    }
    return order;
}

/* The first group from `low` on that compares to the values as `least_order` or more. */
static size_t first_group(const struct index *index, const struct contents *contents, const int64_t *values,
                          size_t count, size_t low, int least_order)
{
    return BISECT(i, low, index->group_starts.count - 1,
                  compare_group(index, contents, i, values, count) < least_order);
}

void index_find(const struct index *index, const struct contents *contents, const int64_t *values,
                size_t count, size_t *first, size_t *end)
{
    size_t groups = index->group_starts.count - 1;
    *first = count ? first_group(index, contents, values, count, 0, 0) : 0;
    if (!count)
        *end = groups;
    else if (count < index->keys.count)
        *end = first_group(index, contents, values, count, *first, 1);
    else
        *end = *first + (*first < groups && !compare_group(index, contents, *first, values, count));
}

const struct zones *index_zones(struct index *index, const struct contents *contents, int column,
                                struct job *job)
{
    struct zones *zones = index->zones;
    while (zones && zones->column != column)
        zones = zones->next;
    if (zones)
        return zones;
    if (!(zones = zones_build(&contents->table->columns[column], contents, index->rows.items, contents->count,
                              job)))
        return NULL;
    zones->column = column;
    zones->next = index->zones;
    index->derived.bytes += zones->bytes;
    return index->zones = zones;
}

bool index_examine_ends(struct index *index, const struct contents *contents, int end_column, struct job *job)
{
    const struct column *column = &contents->table->columns[end_column];
    const uint32_t *next_start = index->group_starts.items;
    int64_t latest = NULL_KEY;
    for (size_t at = 0; at < contents->count; at++) {
        if (!job_continues_at(job, at))
            return false;
        int64_t end = column_key(column, contents, index_row(index, at));
        if (at == *next_start) {
            next_start++;
        } else if (end < latest) {
            index->ends = ENDS_MIXED;
            return true;
        }
        latest = end;
    }
    index->ends = ENDS_ASCEND;
    return true;
}
