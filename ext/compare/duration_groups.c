#include "ext/compare/duration_groups.h"

#include "ext/tables/common.h"
#include "parsers/base/merge_sort.h"
#include "parsers/base/number.h"
#include "parsers/base/sort.h"

extern const struct table thread_slices_table, async_slices_table, irq_slices_table, fences_table,
    gpu_jobs_table, thread_states_table;

/* A table that has durations, and which of its columns to read. NULL durations and unfinished rows are
 * skipped. */
struct duration_source {
    const struct table *table;
    const char *kind; /* NULL for the row's category */
    const char *name, *duration;
    bool (*wanted)(const void *row); /* optional */
};

static bool follows_wakeup(const void *row)
{
    const struct state_row *state = row;
    return state->reason == REASON_WAKEUP || state->reason == REASON_NEW;
}

static const struct duration_source sources[] = {
    {&thread_slices_table, NULL, "name", "dur"},
    {&async_slices_table, NULL, "name", "dur"},
    {&irq_slices_table, NULL, "name", "dur"},
    {&fences_table, "fence", "timeline", "latency"},
    {&gpu_jobs_table, "gpu_job", "ring", "latency"},
    {&thread_states_table, "wakeup", "thread_name", "dur", follows_wakeup},
};

/* The reading of one source in one trace. */
struct gathering {
    struct duration_groups *groups;
    const struct duration_source *source;
    struct contents contents;
    const struct column *category, *name;
    struct map positions; /* by the keys of those two columns, which spares most rows a look at their text */
};

static const struct column *column_named(const struct table *table, const char *name)
{
    int position = table_find_column(table, span_of(name));
    return position < 0 ? NULL : &table->columns[position];
}

static struct span text_of(const struct gathering *gathering, const struct column *column, int64_t key)
{
    return key == NULL_KEY ? (struct span){0} : column_text(column, &gathering->contents, key);
}

/* Points `text` at the pool's copy. False if memory ran out. */
static bool keep_text(struct duration_groups *groups, struct span *text, uint64_t *id)
{
    *id = text->at ? strings_intern(&groups->texts, *text) : NO_STRING;
    if (*id)
        *text = strings_text(&groups->texts, (string_id)*id);
    return *id || !text->at;
}

/* The group's position plus one, or 0 if memory ran out. */
static uint32_t find_or_add_group(struct duration_groups *groups, struct span kind, struct span name)
{
    struct map_key key = {0};
    if (!keep_text(groups, &kind, &key.a) || !keep_text(groups, &name, &key.b))
        return 0;
    uint32_t position = map_get(&groups->positions, key);
    if (position)
        return position;
    position = (uint32_t)groups->all.count + 1;
    return VEC_PUSH(&groups->all, (struct duration_group){kind, name}) &&
                   map_put(&groups->positions, key, position)
               ? position
               : 0;
}

/* Programs number their markers, as in "Choreographer#doFrame 123". */
static struct span without_number(struct span name)
{
    size_t size = name.size;
    while (size && is_digit(name.at[size - 1]))
        size--;
    return size > 1 && size < name.size && name.at[size - 1] == ' ' ? span_front(name, size - 1) : name;
}

/* NULL if memory ran out. */
static struct duration_group *group_of_row(struct gathering *gathering, size_t row)
{
    const char *fixed_kind = gathering->source->kind;
    int64_t category = fixed_kind ? 0 : column_key(gathering->category, &gathering->contents, row);
    int64_t name = column_key(gathering->name, &gathering->contents, row);
    struct map_key key = {(uint64_t)category, (uint64_t)name};
    uint32_t position = map_get(&gathering->positions, key);
    if (!position) {
        struct span kind =
            fixed_kind ? span_of(fixed_kind) : text_of(gathering, gathering->category, category);
        struct span text = text_of(gathering, gathering->name, name);
        position = find_or_add_group(gathering->groups, kind,
                                     is_marker_category(kind) ? without_number(text) : text);
        if (!position || !map_put(&gathering->positions, key, position))
            return NULL;
    }
    return &gathering->groups->all.items[position - 1];
}

static void add_source(struct duration_groups *groups, enum side side, const struct duration_source *source,
                       const struct contents *trace, struct job *job)
{
    const struct table *table = source->table;
    struct gathering gathering = {groups, source, contents_of_table(trace, table),
                                  column_named(table, "category"), column_named(table, source->name)};
    const struct contents *contents = &gathering.contents;
    const struct column *duration = column_named(table, source->duration),
                        *unfinished = column_named(table, "unfinished");
    for (size_t row = 0; row < contents->count && job_continues_at(job, row); row++) {
        if ((source->wanted && !source->wanted(contents_row(contents, row))) ||
            (unfinished && column_key(unfinished, contents, row)))
            continue;
        int64_t dur = column_key(duration, contents, row);
        if (dur == NULL_KEY)
            continue;
        struct duration_group *group = group_of_row(&gathering, row);
        if (!group || !VEC_PUSH(&group->durations[side], dur)) {
            job_no_memory(job);
            break;
        }
    }
    map_free(&gathering.positions);
}

bool duration_groups_add(struct duration_groups *groups, enum side side, const struct contents *trace,
                         struct job *job)
{
    for (size_t i = 0; i < COUNT_OF(sources); i++)
        add_source(groups, side, &sources[i], trace, job);
    return job_continues(job);
}

bool duration_groups_add_one(struct duration_groups *groups, enum side side, struct span kind,
                             struct span name, int64_t dur)
{
    uint32_t position = find_or_add_group(groups, kind, name);
    return position && VEC_PUSH(&groups->all.items[position - 1].durations[side], dur);
}

static int compare_texts(struct span a, struct span b)
{
    return a.at && b.at ? span_compare(a, b) : ORDER_OF(a.at != NULL, b.at != NULL);
}

static int compare_groups(const void *left, const void *right, const void *unused)
{
    const struct duration_group *a = left, *b = right;
    (void)unused;
    return a->kind.at == b->kind.at ? compare_texts(a->name, b->name) : compare_texts(a->kind, b->kind);
}

bool duration_groups_sort(struct duration_groups *groups, struct job *job)
{
    for (size_t i = 0; i < groups->all.count; i++) {
        struct duration_group *group = &groups->all.items[i];
        for (enum side side = BEFORE; side < SIDES && job_continues(job); side++)
            sort_in_job(group->durations[side].items, NULL, group->durations[side].count, job);
    }
    struct ordering by_name = {sizeof(struct duration_group), compare_groups};
    return job_continues(job) && merge_sort(groups->all.items, groups->all.count, by_name, job);
}

void duration_groups_free(struct duration_groups *groups)
{
    for (size_t i = 0; i < groups->all.count; i++)
        for (enum side side = BEFORE; side < SIDES; side++)
            VEC_FREE(&groups->all.items[i].durations[side]);
    VEC_FREE(&groups->all);
    strings_free(&groups->texts);
    map_free(&groups->positions);
}
