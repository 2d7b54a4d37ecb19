#include "ext/query/search.h"

#include "parsers/base/sort.h"

/* Scattered rows are fetched this far ahead, since each would otherwise wait for memory. */
enum { PREFETCH_DISTANCE = 8 };

static bool is_bounded(struct range range)
{
    return range.low != EVERYTHING.low || range.high != EVERYTHING.high;
}

/* The first place in [low, high) whose key is above `key`. `column` is NULL for the id. */
static size_t first_above(const struct search *search, const struct column *column, size_t low, size_t high,
                          int64_t key)
{
    if (!column && !search->index->rows.items)
        return key < (int64_t)low ? low : key > (int64_t)high ? high : (size_t)key;
    while (low < high) {
        size_t middle = low + (high - low) / 2, row = index_row(search->index, middle);
        if ((column ? column_key(column, search->view, row) : (int64_t)row + 1) <= key)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void narrow(struct search *search, const struct column *column, struct range range)
{
    if (range.low != EVERYTHING.low)
        search->low = first_above(search, column, search->low, search->high, range.low - 1);
    if (range.high != EVERYTHING.high)
        search->high = first_above(search, column, search->low, search->high, range.high);
}

static void narrow_run(struct search *search)
{
    narrow(search, NULL, search->ids);
    if (is_bounded(search->times))
        narrow(search, &search->view->table->columns[search->ts_column], search->times);
}

static void enter_next_group(struct search *search)
{
    search->low = search->index->group_starts.items[search->group];
    /* With nothing to do group by group, all that are left are one run. */
    bool one_run = !search->backward && !is_bounded(search->ids) && !is_bounded(search->times);
    search->group = one_run ? search->group_end : search->group + 1;
    search->high = search->index->group_starts.items[search->group];
    narrow_run(search);
}

static bool passes_checks(const struct search *search, size_t position)
{
    for (size_t i = 0; i < search->check_count; i++) {
        const struct condition *check = &search->checks[i];
        if (!range_holds(check->range,
                         column_key(&search->view->table->columns[check->column], search->view, position)))
            return false;
    }
    return true;
}

static void skip_by_zones(struct search *search)
{
    while (search->low < search->high) {
        size_t at = search->backward ? search->high - 1 : search->low;
        size_t skip = zones_skip(search->zones, at, search->checks[0].range, search->backward);
        if (!skip)
            return;
        if (skip > search->high - search->low)
            skip = search->high - search->low;
        if (search->backward)
            search->high -= skip;
        else
            search->low += skip;
    }
}

void search_advance(struct search *search)
{
    for (;;) {
        while (search->low == search->high) {
            if (search->group == search->group_end) {
                search->has_row = false;
                return;
            }
            enter_next_group(search);
        }
        size_t at = search->backward ? --search->high : search->low++;
        search->position = at;
        const uint32_t *rows = search->index->rows.items;
        if (rows) {
            search->position = rows[at];
            if (at + PREFETCH_DISTANCE < search->high)
                __builtin_prefetch(view_row(search->view, rows[at + PREFETCH_DISTANCE]));
        }
        if (passes_checks(search, search->position))
            return;
        if (search->zones)
            skip_by_zones(search);
    }
}

/* The equalities that an index serves. */
struct lookup {
    struct index_keys keys;
    int64_t values[MAX_LOOKUP_KEYS];
    bool by_id; /* then one row at most is found, and no index is worth building */
};

static void add_check(struct search *search, struct condition condition, bool first)
{
    search->checks[search->check_count++] = condition;
    if (first) {
        search->checks[search->check_count - 1] = search->checks[0];
        search->checks[0] = condition;
    }
}

static void drop_conditions(struct search *search)
{
    search->ids = search->times = EVERYTHING;
    search->zones = NULL;
    search->check_count = 0;
    search->low = search->high = search->group = search->group_end = 0;
}

static void sort_out_conditions(struct search *search, const struct plan *plan,
                                const struct conditions *conditions, struct lookup *lookup)
{
    drop_conditions(search);
    bool by_id = lookup->by_id = conditions->count && conditions->each[0].is_equality &&
                                 search->view->table->columns[conditions->each[0].column].type == COLUMN_ID;
    bool has_times = search->view->in_time_order && !by_id;
    for (size_t i = 0; i < conditions->count; i++) {
        struct condition condition = conditions->each[i];
        enum column_type type = search->view->table->columns[condition.column].type;
        if (type == COLUMN_ID) {
            search->ids = condition.range;
        } else if (condition.column == plan->ts_column && has_times) {
            search->times = condition.range;
        } else if (condition.is_equality && !by_id && !search->view->fleeting &&
                   lookup->keys.count < MAX_LOOKUP_KEYS) {
            lookup->values[lookup->keys.count] = condition.range.low;
            lookup->keys.keys[lookup->keys.count++] = (struct sort_key){condition.column, false};
        } else {
            add_check(search, condition, type == COLUMN_TIME);
        }
    }
    /* Nothing ends before it starts. */
    int64_t latest_end = conditions_range(conditions, plan->end_column).high;
    if (has_times && latest_end < search->times.high)
        search->times.high = latest_end;
}

static bool has_one_value(const struct conditions *conditions, int column)
{
    struct range range = conditions_range(conditions, column);
    return range.low == range.high;
}

/* The plan's sort keys, less those that the rows of a group obey anyway. Sets the direction within a group.
 */
static struct index_keys keys_to_sort_by(const struct search *search, const struct plan *plan,
                                         const struct conditions *conditions, bool *backward)
{
    struct index_keys order = {0};
    for (size_t i = 0; i < plan->order_count; i++) {
        struct sort_key key = plan->order[i];
        if (search->view->table->columns[key.column].type == COLUMN_ID) {
            *backward = key.descending;
            struct sort_key *last = order.count ? &order.keys[order.count - 1] : NULL;
            if (last && last->column == plan->ts_column && last->descending == key.descending &&
                search->view->in_time_order)
                order.count--;
            return order;
        }
        if (!has_one_value(conditions, key.column))
            order.keys[order.count++] = key;
    }
    if (order.count && order.keys[order.count - 1].column == plan->ts_column && search->view->in_time_order)
        *backward = order.keys[--order.count].descending;
    return order;
}

static bool use_shared_index(struct search *search, const struct index_keys *keys)
{
    if (!search->shared || search->shared->derived.made_from != search->view->owner ||
        !index_has_keys(search->shared, keys)) {
        search_end(search);
        search->shared = index_acquire(search->view, keys, search->job);
    }
    search->index = search->shared;
    return search->shared != NULL;
}

/* Runs the search to its end. */
static bool collect_matches(struct search *search, struct positions *rows)
{
    for (search->has_row = true; search_advance(search), search->has_row;) {
        if (!VEC_PUSH(rows, (uint32_t)search->position))
            return false;
    }
    return true;
}

/* Makes the search one over `rows`, which it takes over, in sorted order. */
static bool walk_matches(struct search *search, struct positions rows, const struct index_keys *order)
{
    drop_conditions(search);
    if (!rows.count) {
        VEC_FREE(&rows);
        return true;
    }
    if (!(search->index = search->matches = index_of_rows(search->view, order, rows, search->job)))
        return false;
    index_find(search->index, search->view, NULL, 0, &search->group, &search->group_end);
    return true;
}

static void drop_matches(struct search *search)
{
    if (search->matches)
        index_destroy(&search->matches->derived);
    search->matches = NULL;
}

/* Points the search at the groups that the lookup picks. Its keys after the first `value_count` only sort. */
static bool find_groups(struct search *search, const struct lookup *lookup, size_t value_count)
{
    static const struct index table_order;
    if (search->view->fleeting) {
        search->index = &table_order;
        search->high = search->view->count;
        narrow_run(search);
        return true;
    }
    if (!use_shared_index(search, &lookup->keys))
        return false;
    if (search->check_count && !lookup->by_id &&
        !(search->zones = index_zones(search->shared, search->view, search->checks[0].column, search->job)))
        return false;
    index_find(search->index, search->view, lookup->values, value_count, &search->group, &search->group_end);
    return true;
}

static bool restore_table_order(struct positions *rows)
{
    VEC(int64_t) keys = {0};
    bool ok = VEC_RESERVE(&keys, rows->count);
    for (size_t i = 0; ok && i < rows->count; i++)
        keys.items[i] = rows->items[i];
    ok = ok && sort_by_key(keys.items, rows->items, rows->count);
    VEC_FREE(&keys);
    return ok;
}

/* IN is one lookup for each distinct value. */
static bool collect_listed(struct search *search, const struct plan *plan,
                           const struct conditions *conditions, struct positions *rows)
{
    struct conditions single = *conditions;
    struct condition *condition = single.each;
    while (condition->column != conditions->list_column)
        condition++;
    struct range allowed = condition->range;
    for (size_t i = 0; i < conditions->list.count; i++) {
        int64_t key = conditions->list.items[i];
        if (!range_holds(allowed, key) || (i && key == conditions->list.items[i - 1]))
            continue;
        *condition = (struct condition){conditions->list_column, true, {key, key}};
        struct lookup lookup = {0};
        sort_out_conditions(search, plan, &single, &lookup);
        if (!find_groups(search, &lookup, lookup.keys.count) || !collect_matches(search, rows))
            return false;
    }
    return restore_table_order(rows);
}

static bool prepare(struct search *search, const struct plan *plan, const struct conditions *conditions)
{
    struct lookup lookup = {0};
    sort_out_conditions(search, plan, conditions, &lookup);
    bool backward = false;
    struct index_keys order = {0};
    if (!lookup.by_id)
        order = keys_to_sort_by(search, plan, conditions, &backward);
    size_t value_count = lookup.keys.count;

    /* Walking an index in sorted order would visit every group, however few rows a range leaves. */
    bool has_range = search->check_count || is_bounded(search->ids) || is_bounded(search->times);
    if (!conditions->list.count && !(order.count && (has_range || search->view->fleeting))) {
        for (size_t i = 0; i < order.count; i++)
            lookup.keys.keys[lookup.keys.count++] = order.keys[i];
        search->backward = backward;
        return find_groups(search, &lookup, value_count);
    }
    struct positions rows = {0};
    if (conditions->list.count
            ? !collect_listed(search, plan, conditions, &rows)
            : !find_groups(search, &lookup, value_count) || !collect_matches(search, &rows)) {
        VEC_FREE(&rows);
        return false;
    }
    search->backward = backward;
    return walk_matches(search, rows, &order);
}

bool search_start(struct search *search, const struct view *view, const struct plan *plan,
                  const struct conditions *conditions, struct job *job)
{
    drop_matches(search);
    search->job = job;
    search->view = view;
    search->ts_column = plan->ts_column;
    search->has_row = search->backward = false;
    if (conditions->matches_nothing || !view->count)
        return true;
    if (!prepare(search, plan, conditions))
        return job_no_memory(job); /* unless it has failed otherwise */
    search->has_row = true;
    search_advance(search);
    return true;
}

void search_end(struct search *search)
{
    drop_matches(search);
    if (search->shared)
        search->shared->derived.users--;
    search->shared = NULL;
    search->has_row = false;
}
