/* All the columns are packed into one number for each row, so the rows are read in order and sorted once. */
#include "ext/query/grouping.h"

#include "parsers/base/map.h"
#include "parsers/base/merge_sort.h"
#include "parsers/base/sort.h"

#include <stdlib.h>

/* Keys that span fewer values than this, and than there are rows, are sorted by counting them. */
enum { MAX_COUNTED_SPAN = 1 << 17 };

struct keys {
    int64_t *items;
    size_t count, capacity;
    int64_t least, most;
};

struct grouping {
    const struct contents *contents;
    const uint32_t *chosen;
    size_t count;
    struct job *job;
};

static inline uint32_t row_at(const struct grouping *grouping, size_t i)
{
    return grouping->chosen ? grouping->chosen[i] : (uint32_t)i;
}

static uint64_t span_of_keys(const struct keys *keys)
{
    return (uint64_t)keys->most - (uint64_t)keys->least;
}

struct distinct_text {
    struct span text;
    uint32_t number; /* in the order found, from 1; NULL has 0 */
};

static int compare_texts(const void *a, const void *b, const void *context)
{
    (void)context;
    return span_compare(((const struct distinct_text *)a)->text, ((const struct distinct_text *)b)->text);
}

/* Replaces the keys of texts by their places in sorted order. */
static bool rank_texts(const struct grouping *grouping, const struct column *column, struct keys *keys)
{
    enum { RECENT = 512 };
    struct {
        uint32_t key, number;
    } recent[RECENT] = {0};
    VEC(struct distinct_text) texts = {0};
    struct map numbers = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < keys->count; i++) {
        uint32_t key = (uint32_t)keys->items[i], slot = key % RECENT;
        if (keys->items[i] != NULL_KEY && (recent[slot].key != key || !recent[slot].number)) {
            recent[slot].key = key;
            if (!(recent[slot].number = map_get(&numbers, (struct map_key){.c = key}))) {
                struct distinct_text text = {column_text(column, grouping->contents, key),
                                             (uint32_t)texts.count + 1};
                recent[slot].number = text.number;
                ok = VEC_PUSH(&texts, text) && map_put(&numbers, (struct map_key){.c = key}, text.number);
            }
        }
        keys->items[i] = keys->items[i] == NULL_KEY ? 0 : recent[slot].number;
        ok = ok && job_continues_at(grouping->job, i);
    }
    uint32_t *ranks = ok ? calloc(texts.count + 1, sizeof *ranks) : NULL;
    ok = ranks && merge_sort(texts.items, texts.count, (struct ordering){sizeof *texts.items, compare_texts},
                             grouping->job);
    for (size_t i = 0; ok && i < texts.count; i++)
        ranks[texts.items[i].number] = (uint32_t)i + 1;
    for (size_t i = 0; ok && i < keys->count; i++)
        keys->items[i] = ranks[keys->items[i]];
    keys->least = 0;
    keys->most = (int64_t)texts.count;
    free(ranks);
    map_free(&numbers);
    VEC_FREE(&texts);
    return ok;
}

/* Gives each row a number that sorts as its value does. */
static bool read_keys(const struct grouping *grouping, struct sort_key by, struct keys *keys)
{
    const struct column *column = &grouping->contents->table->columns[by.column];
    if (!VEC_RESERVE(keys, grouping->count))
        return false;
    keys->count = grouping->count;
    int64_t least = INT64_MAX, most = NULL_KEY;
    bool has_null = false;
    for (size_t i = 0; i < grouping->count; i++) {
        if (!job_continues_at(grouping->job, i))
            return false;
        int64_t key = keys->items[i] = column_key(column, grouping->contents, row_at(grouping, i));
        has_null |= key == NULL_KEY;
        least = key != NULL_KEY && key < least ? key : least;
        most = later_of(key, most);
    }
    /* The sort's cost grows with the keys' span, so NULL moves up to just below the rest. */
    keys->least = least - has_null;
    keys->most = later_of(most, keys->least);
    if (column_sorts_by_text(column)) {
        if (!rank_texts(grouping, column, keys))
            return false;
    } else if (has_null) {
        for (size_t i = 0; i < keys->count; i++)
            keys->items[i] = later_of(keys->items[i], keys->least);
    }
    if (by.descending) {
        for (size_t i = 0; i < keys->count; i++)
            keys->items[i] = ~keys->items[i];
        *keys = (struct keys){keys->items, keys->count, keys->capacity, ~keys->most, ~keys->least};
    }
    return true;
}

/* Replaces keys by their ranks, which span fewer than 2^32 values. */
static bool close_gaps(struct keys *keys, struct job *job)
{
    struct positions places = {0};
    struct keys ranks = {0};
    bool ok = VEC_RESERVE(&places, keys->count) && VEC_RESERVE(&ranks, keys->count);
    for (size_t i = 0; ok && i < keys->count; i++)
        places.items[i] = (uint32_t)i;
    ok = ok && sort_in_job(keys->items, places.items, keys->count, job);
    for (; ok && ranks.count < keys->count; ranks.count++) {
        size_t i = ranks.count;
        ranks.most += i && keys->items[i] != keys->items[i - 1];
        ranks.items[places.items[i]] = ranks.most;
        ok = job_continues_at(job, i);
    }
    VEC_FREE(&places);
    VEC_FREE(keys);
    *keys = ranks;
    return ok;
}

static bool fit_together(const struct keys *major, const struct keys *minor)
{
    uint64_t product;
    return span_of_keys(major) < UINT64_MAX && span_of_keys(minor) < UINT64_MAX &&
           !__builtin_mul_overflow(span_of_keys(major) + 1, span_of_keys(minor) + 1, &product);
}

/* Makes `major` sort by itself and then by `minor`. */
static bool pack(struct keys *major, struct keys *minor, struct job *job)
{
    while (!fit_together(major, minor)) {
        if (!close_gaps(span_of_keys(major) > span_of_keys(minor) ? major : minor, job))
            return false;
    }
    uint64_t base = span_of_keys(minor) + 1, lowest = (uint64_t)INT64_MIN;
    for (size_t i = 0; i < major->count; i++)
        major->items[i] = (int64_t)(lowest + ((uint64_t)major->items[i] - (uint64_t)major->least) * base +
                                    ((uint64_t)minor->items[i] - (uint64_t)minor->least));
    major->most = (int64_t)(lowest + (span_of_keys(major) + 1) * base - 1);
    major->least = INT64_MIN;
    return true;
}

static bool sort_by_counting(const struct grouping *grouping, const struct keys *keys, uint32_t *rows,
                             struct positions *starts)
{
    size_t values = (size_t)span_of_keys(keys) + 1;
    uint32_t *next = calloc(values, sizeof *next), start = 0;
    bool ok = next != NULL;
    for (size_t i = 0; ok && i < keys->count; i++)
        next[keys->items[i] - keys->least]++;
    for (size_t value = 0; ok && value < values; value++) {
        uint32_t size = next[value];
        ok = !size || VEC_PUSH(starts, start);
        next[value] = start;
        start += size;
    }
    for (size_t i = 0; ok && i < keys->count; i++) {
        rows[next[keys->items[i] - keys->least]++] = row_at(grouping, i);
        ok = job_continues_at(grouping->job, i);
    }
    free(next);
    return ok;
}

static bool sort_by_radix(const struct grouping *grouping, struct keys *keys, uint32_t *rows,
                          struct positions *starts)
{
    for (size_t i = 0; i < keys->count; i++)
        rows[i] = row_at(grouping, i);
    bool ok = sort_in_job(keys->items, rows, keys->count, grouping->job);
    for (size_t i = 0; ok && i < keys->count; i++)
        ok = (i && keys->items[i] == keys->items[i - 1]) || VEC_PUSH(starts, (uint32_t)i);
    return ok;
}

static void reverse_groups(uint32_t *rows, const struct positions *starts)
{
    for (size_t group = 1; group < starts->count; group++) {
        for (size_t low = starts->items[group - 1], high = starts->items[group] - 1; low < high;
             low++, high--) {
            uint32_t row = rows[low];
            rows[low] = rows[high];
            rows[high] = row;
        }
    }
}

bool group_rows(const struct contents *contents, const struct index_keys *by, const struct positions *chosen,
                struct positions *rows, struct positions *starts, struct job *job)
{
    struct grouping grouping = {contents, chosen ? chosen->items : NULL,
                                chosen ? chosen->count : contents->count, job};
    struct keys keys = {0}, minor = {0};
    bool ok = read_keys(&grouping, by->keys[0], &keys);
    for (size_t k = 1; ok && k < by->count; k++)
        ok = read_keys(&grouping, by->keys[k], &minor) && pack(&keys, &minor, job);
    VEC_FREE(&minor);
    bool few_values = span_of_keys(&keys) < MAX_COUNTED_SPAN && span_of_keys(&keys) < grouping.count;
    ok = ok && VEC_RESERVE(rows, grouping.count) &&
         (few_values ? sort_by_counting(&grouping, &keys, rows->items, starts)
                     : sort_by_radix(&grouping, &keys, rows->items, starts)) &&
         VEC_PUSH(starts, (uint32_t)grouping.count);
    VEC_FREE(&keys);
    if (!ok)
        return job_no_memory(job); /* unless it was stopped */
    rows->count = grouping.count;
    if (by->ties_reversed)
        reverse_groups(rows->items, starts);
    return true;
}
