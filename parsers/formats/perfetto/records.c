#include "parsers/formats/perfetto/records.h"

#include "parsers/base/hash.h"

struct event *add_data(struct batch *batch, const struct schema *schema, int64_t ts)
{
    struct event *record = batch_add(batch, RECORD_DATA, ts, NO_CPU);
    if (!record || !batch_set_type(batch, record, schema->known))
        return NULL;
    record->schema = schema;
    for (int i = 0; i < schema->known->field_count; i++)
        record->fields[i].text = SPAN("");
    return record;
}

struct event *add_named_data(struct perfetto_reader *reader, const char *name, int64_t ts)
{
    size_t slot = hash_mix(0, (uintptr_t)name) % RECENT_DATA_SCHEMAS;
    if (reader->data_schemas[slot].name != name) {
        const struct schema *schema = schemas_get(reader->base.file->schemas, span_of(name));
        if (!schema)
            return NULL;
        reader->data_schemas[slot].name = name;
        reader->data_schemas[slot].schema = schema;
    }
    return add_data(reader->batch, reader->data_schemas[slot].schema, ts);
}

bool set_built_text(struct perfetto_reader *reader, struct event *record, int field)
{
    struct span copy = arena_copy(&reader->batch->scratch, buffer_span(&reader->text));
    set_text(record, field, copy);
    return copy.at && !reader->text.failed;
}
