#include "ext/query/index.h"

#include "parsers/base/bisect.h"

#include <stdlib.h>

struct index *index_of_rows(const struct contents *contents, const struct index_keys *keys,
                            const struct positions *rows, struct job *job)
{
    struct index *index = malloc(sizeof *index);
    if (!index) {
        job_no_memory(job);
        return NULL;
    }
    *index = (struct index){.derived.destroy = index_destroy, .table = contents->table, .keys = *keys};
    struct positions *starts = &index->group_starts;
    if (keys->count ? !group_rows(contents, keys, rows, &index->rows, starts, job)
                    : !VEC_PUSH(starts, 0) || !VEC_PUSH(starts, (uint32_t)contents->count)) {
        index_destroy(&index->derived);
        job_no_memory(job); /* unless it was stopped */
        return NULL;
    }
    index->derived.bytes = VEC_BYTES(&index->rows) + VEC_BYTES(starts);
    return index;
}

void index_destroy(struct derived *derived)
{
    struct index *index = (struct index *)derived;
    for (struct zones *zones; (zones = index->zones);) {
        index->zones = zones->next;
        free(zones);
    }
    VEC_FREE(&index->rows);
    VEC_FREE(&index->group_starts);
    free(index);
}

struct index *index_acquire(const struct contents *contents, const struct index_keys *keys, struct job *job)
{
    for (struct derived *derived = contents->loaded->derived; derived; derived = derived->next) {
        if (derived->destroy == index_destroy && index_is_of((struct index *)derived, contents, keys)) {
            derived->users++;
            return (struct index *)derived;
        }
    }
    struct index *index = index_of_rows(contents, keys, NULL, job);
    if (index) {
        index->derived.users = 1;
        index->derived.made_from = contents->owner;
        loaded_trace_keep(contents->loaded, &index->derived);
    }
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
