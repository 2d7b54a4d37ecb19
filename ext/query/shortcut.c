#include "ext/query/shortcut.h"

void shortcut_learn(struct shortcut *shortcut, const struct index_walk *walk, const struct plan *plan)
{
    const struct index_keys *keys = &walk->index->keys;
    size_t lookups = 0;
    for (size_t i = 0; i < plan->constraint_count; i++) {
        struct shortcut_step step = {&walk->contents->table->columns[plan->constraints[i].column], -1,
                                     plan->constraints[i].comparison};
        for (size_t k = 0; k < keys->count; k++)
            step.lookup = keys->keys[k].column == plan->constraints[i].column ? (int)k : step.lookup;
        if (step.column->type > COLUMN_TIME || step.comparison >= IS ||
            (step.lookup >= 0 && step.comparison != EQUAL))
            return;
        lookups += step.lookup >= 0;
        shortcut->steps[i] = step;
    }
    shortcut->rows = walk->contents->rows;
    if (lookups == keys->count && walk->stretches.capacity)
        shortcut->step_count = plan->constraint_count;
}

static void find_edge(struct edge *edge, const struct index_walk *walk, struct bookmark *bookmark,
                      const struct column *column, int64_t key)
{
    struct stretch stretch = bookmark->stretch;
    uint32_t place = first_above(&(struct ascending){walk, column}, stretch, key, bookmark->place);
    *edge = (struct edge){column, INT64_MIN, INT64_MAX, bookmark->place = place};
    if (place > stretch.low)
        edge->low = column_key(column, walk->contents, index_row(walk->index, place - 1));
    if (place < stretch.high)
        edge->high = column_key(column, walk->contents, index_row(walk->index, place));
}

/* Many searches in a row often fall between the same two rows. */
static inline uint32_t place_above(struct edge *edge, const struct index_walk *walk,
                                   struct bookmark *bookmark, const struct column *column, int64_t key)
{
    if (edge->column != column || key < edge->low || key >= edge->high)
        find_edge(edge, walk, bookmark, column, key);
    return edge->place;
}

bool shortcut_take(const struct shortcut *shortcut, struct index_walk *walk, struct bookmark *bookmarks,
                   sqlite3_value **values)
{
    const struct shortcut_step *steps = shortcut->steps;
    size_t count = shortcut->step_count;
    int64_t keys[MAX_CONSTRAINTS], looked_up[MAX_LOOKUP_KEYS] = {0};
    for (size_t i = 0; i < count; i++) {
        int64_t shift = steps[i].column->type == COLUMN_TIME ? walk->contents->shift : 0;
        if (sqlite3_value_type(values[i]) != SQLITE_INTEGER ||
            __builtin_sub_overflow(sqlite3_value_int64(values[i]), shift, &keys[i]) || keys[i] == NULL_KEY)
            return false;
        if (steps[i].lookup >= 0)
            looked_up[steps[i].lookup] = keys[i];
    }
    struct bookmark *bookmark = bookmark_of(bookmarks, walk, looked_up, walk->index->keys.count);
    struct stretch stretch = bookmark->stretch;
    for (size_t i = 0; i < count && stretch.low < stretch.high; i++) {
        if (steps[i].lookup >= 0)
            continue;
        enum comparison comparison = steps[i].comparison;
        if (comparison != LESS && comparison != AT_MOST) {
            uint32_t low = place_above(&bookmark->edges[0], walk, bookmark, steps[i].column,
                                       keys[i] - (comparison != GREATER));
            stretch.low = low > stretch.low ? low : stretch.low;
        }
        if (comparison != GREATER && comparison != AT_LEAST) {
            uint32_t high = place_above(&bookmark->edges[1], walk, bookmark, steps[i].column,
                                        keys[i] - (comparison == LESS));
            stretch.high = high < stretch.high ? high : stretch.high;
        }
    }
    /* NULL sorts first, but is not less than anything. */
    for (size_t i = 0; i < count && stretch.low < stretch.high; i++) {
        if (steps[i].comparison == LESS || steps[i].comparison == AT_MOST)
            stretch.low =
                first_above(&(struct ascending){walk, steps[i].column}, stretch, NULL_KEY, stretch.low);
    }
    walk->stretches.items[0] = stretch;
    walk->stretches.count = walk->has_row = stretch.low < stretch.high;
    if (walk->has_row)
        walk->position = index_row(walk->index, stretch.low);
    return true;
}
