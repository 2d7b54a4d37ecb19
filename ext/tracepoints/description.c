#include "ext/tracepoints/description.h"

#include "ext/tracepoints/event_rows.h"

#include <stdlib.h>

GETTER(get_event_id, const struct event_row *row, (int64_t)row->id)

static const struct column common_columns[] = {
    {"event_id", "The event, as in events.id.", COLUMN_INTEGER, get_event_id, SPREAD_NARROW,
     .never_null = true},
    {"ts", "When it happened, in nanoseconds.", COLUMN_TIME, get_event_ts, .never_null = true},
    {"cpu", "The CPU that it happened on.", COLUMN_INTEGER, get_event_cpu},
    {"utid", "The thread that was running, as in threads.utid.", COLUMN_INTEGER, get_event_utid,
     SPREAD_NARROW},
    {"tid", "That thread's number.", COLUMN_INTEGER, get_event_tid, SPREAD_NARROW},
    {"thread_name", "That thread's last known name.", COLUMN_STRING, get_event_thread_name, SPREAD_NARROW},
};

/* No field can take these names. */
static const struct column reserved_columns[] = {
    {"common_ts", "ts, even if a field has taken that name.", COLUMN_TIME, get_event_ts, .never_null = true,
     .hidden = true},
    {"common_cpu", "cpu, likewise.", COLUMN_INTEGER, get_event_cpu, .hidden = true},
    {"common_tid", "tid, likewise.", COLUMN_INTEGER, get_event_tid, SPREAD_NARROW, .hidden = true},
};

static const struct column stack_column = STACK_COLUMN("Its call stack.", get_event_stack);

const char *class_name(enum value_class class)
{
    if (class == CLASS_INTEGER || class == CLASS_ANY_INTEGER)
        return "INTEGER";
    return class == CLASS_REAL ? "REAL" : "TEXT";
}

/* Gives out names that differ even when case is ignored. */
struct naming {
    struct description *description;
    struct strings taken; /* in lower case */
    struct buffer name, folded;
    bool failed;
};

static bool take_name(struct naming *naming, struct span name)
{
    buffer_clear(&naming->folded);
    for (size_t i = 0; i < name.size; i++)
        buffer_append_char(&naming->folded,
                           (char)(name.at[i] >= 'A' && name.at[i] <= 'Z' ? name.at[i] | ' ' : name.at[i]));
    size_t before = naming->taken.texts.count;
    naming->failed |= naming->folded.failed || !strings_intern(&naming->taken, buffer_span(&naming->folded));
    return naming->failed || naming->taken.texts.count > before;
}

static struct span keep(struct naming *naming, struct span text)
{
    string_id id = strings_intern(&naming->description->names, text);
    naming->failed |= !id;
    return strings_text(&naming->description->names, id);
}

/* NULL if the name is taken, unless it `must` have one: then it gets a number. */
static const char *name_column(struct naming *naming, struct span field, bool must)
{
    struct buffer *name = &naming->name;
    buffer_clear(name);
    for (size_t i = 0; i < field.size; i++)
        buffer_append_char(name, (char)(field.at[i] == '-' || !field.at[i] ? '_' : field.at[i]));
    for (int number = 2; !take_name(naming, buffer_span(name)) && !name->failed; number++) {
        if (!must)
            return NULL;
        name->size = field.size;
        buffer_printf(name, "_%d", number);
    }
    naming->failed |= name->failed;
    return keep(naming, buffer_span(name)).at;
}

static void add_column(struct naming *naming, struct column column)
{
    struct description *description = naming->description;
    naming->failed |= !VEC_PUSH(&description->columns, column);
    buffer_printf(&description->signature, "%s%c%d %d %d;", column.name, 0, column.type, column.hidden,
                  column.slot);
}

/* Computes a column of CLASS_ANY_INTEGER, whose keys are those of its digits. */
static bool give_any_integer(const struct cell *cell)
{
    const struct contents *contents = cell->contents;
    size_t position = (size_t)((const char *)cell->row - contents->rows) / contents->row_size;
    int64_t key = contents->keys[cell->column->slot][position], integer;
    struct span digits = key == NULL_KEY ? SPAN("") : strings_text(contents->own_strings, (string_id)key);
    if (take_integer(&digits, &integer))
        sqlite3_result_int64(cell->result, integer);
    return true;
}

static void add_field_column(struct naming *naming, size_t slot, const char *name, bool hidden)
{
    static const enum column_type types[] = {
        [CLASS_NULL] = COLUMN_OWN_STRING,
        [CLASS_INTEGER] = COLUMN_INTEGER,
        [CLASS_ANY_INTEGER] = COLUMN_COMPUTED_NUMBER,
        [CLASS_REAL] = COLUMN_REAL,
        [CLASS_TEXT] = COLUMN_OWN_STRING,
    };
    add_column(naming, (struct column){name, "A field of the event.",
                                       types[naming->description->fields.items[slot].class],
                                       .spread = SPREAD_NARROW, .on_demand = true, .hidden = hidden,
                                       .slot = (uint16_t)slot, .compute = give_any_integer});
}

/* A known event's fields come in the order of its layout, whichever order the format has them in. */
static int layout_rank(const struct field_census *census, uint32_t place)
{
    const struct counted_field *field = &census->fields.items[place];
    const struct known_event *known = describer_of(field->schema);
    unsigned fields =
        known ? layout_fields_of_member(known->layout, strings_text(&census->strings, field->name)) : 0;
    return __builtin_ctz(fields | 1U << EVENT_MAX_FIELDS);
}

static int compare_places(const void *left, const void *right, void *census)
{
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    int difference = layout_rank(census, a) - layout_rank(census, b);
    return difference ? difference : (a > b) - (a < b);
}

/* Fields are named first, then their printed keys, and the common columns get what is left. */
static void add_columns(struct naming *naming, const struct field_census *census, const uint32_t *places,
                        size_t count, const char **keys)
{
    struct description *description = naming->description;
    for (size_t i = 0; i < COUNT_OF(reserved_columns); i++)
        take_name(naming, span_of(reserved_columns[i].name));
    take_name(naming, SPAN("common_trace"));
    take_name(naming, SPAN("common_clock"));
    for (size_t i = 0; i < count; i++) {
        const struct counted_field *field = &census->fields.items[places[i]];
        struct span name = keep(naming, strings_text(&census->strings, field->name));
        description->fields.items[i] = (struct described_field){
            name, field->class, name_column(naming, name, true), places[i],
            field->key ? keep(naming, strings_text(&census->strings, field->key)) : SPAN("")};
    }
    for (size_t i = 0; i < count; i++) {
        string_id key = census->fields.items[places[i]].key;
        keys[i] = key ? name_column(naming, strings_text(&census->strings, key), false) : NULL;
    }
    for (size_t i = 0; i < COUNT_OF(common_columns); i++) {
        if (take_name(naming, span_of(common_columns[i].name)))
            add_column(naming, common_columns[i]);
    }
    for (size_t i = 0; i < count; i++)
        add_field_column(naming, i, description->fields.items[i].column, false);
    for (size_t i = 0; i < COUNT_OF(reserved_columns); i++)
        add_column(naming, reserved_columns[i]);
    if (take_name(naming, span_of(stack_column.name)))
        add_column(naming, stack_column);
    for (size_t i = 0; i < count; i++) {
        if (keys[i])
            add_field_column(naming, i, keys[i], true);
    }
}

struct description *description_create(struct span event, const struct field_census *census, uint32_t *places,
                                       size_t count)
{
    struct description *description = calloc(1, sizeof *description);
    const char **keys = calloc(count + 1, sizeof *keys);
    if (!description) {
        free((void *)keys);
        return NULL;
    }
    struct naming naming = {description, .failed = !keys};
    description->references = 1;
    if (!naming.failed && !(naming.failed = !VEC_EXTEND(&description->fields, count))) {
        if (count)
            platform_sort(places, count, sizeof *places, compare_places, (void *)census);
        const char *name = keep(&naming, event).at;
        buffer_printf(&description->signature, "%s%c", name, 0);
        add_columns(&naming, census, places, count, keys);
        description->table = (struct table){name,
                                            "The events of this name, with a column for each field.",
                                            description->columns.items,
                                            (int)description->columns.count,
                                            1,
                                            .data = description};
    }
    free((void *)keys);
    strings_free(&naming.taken);
    buffer_free(&naming.name);
    buffer_free(&naming.folded);
    if (!naming.failed && !description->signature.failed)
        return description;
    description_release(description);
    return NULL;
}

void description_release(struct description *description)
{
    if (!description || --description->references)
        return;
    VEC_FREE(&description->fields);
    VEC_FREE(&description->columns);
    strings_free(&description->names);
    buffer_free(&description->signature);
    free(description);
}

const struct column *description_find(const struct description *description, struct span name)
{
    for (size_t i = 0; i < description->columns.count; i++) {
        const struct column *column = &description->columns.items[i];
        if (strlen(column->name) == name.size && sqlite3_strnicmp(column->name, name.at, (int)name.size) == 0)
            return column;
    }
    return NULL;
}

/* The description that has been made of one of a trace's events. */
struct kept_description {
    struct derived derived;
    struct description *description;
};

static void free_kept(void *kept)
{
    description_release(((struct kept_description *)kept)->description);
}

/* It is never released, so that what a thorough look has found is not forgotten. */
static struct description **place_of(struct loaded_trace *loaded, const struct schema *schema)
{
    static const struct derived_kind kind = {sizeof(struct kept_description), free_kept};
    struct kept_description *kept = derived_acquire(loaded->derived, &kind, NULL, KEY_OF(schema));
    if (kept)
        derived_release(kept);
    else if ((kept = derived_create(&kind, NULL, KEY_OF(schema))))
        derived_keep(&loaded->derived, kept);
    return kept ? &kept->description : NULL;
}

static struct description *describe(const struct trace_file *file, const struct schema *schema, bool thorough,
                                    unsigned threads, struct job *job)
{
    struct field_census census = {0};
    VEC(uint32_t) places = {0};
    struct description *description = NULL;
    if ((thorough ? field_census_take : field_census_sample)(&census, file, schema, threads, job) &&
        VEC_EXTEND(&places, census.fields.count)) {
        for (size_t i = 0; i < places.count; i++)
            places.items[i] = (uint32_t)i;
        description = description_create(schema->name, &census, places.items, places.count);
    }
    if (description)
        description->too_many_fields = has_too_many_fields(&census, schema);
    VEC_FREE(&places);
    field_census_free(&census);
    return description;
}

struct description *description_of(struct loaded_trace *loaded, struct span event, bool thorough,
                                   unsigned threads, struct job *job)
{
    struct description *description = NULL;
    if (!trace_file_count(loaded->file, event)) {
        description = description_create(event, &(struct field_census){0}, NULL, 0);
    } else {
        const struct schema *schema = schemas_find(loaded->file->schemas, event);
        struct description **kept = place_of(loaded, schema);
        if (kept && (thorough || !*kept)) {
            description_release(*kept);
            *kept = describe(loaded->file, schema, thorough, threads, job);
        }
        if (kept && (description = *kept))
            description->references++;
    }
    if (!description)
        job_no_memory(job);
    return description;
}
