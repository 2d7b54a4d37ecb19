#include "ext/query/search.h"

/* How one search uses its index. */
struct route {
    const struct plan *plan;
    const struct conditions *conditions;
    bool is_direct; /* it needs no index: the ids are given, or the rows are never indexed */
    struct index_keys keys;
    size_t lookup_count; /* the keys after those only sort */
    int64_t values[MAX_LOOKUP_KEYS];
    struct condition ranges[MAX_CONSTRAINTS + 1]; /* the conditions that no lookup serves */
    size_t range_count;
    size_t list_count; /* of the first lists, which may pick stretches; the others are only checked */
};

static const struct column *column_at(const struct search *search, int number)
{
    return &search->walk.contents->table->columns[number];
}

/* Each combination of the lists' keys is a stretch, so a further list is of use only while they are few. */
static size_t count_useful_lists(const struct conditions *conditions)
{
    enum { MOST_COMBINATIONS = 4096 };
    size_t count = 0;
    for (uint64_t combinations = 1; count < conditions->list_count; count++) {
        combinations *= conditions->lists[count].keys.count;
        if (count && combinations > MOST_COMBINATIONS)
            break;
    }
    return count;
}

static bool is_listed(const struct route *route, int column)
{
    for (size_t i = 0; i < route->list_count; i++) {
        if (route->conditions->lists[i].column == column)
            return true;
    }
    return false;
}

/* Nothing ends before it starts. */
static void bound_start_by_end(struct route *route)
{
    struct range ends = conditions_range(route->conditions, route->plan->end_column);
    if (ends.low == NULL_KEY || ends.high == INT64_MAX)
        return;
    struct condition *start = route->ranges;
    while (start < route->ranges + route->range_count && start->column != route->plan->ts_column)
        start++;
    if (start == route->ranges + route->range_count)
        route->ranges[route->range_count++] =
            (struct condition){(uint16_t)route->plan->ts_column, false, EVERYTHING};
    start->range.high = ends.high < start->range.high ? ends.high : start->range.high;
}

static void choose_lookups(const struct search *search, struct route *route)
{
    const struct conditions *conditions = route->conditions;
    const struct contents *contents = search->walk.contents;
    const struct condition *first = conditions->each;
    route->list_count = count_useful_lists(conditions);
    route->is_direct = contents->never_indexed ||
                       (conditions->count && column_at(search, first->column)->type == COLUMN_ID &&
                        (first->is_equality || is_listed(route, first->column)));
    route->keys.count = route->range_count = 0;
    route->keys.ties_reversed = false;
    for (const struct condition *condition = first; condition < first + conditions->count; condition++) {
        bool listed = is_listed(route, condition->column);
        if (route->is_direct || !(condition->is_equality || listed) || route->keys.count == MAX_LOOKUP_KEYS ||
            (condition->column == route->plan->ts_column && contents->in_time_order)) {
            route->ranges[route->range_count++] = *condition;
            continue;
        }
        route->values[route->keys.count] = condition->range.low;
        route->keys.keys[route->keys.count++] = (struct sort_key){condition->column, false};
    }
    route->lookup_count = route->keys.count;
    if (contents->in_time_order && route->plan->end_column >= 0 && route->plan->ts_column >= 0)
        bound_start_by_end(route);
}

/* The plan's sort keys, less those that the rows obey anyway. */
static void choose_order(const struct search *search, const struct route *route, struct index_keys *order)
{
    const struct plan *plan = route->plan;
    bool by_id = false;
    order->count = 0;
    order->ties_reversed = false;
    for (size_t i = 0; i < plan->order_count && !by_id; i++) {
        struct sort_key key = plan->order[i];
        struct range range = conditions_range(route->conditions, key.column);
        if ((by_id = column_at(search, key.column)->type == COLUMN_ID))
            order->ties_reversed = key.descending;
        else if (range.low != range.high)
            order->keys[order->count++] = key;
    }
    const struct sort_key *last = order->count ? &order->keys[order->count - 1] : NULL;
    if (last && last->column == plan->ts_column && search->walk.contents->in_time_order &&
        (!by_id || last->descending == order->ties_reversed))
        order->ties_reversed = order->keys[--order->count].descending;
}

static void release_kept(struct search *search)
{
    if (search->kept)
        memset(search->bookmarks, 0, sizeof search->bookmarks);
    derived_release(search->kept);
    search->kept = NULL;
}

static bool use_index(struct search *search, const struct route *route)
{
    static const struct index table_order;
    struct index_walk *walk = &search->walk;
    if (!route->is_direct && (!search->kept || !index_is_of(search->kept, walk->contents, &route->keys))) {
        release_kept(search);
        if (!(search->kept = index_acquire(walk->contents, &route->keys, walk->job)))
            return false;
    }
    walk->index = route->is_direct ? &table_order : search->kept;
    walk->first_sort_key = route->lookup_count;
    return true;
}

/* Whether each stretch is sorted by the column, so that a range of it is found by bisection. */
static bool sorts_stretches(const struct search *search, const struct route *route, int column)
{
    if (route->keys.count > route->lookup_count)
        return column == route->keys.keys[route->lookup_count].column &&
               !column_is_text(column_at(search, column));
    if (column == route->plan->ts_column)
        return search->walk.contents->in_time_order;
    if (column == route->plan->end_column)
        return search->walk.index->ends == ENDS_ASCEND;
    return column_at(search, column)->type == COLUMN_ID;
}

/* Moves the ranges that bisection cannot find to the walk's checks. */
static bool choose_checks(struct search *search, struct route *route)
{
    struct index_walk *walk = &search->walk;
    struct index *again = !route->is_direct && search->kept->was_searched ? search->kept : NULL;
    size_t bisected = 0, time_checks = 0;
    for (size_t i = 0; i < route->range_count; i++) {
        struct condition range = route->ranges[i];
        if (range.column == route->plan->end_column && again && again->ends == ENDS_UNKNOWN &&
            route->keys.count == route->lookup_count &&
            !index_examine_ends(again, walk->contents, range.column, walk->job))
            return false;
        if (sorts_stretches(search, route, range.column)) {
            route->ranges[bisected++] = range;
            continue;
        }
        /* Zones do best by time. */
        size_t at = column_at(search, range.column)->type == COLUMN_TIME ? time_checks++ : walk->check_count;
        walk->checks[walk->check_count++] = walk->checks[at];
        walk->checks[at] = range;
    }
    route->range_count = bisected;
    if (!route->is_direct)
        search->kept->was_searched = true;
    for (; again && walk->zoned_count < walk->check_count && walk->zoned_count < MAX_ZONED_CHECKS;
         walk->zoned_count++) {
        size_t i = walk->zoned_count;
        if (!(walk->zones[i] = index_zones(again, walk->contents, walk->checks[i].column, walk->job)))
            return false;
    }
    return true;
}

static bool add_stretch(struct search *search, const struct route *route)
{
    struct index_walk *walk = &search->walk;
    struct bookmark whole = {.stretch = {0, (uint32_t)walk->contents->count}};
    struct bookmark *bookmark =
        route->is_direct ? &whole : bookmark_of(search->bookmarks, walk, route->values, route->lookup_count);
    struct stretch stretch = bookmark->stretch;
    bool descends =
        route->keys.count > route->lookup_count && route->keys.keys[route->lookup_count].descending;
    for (size_t i = 0; i < route->range_count; i++) {
        struct ascending keys = {walk, column_at(search, route->ranges[i].column), descends ? -1 : 0};
        struct range range = route->ranges[i].range;
        if (descends)
            range = (struct range){~range.high, ~range.low};
        /* Most ranges leave out only NULL at one end, which is looked for there. */
        if (range.low == NULL_KEY + 1)
            stretch.low = first_above(&keys, stretch, NULL_KEY, stretch.low);
        else if (range.low != INT64_MIN)
            bookmark->place = stretch.low = first_above(&keys, stretch, range.low - 1, bookmark->place);
        if (range.high == ~(NULL_KEY + 1))
            stretch.high = first_above(&keys, stretch, range.high, stretch.high);
        else if (range.high != INT64_MAX)
            bookmark->place = stretch.high = first_above(&keys, stretch, range.high, bookmark->place);
    }
    return stretch.low == stretch.high || VEC_PUSH(&walk->stretches, stretch) || job_no_memory(walk->job);
}

/* Where a list's keys go in turn: into a value that is looked up, or a range that is found by bisection. */
struct list_use {
    const struct key_list *list;
    int64_t *low, *high;
    size_t next;
};

/* False if the list can only be a check. */
static bool find_use(struct route *route, const struct key_list *list, struct list_use *use)
{
    *use = (struct list_use){list};
    for (size_t i = 0; i < route->lookup_count; i++) {
        if (route->keys.keys[i].column == list->column)
            use->low = use->high = &route->values[i];
    }
    for (size_t i = 0; i < route->range_count; i++) {
        if (route->ranges[i].column == list->column)
            *use = (struct list_use){list, &route->ranges[i].range.low, &route->ranges[i].range.high};
    }
    return use->low;
}

/* Moves to the list's next key that is allowed and is no repeat. False after the last. */
static bool take_key(const struct conditions *conditions, struct list_use *use)
{
    const int64_t *keys = use->list->keys.items;
    struct range allowed = conditions_range(conditions, use->list->column);
    while (use->next < use->list->keys.count) {
        size_t at = use->next++;
        if (range_holds(allowed, keys[at]) && !(at && keys[at] == keys[at - 1])) {
            *use->low = *use->high = keys[at];
            return true;
        }
    }
    use->next = 0;
    return false;
}

/* There is a stretch for each combination of the lists' keys. */
static bool add_stretches(struct search *search, struct route *route)
{
    const struct conditions *conditions = route->conditions;
    struct list_use uses[MAX_LISTS];
    size_t count = 0;
    for (size_t i = 0; i < route->list_count; i++)
        count += find_use(route, &conditions->lists[i], &uses[count]);
    search->walk.listed = count < conditions->list_count ? conditions : NULL;
    if (!count)
        return add_stretch(search, route);
    for (size_t moving = 0, added = 0;;) {
        if (!take_key(conditions, &uses[moving])) {
            if (!moving--)
                return true;
        } else if (moving + 1 < count) {
            moving++;
        } else if (!add_stretch(search, route) || !job_continues_at(search->walk.job, added++)) {
            return false;
        }
    }
}

static void clear_walk(struct index_walk *walk)
{
    walk->has_row = walk->backward = false;
    walk->stretches.count = walk->check_count = walk->zoned_count = 0;
    walk->listed = NULL;
}

static bool follow(struct search *search, struct route *route)
{
    if (!use_index(search, route) || !choose_checks(search, route) || !add_stretches(search, route))
        return false;
    walk_begin(&search->walk);
    return search->walk.job->status == JOB_OK;
}

/* Walks to the end, and then starts a walk of the same rows in order. */
static bool sort_matches(struct search *search, const struct index_keys *order)
{
    struct index_walk *walk = &search->walk;
    struct positions rows = {0};
    for (; walk->has_row && job_continues_at(walk->job, search->sorted_in_vain++); walk_advance(walk)) {
        if (!VEC_PUSH(&rows, (uint32_t)walk->position))
            job_no_memory(walk->job);
    }
    clear_walk(walk);
    search->sorted_rows += rows.count;
    if (rows.count && walk->job->status == JOB_OK &&
        (search->matches = index_of_rows(walk->contents, order, &rows, walk->job))) {
        walk->index = search->matches;
        walk->stretches.items[walk->stretches.count++] = (struct stretch){0, (uint32_t)rows.count};
        walk_begin(walk);
    }
    VEC_FREE(&rows);
    return walk->job->status == JOB_OK;
}

/* Settles what the last search wasted. */
static void finish_last(struct search *search)
{
    struct index_walk *walk = &search->walk;
    if (search->matches) {
        search->sorted_in_vain -=
            walk->has_row ? walk->stretches.items[0].low + 1 : search->matches->rows.count;
        derived_release(search->matches);
    }
    if (search->is_in_index_order)
        search->rejected_in_order += walk->rejected - search->rejected_before;
    search->rejected_before = walk->rejected;
    search->matches = NULL;
    search->is_in_index_order = false;
    clear_walk(walk);
}

bool search_start(struct search *search, const struct contents *contents, const struct plan *plan,
                  const struct conditions *conditions, struct job *job)
{
    finish_last(search);
    search->walk.contents = contents;
    search->walk.job = job;
    if (conditions->matches_nothing || !contents->count)
        return true;
    struct route route;
    route.plan = plan;
    route.conditions = conditions;
    choose_lookups(search, &route);
    struct index_keys order;
    choose_order(search, &route, &order);
    if (!order.count) {
        search->walk.backward = order.ties_reversed;
        return follow(search, &route);
    }
    bool wants_whole_stretches = !route.range_count && !conditions->list_count;
    /* Building the index counts as wasting every row once. */
    search->is_in_index_order =
        !route.is_direct &&
        (wants_whole_stretches || search->sorted_in_vain > search->rejected_in_order + contents->count);
    if (!search->is_in_index_order)
        return follow(search, &route) && sort_matches(search, &order);
    for (size_t i = 0; i < order.count; i++)
        route.keys.keys[route.keys.count++] = order.keys[i];
    route.keys.ties_reversed = order.ties_reversed;
    return follow(search, &route);
}

void search_drop_index(struct search *search)
{
    finish_last(search);
    release_kept(search);
    search->sorted_in_vain = search->rejected_in_order = 0;
}

void search_end(struct search *search)
{
    search_drop_index(search);
    VEC_FREE(&search->walk.stretches);
}
