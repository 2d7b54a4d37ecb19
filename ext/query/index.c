#include "ext/query/index.h"

#include "parsers/base/sort.h"

#include <stdlib.h>

struct distinct_text {
    struct span text;
    uint32_t number; /* in the order found, from 1 */
};

static int compare_texts(const void *a, const void *b)
{
    return span_compare(((const struct distinct_text *)a)->text, ((const struct distinct_text *)b)->text);
}

/* Replaces the keys of texts by their places in sorted order. */
static bool rank_texts(const struct column *column, const struct view *view, int64_t *keys, size_t count)
{
    VEC(struct distinct_text) texts = {0};
    struct map numbers = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        if (keys[i] == NULL_KEY)
            continue;
        struct map_key key = {.c = (uint32_t)keys[i]};
        uint32_t number = map_get(&numbers, key);
        if (!number) {
            struct distinct_text text = {column_text(column, view, keys[i]),
                                         number = (uint32_t)texts.count + 1};
            ok = VEC_PUSH(&texts, text) && map_put(&numbers, key, number);
        }
        keys[i] = number;
    }
    uint32_t *ranks = ok ? calloc(texts.count + 1, sizeof *ranks) : NULL;
    if (ranks && texts.count) {
        qsort(texts.items, texts.count, sizeof *texts.items, compare_texts);
        for (size_t i = 0; i < texts.count; i++)
            ranks[texts.items[i].number] = (uint32_t)i;
        for (size_t i = 0; i < count; i++)
            keys[i] = keys[i] == NULL_KEY ? NULL_KEY : ranks[keys[i]];
    }
    ok = ranks != NULL;
    free(ranks);
    map_free(&numbers);
    VEC_FREE(&texts);
    return ok;
}

/* Leaves in `keys` numbers that order the rows as the column does. */
static bool sort_by_column(struct index *index, const struct view *view, struct sort_key by, int64_t *keys)
{
    const struct column *column = &view->table->columns[by.column];
    size_t count = index->rows.count;
    for (size_t i = 0; i < count; i++)
        keys[i] = column_key(column, view, index->rows.items[i]);
    if (column_is_text(column) && !rank_texts(column, view, keys, count))
        return false;
    /* The sort's cost grows with the keys' range, so NULL moves up to just below the rest. */
    int64_t least = INT64_MAX;
    for (size_t i = 0; i < count; i++)
        least = keys[i] != NULL_KEY && keys[i] < least ? keys[i] : least;
    for (size_t i = 0; i < count; i++) {
        int64_t key = keys[i] == NULL_KEY ? least - 1 : keys[i];
        keys[i] = by.descending ? ~key : key;
    }
    return sort_by_key(keys, index->rows.items, count);
}

static bool differ_in_later_keys(const struct index *index, const struct view *view, size_t at)
{
    for (size_t k = 1; k < index->keys.count; k++) {
        const struct column *column = &view->table->columns[index->keys.keys[k].column];
        if (column_key(column, view, index->rows.items[at]) !=
            column_key(column, view, index->rows.items[at - 1]))
            return true;
    }
    return false;
}

static bool sort_and_group(struct index *index, const struct view *view)
{
    size_t count = index->rows.count;
    VEC(int64_t) keys = {0};
    bool ok = VEC_RESERVE(&keys, count + 1);
    for (size_t k = index->keys.count; ok && k--;)
        ok = sort_by_column(index, view, index->keys.keys[k], keys.items);
    for (size_t i = 0; ok && i < count; i++) {
        if (!i || keys.items[i] != keys.items[i - 1] || differ_in_later_keys(index, view, i))
            ok = VEC_PUSH(&index->group_starts, (uint32_t)i);
    }
    VEC_FREE(&keys);
    return ok && VEC_PUSH(&index->group_starts, (uint32_t)count);
}

static bool make_one_group(struct index *index, const struct view *view)
{
    uint32_t count = (uint32_t)(index->rows.items ? index->rows.count : view->count);
    return VEC_PUSH(&index->group_starts, 0) && VEC_PUSH(&index->group_starts, count);
}

struct index *index_of_rows(const struct view *view, const struct index_keys *keys, struct positions rows,
                            struct job *job)
{
    struct index *index = malloc(sizeof *index);
    if (!index) {
        VEC_FREE(&rows);
        job_no_memory(job);
        return NULL;
    }
    *index =
        (struct index){.derived.destroy = index_destroy, .table = view->table, .keys = *keys, .rows = rows};
    if (!(keys->count ? sort_and_group(index, view) : make_one_group(index, view))) {
        index_destroy(&index->derived);
        job_no_memory(job);
        return NULL;
    }
    index->derived.bytes = VEC_BYTES(&index->rows) + VEC_BYTES(&index->group_starts);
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

struct index *index_acquire(const struct view *view, const struct index_keys *keys, struct job *job)
{
    for (struct derived *derived = view->loaded->derived; derived; derived = derived->next) {
        struct index *index = (struct index *)derived;
        if (derived->destroy == index_destroy && derived->made_from == view->owner &&
            index->table == view->table && index_has_keys(index, keys)) {
            derived->users++;
            return index;
        }
    }
    struct positions rows = {0};
    if (keys->count && !VEC_RESERVE(&rows, view->count)) {
        job_no_memory(job);
        return NULL;
    }
    for (; keys->count && rows.count < view->count; rows.count++)
        rows.items[rows.count] = (uint32_t)rows.count;
    struct index *index = index_of_rows(view, keys, rows, job);
    if (index) {
        index->derived.users = 1;
        index->derived.made_from = view->owner;
        loaded_trace_keep(view->loaded, &index->derived);
    }
    return index;
}

static int compare_group(const struct index *index, const struct view *view, size_t group,
                         const int64_t *values, size_t count)
{
    size_t row = index->rows.items[index->group_starts.items[group]];
    int order = 0;
    for (size_t k = 0; k < count && !order; k++) {
        const struct column *column = &view->table->columns[index->keys.keys[k].column];
        order = column_compare(column, view, column_key(column, view, row), values[k]);
    }
    return order;
}

/* The first group from `low` on that compares to the values as `least_order` or more. */
static size_t first_group(const struct index *index, const struct view *view, const int64_t *values,
                          size_t count, size_t low, int least_order)
{
    for (size_t high = index->group_starts.count - 1; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (compare_group(index, view, middle, values, count) < least_order)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void index_find(const struct index *index, const struct view *view, const int64_t *values, size_t count,
                size_t *first, size_t *end)
{
    size_t groups = index->group_starts.count - 1;
    *first = count ? first_group(index, view, values, count, 0, 0) : 0;
    if (!count)
        *end = groups;
    else if (count < index->keys.count)
        *end = first_group(index, view, values, count, *first, 1);
    else
        *end = *first + (*first < groups && !compare_group(index, view, *first, values, count));
}

const struct zones *index_zones(struct index *index, const struct view *view, int column, struct job *job)
{
    struct zones *zones = index->zones;
    while (zones && zones->column != column)
        zones = zones->next;
    if (zones)
        return zones;
    if (!(zones = zones_build(&view->table->columns[column], view, index->rows.items, view->count))) {
        job_no_memory(job);
        return NULL;
    }
    zones->column = column;
    zones->next = index->zones;
    index->derived.bytes += zones->bytes;
    return index->zones = zones;
}
