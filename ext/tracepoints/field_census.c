#include "ext/tracepoints/field_census.h"

#include <stdlib.h>

enum { MAX_EXAMPLE_SIZE = 200, HEXADECIMAL_DIGITS = 8 };

static struct span take_digits(struct span *text)
{
    size_t count = 0;
    while (count < text->size && is_digit(text->at[count]))
        count++;
    struct span digits = span_front(*text, count);
    *text = span_skip(*text, count);
    return digits;
}

static enum value_class classify_text(struct span text, int64_t *integer)
{
    if (!text.size)
        return CLASS_NULL;
    struct span rest = text;
    span_take_char(&rest, '-');
    struct span whole = take_digits(&rest), unread = text;
    if (!whole.size || (whole.size >= HEXADECIMAL_DIGITS && whole.at[0] == '0'))
        return CLASS_TEXT;
    if (take_integer(&unread, integer) && !unread.size)
        return CLASS_INTEGER;
    /* An exponent is not allowed for, since "1e5" is more likely hexadecimal. */
    double real;
    bool fraction_is_whole = !span_take_char(&rest, '.') || take_digits(&rest).size;
    return fraction_is_whole && !rest.size && parse_real(text, &real) ? CLASS_REAL : CLASS_TEXT;
}

enum value_class classify_value(const struct value *value, int64_t *integer)
{
    *integer = value->integer;
    enum value_class class = value->type == VALUE_INTEGER ? CLASS_INTEGER
                             : value->type == VALUE_NULL  ? CLASS_NULL
                                                          : classify_text(value->text, integer);
    return class == CLASS_INTEGER && *integer == INT64_MIN ? CLASS_ANY_INTEGER : class;
}

/* The field's place plus one. 0 if memory ran out, or if there would be more than `most`. */
static uint32_t find_field(struct field_census *census, const struct schema *schema, struct span name,
                           uint32_t most, bool *failed)
{
    struct schema_fields *all = &census->by_schema.items[schema->id];
    string_id id = strings_find(&census->strings, name);
    uint32_t number = id ? map_get(&census->by_name, (struct map_key){schema->id, id}) : 0;
    if (number || all->count > most || ++all->count > most)
        return number;
    struct counted_field field = {schema, strings_intern(&census->strings, name), .always_integer = true};
    struct map_key key = {schema->id, field.name};
    if ((number = map_get(&census->by_name, key))) { /* its name had to be repaired */
        all->count--;
        return number;
    }
    *failed |= !field.name || !VEC_PUSH(&census->fields, field) ||
               !map_put(&census->by_name, key, (uint32_t)census->fields.count);
    return *failed ? 0 : (uint32_t)census->fields.count;
}

static bool set_text(struct field_census *census, string_id *id, struct span text)
{
    return *id || !text.size || (*id = strings_intern(&census->strings, span_front(text, MAX_EXAMPLE_SIZE)));
}

static bool count_value(struct field_census *census, struct counted_field *field,
                        const struct named_value *named)
{
    int64_t integer;
    const struct value *value = &named->value;
    bool is_settled = field->class == CLASS_TEXT && value->type == VALUE_TEXT && value->text.size;
    enum value_class class = is_settled ? CLASS_TEXT : classify_value(value, &integer);
    field->class = class > field->class ? class : field->class;
    field->events += class != CLASS_NULL;
    field->always_integer &= value->type == VALUE_INTEGER || value->type == VALUE_NULL;
    if (field->example)
        return true;
    struct buffer number = {0};
    if (value->type == VALUE_INTEGER)
        buffer_append_integer(&number, value->integer);
    bool ok = !number.failed && set_text(census, &field->key, named->key) &&
              set_text(census, &field->example, number.size ? buffer_span(&number) : value->text);
    buffer_free(&number);
    return ok;
}

/* Events of one name mostly have the same fields in the same order, so each field remembers the next. */
static bool count_event(struct field_census *census, const struct event *event, const struct values *values)
{
    if (!VEC_EXTEND(&census->by_schema, (size_t)event->schema->id + 1))
        return false;
    bool failed = values->failed;
    census->present |= event->present;
    uint32_t previous = 0;
    for (size_t i = 0; i < values->all.count && !failed; i++) {
        struct span name = values->all.items[i].name;
        uint32_t *first = &census->by_schema.items[event->schema->id].first;
        uint32_t number = previous ? census->fields.items[previous - 1].follower : *first;
        if (!number ||
            !span_equals(name, strings_text(&census->strings, census->fields.items[number - 1].name))) {
            if (!(number = find_field(census, event->schema, name, MAX_EVENT_FIELDS + 1, &failed)))
                continue;
            *(previous ? &census->fields.items[previous - 1].follower : first) = number;
        }
        struct counted_field *field = &census->fields.items[number - 1];
        if (field->last_event != event) /* of a key that is printed twice, the first counts */
            failed = !count_value(census, field, &values->all.items[i]);
        field->last_event = event;
        previous = number;
    }
    return !failed;
}

static bool add_census(struct field_census *total, const struct field_census *part)
{
    bool failed = !VEC_EXTEND(&total->by_schema, part->by_schema.count);
    total->present |= part->present;
    for (size_t i = 0; i < part->fields.count && !failed; i++) {
        const struct counted_field *from = &part->fields.items[i];
        uint32_t number = find_field(total, from->schema, strings_text(&part->strings, from->name),
                                     MAX_EVENT_FIELDS, &failed);
        if (!number)
            continue;
        struct counted_field *to = &total->fields.items[number - 1];
        to->class = from->class > to->class ? from->class : to->class;
        to->events += from->events;
        to->always_integer &= from->always_integer;
        failed = !set_text(total, &to->key, strings_text(&part->strings, from->key)) ||
                 !set_text(total, &to->example, strings_text(&part->strings, from->example));
    }
    return !failed;
}

/* Each block is counted alone, and the counts are added in order, so that threads change nothing. */
struct counting {
    struct pass pass;
    const struct schema *only;
    struct field_census *total, parts[PIPELINE_SLOTS];
    struct values values[PIPELINE_MAX_THREADS];
};

static bool count_block(void *context, struct pass_step *step, struct reader *reader, struct job *job)
{
    struct counting *counting = context;
    struct field_census *part = &counting->parts[step - counting->pass.steps];
    struct values *values = &counting->values[step->loaded->thread];
    const struct batch *batch = &step->loaded->batch;
    for (size_t i = 0; i < batch->events.count; i++) {
        const struct event *event = &batch->events.items[i];
        if (event->kind != RECORD_EVENT || (counting->only && event->schema != counting->only))
            continue;
        values_clear(values);
        if (!reader->file->format->typed_fields(reader, event, values, job))
            return false;
        if (!count_event(part, event, values))
            return job_no_memory(job);
    }
    return true;
}

static bool add_block(void *context, struct pass_step *step, struct job *job)
{
    struct counting *counting = context;
    struct field_census *part = &counting->parts[step - counting->pass.steps];
    bool added = add_census(counting->total, part);
    field_census_free(part);
    return added || job_no_memory(job);
}

static bool count_first_block(struct counting *counting, struct job *job)
{
    struct pass_step *step = pass_next(&counting->pass, job);
    return step && add_block(counting, step, job);
}

static bool count(struct field_census *census, const struct trace_file *file, const struct schema *schema,
                  bool first_block_only, unsigned threads, struct job *job)
{
    struct counting *counting = calloc(1, sizeof *counting);
    if (!counting)
        return job_no_memory(job);
    counting->only = schema;
    counting->total = census;
    counting->pass = (struct pass){file->content,
                                   {.fields = first_block_only, .payloads = true},
                                   .summaries = trace_file_summaries(file),
                                   .selection = select_schema(ALL_EVENTS, schema),
                                   .context = counting,
                                   .prepare = count_block};
    bool ok = first_block_only ? count_first_block(counting, job)
                               : pass_run(&counting->pass, threads, add_block, job);
    pass_free(&counting->pass);
    for (size_t i = 0; i < PIPELINE_SLOTS; i++)
        field_census_free(&counting->parts[i]);
    for (size_t i = 0; i < PIPELINE_MAX_THREADS; i++)
        values_free(&counting->values[i]);
    free(counting);
    return trace_file_check_read(file, ok, job);
}

bool field_census_take(struct field_census *census, const struct trace_file *file,
                       const struct schema *schema, unsigned threads, struct job *job)
{
    field_census_free(census);
    return count(census, file, schema, false, threads, job);
}

static bool is_settled(const struct field_census *census)
{
    for (size_t i = 0; i < census->fields.count; i++) {
        const struct counted_field *field = &census->fields.items[i];
        if (field->class != CLASS_TEXT && !(field->always_integer && field->events))
            return false;
    }
    return census->fields.count;
}

bool field_census_sample(struct field_census *census, const struct trace_file *file,
                         const struct schema *schema, unsigned threads, struct job *job)
{
    uint16_t present;
    if (trace_file_is_regular(file, schema, &present) && !count(census, file, schema, true, threads, job))
        return false;
    return (is_settled(census) && !(present & ~census->present)) ||
           field_census_take(census, file, schema, threads, job);
}

void field_census_free(struct field_census *census)
{
    VEC_FREE(&census->fields);
    VEC_FREE(&census->by_schema);
    strings_free(&census->strings);
    map_free(&census->by_name);
    *census = (struct field_census){0};
}
