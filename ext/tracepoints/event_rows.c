#include "ext/tracepoints/event_rows.h"

#include <stdlib.h>

static void free_rows(void *it)
{
    struct event_rows *rows = it;
    for (size_t i = 0; rows->fields && i < rows->description->fields.count; i++)
        VEC_FREE(&rows->fields[i].keys);
    free(rows->fields);
    free((void *)rows->keys);
    VEC_FREE(&rows->rows);
    strings_free(&rows->strings);
    description_release(rows->description);
}

static const struct derived_kind rows_kind = {sizeof(struct event_rows), free_rows};

struct event_rows *event_rows_create(struct description *description, int64_t earliest, int64_t latest)
{
    struct event_rows *rows = derived_create(&rows_kind, NULL, buffer_span(&description->signature));
    if (!rows)
        return NULL;
    description->references++;
    rows->description = description;
    rows->selection = (struct selection){0, INT64_MAX, earliest, latest};
    rows->fields = calloc(description->fields.count + 1, sizeof *rows->fields);
    rows->keys = calloc(description->fields.count + 1, sizeof *rows->keys);
    if (rows->fields && rows->keys)
        return rows;
    derived_release(rows);
    return NULL;
}

struct event_rows *event_rows_acquire(const struct loaded_trace *loaded,
                                      const struct description *description)
{
    return derived_acquire(loaded->derived, &rows_kind, NULL, buffer_span(&description->signature));
}

/* One pass over the file. Threads decode each event's fields into its `fields`: a key, or a text to intern.
 * One more cell says how many fitted their columns. */
struct reading {
    struct numbering numbering;
    struct event_rows *rows;
    const struct schema *schema;
    VEC(struct span) names; /* of the fields being read */
    VEC(size_t) slots;      /* likewise */
    struct values values[PIPELINE_MAX_THREADS];
};

static bool keeps_text(enum value_class class)
{
    return class != CLASS_INTEGER && class != CLASS_REAL;
}

/* A table's columns may come from another format than its rows. Text knows only the printed keys of an event
 * that no family knows. */
static const struct value *find_by_key(const struct values *values, const struct described_field *field)
{
    static const struct value absent;
    for (size_t i = 0; i < values->all.count; i++) {
        const struct named_value *named = &values->all.items[i];
        if (named->key.size ? span_equals(named->key, field->name)
                            : field->key.size && span_equals(named->name, field->key))
            return &named->value;
    }
    return &absent;
}

/* They mostly come in the same order, so the search starts after the last one found. */
static const struct value *find_value(const struct values *values, const struct described_field *field,
                                      size_t *next)
{
    size_t count = values->all.count;
    for (size_t i = 0; i < count; i++) {
        size_t at = *next + i < count ? *next + i : *next + i - count;
        if (span_equals(values->all.items[at].name, field->name)) {
            *next = at + 1;
            return &values->all.items[at].value;
        }
    }
    return find_by_key(values, field);
}

static struct span integer_text(int64_t integer, struct arena *scratch)
{
    char digits[24], *end = digits + sizeof digits;
    char *at = print_decimal_backward(end, integer < 0 ? -(uint64_t)integer : (uint64_t)integer);
    if (integer < 0)
        *--at = '-';
    return arena_copy(scratch, span_between(at, end));
}

/* False if the column cannot hold the value. A text's `at` is NULL if memory ran out. */
static bool convert(const struct value *value, enum value_class column, union field_value *cell,
                    struct arena *scratch)
{
    int64_t integer = value->integer;
    bool takes_any = column == CLASS_TEXT || column == CLASS_NULL;
    enum value_class class = takes_any && value->type == VALUE_TEXT && value->text.size
                                 ? CLASS_TEXT
                                 : classify_value(value, &integer);
    double real = (double)integer;
    if (class > column && !takes_any)
        return false;
    if (keeps_text(column))
        cell->text = class == CLASS_NULL   ? SPAN("")
                     : class == CLASS_TEXT ? arena_copy(scratch, value->text)
                                           : integer_text(integer, scratch);
    else if (class == CLASS_NULL)
        cell->number = NULL_KEY;
    else if (column == CLASS_INTEGER)
        cell->number = integer;
    else
        cell->number = class != CLASS_REAL || parse_real(value->text, &real) ? real_key(real) : NULL_KEY;
    return true;
}

static bool decode_event(struct reading *reading, unsigned thread, struct event *event, struct batch *batch,
                         struct reader *reader, struct job *job)
{
    struct values *values = &reading->values[thread];
    values_clear(values);
    values->wanted = reading->names.items;
    values->wanted_count = reading->names.count;
    if (!reader->file->format->typed_fields(reader, event, values, job))
        return false;
    size_t count = reading->slots.count, i = 0;
    event->fields = arena_alloc(&batch->scratch, (count + 1) * sizeof *event->fields);
    if (!event->fields || values->failed)
        return job_no_memory(job);
    for (size_t next = 0; i < count; i++) {
        const struct described_field *field =
            &reading->rows->description->fields.items[reading->slots.items[i]];
        if (!convert(find_value(values, field, &next), field->class, &event->fields[i], &batch->scratch))
            break;
        if (keeps_text(field->class) && !event->fields[i].text.at)
            return job_no_memory(job);
    }
    event->fields[count].number = (int64_t)i;
    return true;
}

static bool decode_batch(void *context, unsigned thread, struct batch *batch, struct reader *reader,
                         struct job *job)
{
    struct reading *reading = context;
    for (size_t i = 0; i < batch->events.count; i++) {
        struct event *event = &batch->events.items[i];
        if (event->kind == RECORD_EVENT && event->schema == reading->schema &&
            !decode_event(reading, thread, event, batch, reader, job))
            return false;
    }
    return true;
}

static bool add_row(struct event_rows *rows, const struct numbered_event *listed)
{
    struct event_row *row = VEC_ADD(&rows->rows);
    if (!row)
        return false;
    *row = (struct event_row){directory_entry_without_name(listed->event), listed->id};
    rows->out_of_order |= row->entry.untimed || (rows->rows.count > 1 && row->entry.ts < row[-1].entry.ts);
    return true;
}

static bool add_key(struct event_rows *rows, size_t slot, const union field_value *cell)
{
    if (!keeps_text(rows->description->fields.items[slot].class))
        return VEC_PUSH(&rows->fields[slot].keys, cell->number);
    string_id id = cell->text.size ? strings_intern(&rows->strings, cell->text) : NO_STRING;
    return (id || !cell->text.size) && VEC_PUSH(&rows->fields[slot].keys, id_key(id));
}

/* Events come here in order, so the mistyped field that is named is always the first. */
static bool check_fit(const struct reading *reading, const struct event *event, struct job *job)
{
    size_t count = reading->slots.count, fitted = count ? (size_t)event->fields[count].number : 0;
    if (fitted == count)
        return true;
    reading->rows->mistyped_field = &reading->rows->description->fields.items[reading->slots.items[fitted]];
    return job_fail(job, "a field has a value of another type");
}

static bool add_events(void *context, const struct numbered_event *events, size_t count, struct job *job)
{
    const struct reading *reading = context;
    bool ok = true;
    for (const struct numbered_event *listed = events; ok && listed < events + count; listed++) {
        if (listed->event->schema != reading->schema)
            continue;
        if (!check_fit(reading, listed->event, job))
            return false;
        ok = reading->rows->listed || add_row(reading->rows, listed);
        for (size_t i = 0; ok && i < reading->slots.count; i++)
            ok = add_key(reading->rows, reading->slots.items[i], &listed->event->fields[i]);
    }
    return ok || job_no_memory(job);
}

static bool list_wanted(struct reading *reading)
{
    struct event_rows *rows = reading->rows;
    bool ok = true;
    for (size_t i = 0; i < rows->description->fields.count; i++) {
        if (rows->fields[i].wanted && !rows->keys[i]) {
            rows->fields[i].keys.count = 0;
            const struct described_field *field = &rows->description->fields.items[i];
            bool may_go_by_key = field->key.size && reading->schema && !describer_of(reading->schema);
            ok = ok && VEC_RESERVE(&rows->fields[i].keys, 1) && VEC_PUSH(&reading->slots, i) &&
                 VEC_PUSH(&reading->names, field->name) &&
                 (!may_go_by_key || VEC_PUSH(&reading->names, field->key));
        }
        rows->fields[i].wanted = false;
    }
    return ok;
}

static bool read_file(struct reading *reading, const struct trace_file *file, unsigned threads,
                      struct job *job)
{
    struct event_rows *rows = reading->rows;
    if (!rows->listed)
        rows->rows.count = 0;
    trace_file_numbering(file, select_schema(rows->selection, reading->schema), &reading->numbering);
    reading->numbering.context = reading;
    reading->numbering.payloads = reading->slots.count;
    reading->numbering.prepare = reading->slots.count ? decode_batch : NULL;
    bool ok = numbering_run(&reading->numbering, threads, add_events, job);
    numbering_free(&reading->numbering);
    for (size_t i = 0; i < PIPELINE_MAX_THREADS; i++)
        values_free(&reading->values[i]);
    for (size_t i = 0; ok && i < reading->slots.count; i++)
        ok = rows->fields[reading->slots.items[i]].keys.count == rows->rows.count ||
             job_fail(job, "the file changed while it was being read");
    return trace_file_check_read(file, ok, job);
}

static bool lacks_something(const struct event_rows *rows)
{
    for (size_t i = 0; i < rows->description->fields.count; i++) {
        if (rows->fields[i].wanted && !rows->keys[i])
            return true;
    }
    return !rows->listed;
}

bool event_rows_read(struct event_rows *rows, const struct trace_file *file, unsigned threads,
                     struct job *job)
{
    rows->mistyped_field = NULL;
    if (!lacks_something(rows))
        return true;
    struct reading *reading = calloc(1, sizeof *reading);
    if (!reading)
        return job_no_memory(job);
    reading->rows = rows;
    reading->schema = schemas_find(file->schemas, span_of(rows->description->table.name));
    bool ok = (list_wanted(reading) || job_no_memory(job)) &&
              (!reading->schema || read_file(reading, file, threads, job));
    rows->listed |= ok;
    for (size_t i = 0; ok && i < reading->slots.count; i++)
        rows->keys[reading->slots.items[i]] = rows->fields[reading->slots.items[i]].keys.items;
    rows->derived.bytes = VEC_BYTES(&rows->rows) + strings_bytes(&rows->strings);
    for (size_t i = 0; i < rows->description->fields.count; i++)
        rows->derived.bytes += VEC_BYTES(&rows->fields[i].keys);
    VEC_FREE(&reading->names);
    VEC_FREE(&reading->slots);
    free(reading);
    return ok;
}

void event_rows_show(const struct event_rows *rows, struct contents *contents)
{
    SELECT_ROWS(contents, rows->rows, !rows->out_of_order);
    contents->keys = rows->keys;
    contents->own_strings = &rows->strings;
}
