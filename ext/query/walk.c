#include "ext/query/walk.h"

/* Scattered rows are fetched this far ahead, since each would otherwise wait for memory. */
enum { PREFETCH_DISTANCE = 8 };

static inline size_t next_place(const struct index_walk *walk, struct stretch stretch)
{
    return walk->backward ? stretch.high - 1 : stretch.low;
}

static inline void pass_over(const struct index_walk *walk, struct stretch *stretch, size_t count)
{
    if (walk->backward)
        stretch->high -= (uint32_t)count;
    else
        stretch->low += (uint32_t)count;
    if (walk->index->rows.items && stretch->high - stretch->low > PREFETCH_DISTANCE)
        __builtin_prefetch(
            contents_row(walk->contents, walk->index->rows.items[stretch->low + PREFETCH_DISTANCE]));
}

static bool passes_checks(const struct index_walk *walk, size_t position)
{
    const struct column *columns = walk->contents->table->columns;
    for (size_t i = 0; i < walk->check_count; i++) {
        if (!range_holds(walk->checks[i].range,
                         column_key(&columns[walk->checks[i].column], walk->contents, position)))
            return false;
    }
    for (size_t i = 0; walk->listed && i < walk->listed->list_count; i++) {
        int column = walk->listed->lists[i].column;
        if (!conditions_list_has(walk->listed, column,
                                 column_key(&columns[column], walk->contents, position)))
            return false;
    }
    return true;
}

static void skip_by_zones(const struct index_walk *walk, struct stretch *stretch)
{
    for (size_t skip = 1; skip && stretch->low < stretch->high;) {
        skip = 0;
        for (size_t i = 0; !skip && i < walk->zoned_count; i++)
            skip =
                zones_skip(walk->zones[i], next_place(walk, *stretch), walk->checks[i].range, walk->backward);
        pass_over(walk, stretch, skip < stretch->high - stretch->low ? skip : stretch->high - stretch->low);
    }
}

static bool find_passing_row(struct index_walk *walk, struct stretch *stretch)
{
    while (stretch->low < stretch->high) {
        if (passes_checks(walk, index_row(walk->index, next_place(walk, *stretch))))
            return true;
        if (!job_continues_at(walk->job, walk->rejected++))
            return false;
        pass_over(walk, stretch, 1);
        if (walk->zoned_count)
            skip_by_zones(walk, stretch);
    }
    return false;
}

/* Shortens the stretch until its next row passes. False if none does. */
static inline bool settle(struct index_walk *walk, struct stretch *stretch)
{
    return walk->check_count || walk->listed ? find_passing_row(walk, stretch) : stretch->low < stretch->high;
}

static bool comes_before(const struct index_walk *walk, struct stretch a, struct stretch b)
{
    const struct index_keys *keys = &walk->index->keys;
    size_t row_a = index_row(walk->index, next_place(walk, a)),
           row_b = index_row(walk->index, next_place(walk, b));
    for (size_t k = walk->first_sort_key; k < keys->count; k++) {
        const struct column *column = &walk->contents->table->columns[keys->keys[k].column];
        int order = column_compare(column, walk->contents, column_key(column, walk->contents, row_a),
                                   column_key(column, walk->contents, row_b));
        if (order)
            return (order < 0) != keys->keys[k].descending;
    }
    return (row_a < row_b) != (walk->backward || keys->ties_reversed);
}

static void sift_down(struct index_walk *walk, size_t at)
{
    struct stretch *stretches = walk->stretches.items, stretch = stretches[at];
    for (size_t child; (child = 2 * at + 1) < walk->stretches.count; at = child) {
        child +=
            child + 1 < walk->stretches.count && comes_before(walk, stretches[child + 1], stretches[child]);
        if (!comes_before(walk, stretches[child], stretch))
            break;
        stretches[at] = stretches[child];
    }
    stretches[at] = stretch;
}

static inline void take_first(struct index_walk *walk)
{
    if ((walk->has_row = walk->stretches.count && walk->job->status == JOB_OK))
        walk->position = index_row(walk->index, next_place(walk, walk->stretches.items[0]));
}

void walk_begin(struct index_walk *walk)
{
    size_t kept = 0;
    for (size_t i = 0; i < walk->stretches.count && walk->job->status == JOB_OK; i++) {
        if (settle(walk, &walk->stretches.items[i]))
            walk->stretches.items[kept++] = walk->stretches.items[i];
    }
    walk->stretches.count = kept;
    for (size_t i = kept / 2; i--;)
        sift_down(walk, i);
    take_first(walk);
}

void walk_advance(struct index_walk *walk)
{
    struct stretch *first = walk->stretches.items;
    pass_over(walk, first, 1);
    if (!settle(walk, first))
        *first = walk->stretches.items[--walk->stretches.count];
    if (walk->stretches.count > 1)
        sift_down(walk, 0);
    take_first(walk);
}
