#include "parsers/formats/perfetto/interned.h"

#include "parsers/formats/perfetto/wire.h"

/* A few bytes can refer to a text, so this bounds what those few bytes may cost. */
enum { MAX_NAME_SIZE = 4096 };

enum { ENTRY_NUMBER = 1, ENTRY_TEXT = 2 };

/* The part of an entry that is kept. Its `at` is NULL for a table that we do not read. */
static struct span content_of(unsigned table, struct span bytes, const struct message *entry)
{
    switch (table) {
    case INTERNED_CATEGORY:
    case INTERNED_EVENT_NAME:
    case INTERNED_ARG_NAME:
    case INTERNED_FUNCTION:
    case INTERNED_BUILD_ID:
    case INTERNED_PATH_PART:
    case INTERNED_KERNEL_SYMBOL:
    case INTERNED_ARG_VALUE:
        return span_front(message_bytes(entry, ENTRY_TEXT), MAX_NAME_SIZE);
    case INTERNED_MAPPING:
    case INTERNED_FRAME:
        return span_front(bytes, MAX_NAME_SIZE);
    case INTERNED_STACK:
        return bytes;
    default:
        return (struct span){0};
    }
}

bool interned_add(struct interned *interned, uint32_t generation, struct span data, struct job *job)
{
    struct wire wire = wire_of(data);
    struct message entry;
    for (struct wire_field field; wire_take(&wire, &field);) {
        unsigned table = field.tag >> 3;
        if (!field.at || !message_read(&entry, field_bytes(field)))
            continue;
        struct span content = content_of(table, field_bytes(field), &entry);
        if (!content.at)
            continue;
        string_id id = holds_text(table) ? strings_intern(&interned->strings, content)
                                         : strings_intern_bytes(&interned->messages, content);
        if (!id || !map_put(&interned->ids,
                            (struct map_key){message_number(&entry, ENTRY_NUMBER), generation, table}, id))
            return job_no_memory(job);
    }
    return true;
}

bool interned_keep(struct interned *interned, struct span text, string_id *id)
{
    *id = text.size ? strings_intern(&interned->strings, span_front(text, MAX_NAME_SIZE)) : NO_STRING;
    return !text.size || *id != NO_STRING;
}

void interned_free(struct interned *interned)
{
    strings_free(&interned->strings);
    strings_free(&interned->messages);
    map_free(&interned->ids);
}
