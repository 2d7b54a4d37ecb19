#include "ext/pictures/series.h"

#include "ext/pictures/name_order.h"
#include "parsers/base/merge_sort.h"

static bool add_point(struct series_set *set, string_id name, string_id unit, struct point point)
{
    struct map_key key = {name, unit};
    uint32_t position = map_get(&set->positions, key);
    if (!position) {
        struct span unit_name = strings_text(&set->texts, unit);
        struct series added = {strings_text(&set->texts, name),
                               unit_name,
                               unit_named(unit_name),
                               .range = EMPTY_RANGE,
                               .start = point.ts,
                               .end = point.ts};
        position = (uint32_t)set->all.count + 1;
        if (!VEC_PUSH(&set->all, added) || !map_put(&set->positions, key, position))
            return false;
    }
    struct series *series = &set->all.items[position - 1];
    range_include(&series->range,
                  (struct value_range){point.value, point.value, point.value > 0 ? point.value : INFINITY});
    series->start = point.ts < series->start ? point.ts : series->start;
    series->end = point.ts > series->end ? point.ts : series->end;
    return VEC_PUSH(&series->points, point);
}

static bool add_row(struct series_set *set, struct call call, struct series_row row)
{
    struct point point = {0};
    struct span unit_name = span_of(row.default_unit);
    string_id name;
    int64_t whole;
    if ((row.ts && !call_read_time(call, "ts", row.ts, &point.ts)) ||
        !call_read_duration(call, row.value_argument, row.value, &whole) ||
        !call_read_label(call, "series", row.name, SPAN("(no name)"), &set->texts, &name) ||
        (row.unit && !call_read_text(call, "unit", row.unit, SPAN(""), &unit_name)))
        return false;
    point.value = sqlite3_value_double(row.value) + 0.0; /* which makes one zero of the two */
    string_id unit = strings_intern(&set->texts, unit_name);
    return (unit && add_point(set, name, unit, point)) || call_out_of_memory(call);
}

struct series_set *series_add(struct call call, struct series_row row)
{
    struct series_set *set = sqlite3_aggregate_context(call.context, sizeof *set);
    if (!set) {
        call_out_of_memory(call);
        return NULL;
    }
    if (!is_sql_null(row.value) && !(row.ts && is_sql_null(row.ts)) && !add_row(set, call, row))
        set->failed = true;
    return set->failed ? NULL : set;
}

static int compare_series(const void *left, const void *right, const void *unused)
{
    const struct series *a = left, *b = right;
    (void)unused;
    return a->unit_name.at == b->unit_name.at ? compare_names(a->name, b->name)
                                              : compare_names(a->unit_name, b->unit_name);
}

void series_finish(struct call call,
                   void (*draw)(struct svg_page *page, struct series *all, size_t count, struct job *job))
{
    struct series_set *set = sqlite3_aggregate_context(call.context, 0), empty = {0};
    set = set ? set : &empty;
    if (!set->failed) {
        struct svg_page page = {0};
        struct job job;
        call_start_job(call, &job);
        if (!set->all.count)
            svg_page_empty(&page, "No values.");
        else if (merge_sort(set->all.items, set->all.count,
                            (struct ordering){sizeof(struct series), compare_series}, &job))
            draw(&page, set->all.items, set->all.count, &job);
        call_return_work(call, &job, &page.out);
    }
    for (size_t i = 0; i < set->all.count; i++)
        VEC_FREE(&set->all.items[i].points);
    VEC_FREE(&set->all);
    strings_free(&set->texts);
    map_free(&set->positions);
}
