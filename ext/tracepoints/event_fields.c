#include "ext/query/row_sources.h"
#include "ext/tracepoints/description.h"

#include <stdlib.h>

enum { EVENT, FIELD, TYPE, EVENTS, EXAMPLE };

/* The rows for one event, or for all. */
struct field_list {
    struct derived derived;
    const struct schema *schema;
    struct result result;
    VEC(uint32_t) ranks; /* by schema; the schemas' own ids differ from one import to the next */
};

static void free_list(void *it)
{
    struct field_list *list = it;
    result_free(&list->result);
    VEC_FREE(&list->ranks);
}

static const struct derived_kind list_kind = {sizeof(struct field_list), free_list};

static void add_event(struct result *result, const struct field_census *census, uint32_t *places,
                      size_t count)
{
    struct span event = census->fields.items[*places].schema->name;
    struct description *description = description_create(event, census, places, count);
    result->failed |= !description;
    for (size_t i = 0; description && i < count; i++) {
        const struct counted_field *field = &census->fields.items[description->fields.items[i].counted];
        result_add_text(result, event);
        result_add_text(result, span_of(description->fields.items[i].column));
        result_add_text(result, span_of(class_name(field->class)));
        result_add(result, (int64_t)field->events);
        result_add_text(result,
                        field->example ? strings_text(&census->strings, field->example) : (struct span){0});
    }
    description_release(description);
}

static int compare_events(const void *left, const void *right, void *context)
{
    const struct counted_field *fields = context;
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    int order = span_compare(fields[a].schema->name, fields[b].schema->name);
    return order ? order : (a > b) - (a < b);
}

static bool list_fields(struct request *request, struct field_list *list)
{
    struct field_census census = {0};
    VEC(uint32_t) places = {0};
    struct job *job = &request->job;
    bool ok = field_census_take(&census, request->contents.loaded->file, list->schema,
                                request->session->threads, job) &&
              (VEC_EXTEND(&places, census.fields.count) || job_no_memory(job));
    const struct counted_field *fields = census.fields.items;
    for (size_t i = 0; i < places.count; i++)
        places.items[i] = (uint32_t)i;
    if (places.count)
        platform_sort(places.items, places.count, sizeof *places.items, compare_events, census.fields.items);
    for (size_t first = 0, end = 0; ok && first < places.count; first = end) {
        while (end < places.count && fields[places.items[end]].schema == fields[places.items[first]].schema)
            end++;
        add_event(&list->result, &census, places.items + first, end - first);
        ok = job_continues(job);
    }
    VEC_FREE(&places);
    field_census_free(&census);
    return ok && result_finish(&list->result, request->contents.table, job);
}

static bool rank_events(struct field_list *list, const struct trace_file *file, struct job *job)
{
    struct schema_list commonest = {0};
    bool ok = trace_file_commonest(file, &commonest) && VEC_EXTEND(&list->ranks, file->counts.count);
    for (size_t i = 0; ok && i < commonest.count; i++)
        list->ranks.items[commonest.items[i]->id] = (uint32_t)i;
    VEC_FREE(&commonest);
    return ok || job_no_memory(job);
}

/* The one event that the query names, if it does. */
static const struct schema *wanted_schema(const struct request *request)
{
    for (size_t i = 0; i < request->plan.constraint_count; i++) {
        if (request->plan.constraints[i].column != EVENT || request->plan.constraints[i].comparison != EQUAL)
            continue;
        const char *name = (const char *)sqlite3_value_text(request->values[i]);
        if (name)
            return schemas_find(request->contents.loaded->file->schemas, span_of(name));
    }
    return NULL;
}

/* A statement that asks a second time, as a join does, gets all the events at once. */
static struct field_list *acquire_list(struct request *request)
{
    struct loaded_trace *loaded = request->contents.loaded;
    const struct schema *schema = wanted_schema(request), *every = NULL;
    struct field_list *list = derived_acquire(loaded->derived, &list_kind, NULL, KEY_OF(every));
    if (list || (list = derived_acquire(loaded->derived, &list_kind, NULL, KEY_OF(schema))))
        return list;
    if (!statement_run_may_scan(request->run, loaded))
        schema = every;
    if (!(list = derived_create(&list_kind, NULL, KEY_OF(schema)))) {
        job_no_memory(&request->job);
        return NULL;
    }
    list->schema = schema;
    if (!list_fields(request, list) || !rank_events(list, loaded->file, &request->job)) {
        derived_release(list);
        return NULL;
    }
    list->derived.bytes =
        VEC_BYTES(&list->result.cells) + strings_bytes(&list->result.strings) + VEC_BYTES(&list->ranks);
    derived_keep(&loaded->derived, list);
    return list;
}

static void leave(struct request *request)
{
    struct field_list **list = request->state;
    derived_release(*list);
    *list = NULL;
}

/* A row's id must not depend on which list it is in. */
static bool identify_row(struct request *request)
{
    const struct contents *contents = &request->contents;
    const int64_t *row = request->row.data;
    if (!request->row.exists)
        return true;
    const int64_t *first = row;
    while ((const char *)first > contents->rows && first[EVENT - contents->table->column_count] == row[EVENT])
        first -= contents->table->column_count;
    const struct schema *schema = schemas_find(contents->loaded->file->schemas,
                                               strings_text(contents->own_strings, (string_id)row[EVENT]));
    const struct field_list *list = *(struct field_list **)request->state;
    request->row.rowid = (int64_t)list->ranks.items[schema->id] * MAX_EVENT_FIELDS +
                         (row - first) / contents->table->column_count + 1;
    return true;
}

static bool start(struct request *request)
{
    struct field_list **list = request->state;
    leave(request);
    if (!request_import(request) || !(*list = acquire_list(request)))
        return false;
    request->contents.owner = &(*list)->derived;
    result_show(&(*list)->result, &request->contents);
    return request_search(request) && identify_row(request);
}

static bool advance(struct request *request)
{
    return request_advance(request) && identify_row(request);
}

static const struct row_source field_rows = {start, advance, leave, sizeof(struct field_list *)};

static const struct column columns[] = {
    RESULT_TEXT(EVENT, "event", "The event's name, which is also that of its table.", SPREAD_MEDIUM),
    RESULT_TEXT(FIELD, "field", "The field's name, which is also that of its column.", SPREAD_NARROW),
    RESULT_TEXT(TYPE, "type", "INTEGER, REAL or TEXT.", SPREAD_BROAD),
    RESULT_INTEGER(EVENTS, "events", "How many of the events have a value for it.", SPREAD_MEDIUM),
    RESULT_TEXT(EXAMPLE, "example", "One of those values, as text.", SPREAD_NARROW),
};

const struct table event_fields_table = {
    .name = "event_fields",
    .description = "The fields of each event in the trace.",
    .columns = columns,
    .column_count = COUNT_OF(columns),
    .relative_size = 0.01,
    .source = &field_rows,
};
