#include "parsers/formats/perfetto/interned.h"

#include "parsers/formats/perfetto/wire.h"

/* A few bytes can refer to a text, so these bound what those few bytes may cost. */
enum { MAX_NAME_SIZE = 4096, MAX_STACK_SIZE = 32 << 10, MAX_FOLDED_BYTES = 1 << 30 };

enum { ENTRY_NUMBER = 1, ENTRY_TEXT = 2 };
enum { MAPPING_PATH = 7, FRAME_FUNCTION = 2, FRAME_MAPPING = 3, STACK_FRAMES = 2 };

struct entry {
    struct interned *interned;
    uint32_t generation;
    struct span bytes;
    struct message message;
    struct buffer text;
};

static struct span look_up(const struct entry *entry, enum interned_table table, uint64_t number)
{
    return interned_text(entry->interned, entry->generation, table, number);
}

static void name_mapping(struct entry *entry)
{
    struct wire_numbers parts = wire_numbers_of(entry->bytes, MAPPING_PATH);
    struct span path = SPAN("");
    for (uint64_t part; wire_take_number(&parts, &part);)
        path = look_up(entry, INTERNED_PATH_PART, part);
    const char *slash = span_find_last(path, '/');
    path = slash ? span_between(slash + 1, span_end(path)) : path;
    if (path.size)
        buffer_printf(&entry->text, *path.at == '[' ? "%s" : "[%s]", path.at);
}

static void name_frame(struct entry *entry)
{
    struct span name = look_up(entry, INTERNED_FUNCTION, message_number(&entry->message, FRAME_FUNCTION));
    if (!name.size)
        name = look_up(entry, INTERNED_MAPPING, message_number(&entry->message, FRAME_MAPPING));
    entry->interned->folded_bytes += name.size;
    buffer_append(&entry->text, name);
    /* In a folded stack it would part two frames. */
    for (size_t i = 0; i < entry->text.size; i++) {
        if (entry->text.bytes[i] == ';')
            entry->text.bytes[i] = ':';
    }
}

static void fold_stack(struct entry *entry)
{
    struct wire_numbers frames = wire_numbers_of(entry->bytes, STACK_FRAMES);
    for (uint64_t frame; entry->text.size < MAX_STACK_SIZE && wire_take_number(&frames, &frame);) {
        struct span name = look_up(entry, INTERNED_FRAME, frame);
        if (entry->text.size)
            buffer_append_char(&entry->text, ';');
        buffer_append(&entry->text, name.size ? name : SPAN("[unknown]"));
    }
    entry->interned->folded_bytes += entry->text.size;
}

/* An entry refers only to those of earlier rounds. -1 for a table that we do not read. */
static int round_of(unsigned table)
{
    switch (table) {
    case INTERNED_CATEGORY:
    case INTERNED_EVENT_NAME:
    case INTERNED_ARG_NAME:
    case INTERNED_FUNCTION:
    case INTERNED_PATH_PART:
    case INTERNED_KERNEL_SYMBOL:
    case INTERNED_ARG_VALUE:
        return 0;
    case INTERNED_MAPPING:
        return 1;
    case INTERNED_FRAME:
        return 2;
    case INTERNED_STACK:
        return 3;
    default:
        return -1;
    }
}

static bool add_entry(struct entry *entry, enum interned_table table, struct job *job)
{
    struct interned *interned = entry->interned;
    if (!message_read(&entry->message, entry->bytes))
        return true;
    struct span text = span_front(message_bytes(&entry->message, ENTRY_TEXT), MAX_NAME_SIZE);
    if (round_of(table)) {
        buffer_clear(&entry->text);
        (table == INTERNED_MAPPING ? name_mapping : table == INTERNED_FRAME ? name_frame : fold_stack)(entry);
        text = buffer_span(&entry->text);
        if (interned->folded_bytes > MAX_FOLDED_BYTES)
            return job_fail(job, "its call stacks take more than 1 GiB as text");
    }
    struct map_key key = {message_number(&entry->message, ENTRY_NUMBER), entry->generation, table};
    string_id id = entry->text.failed ? NO_STRING : strings_intern(&interned->strings, text);
    return (id != NO_STRING && map_put(&interned->ids, key, id)) || job_no_memory(job);
}

bool interned_add(struct interned *interned, uint32_t generation, struct span data, struct job *job)
{
    struct entry entry;
    entry.interned = interned;
    entry.generation = generation;
    entry.text = (struct buffer){0};
    bool ok = true;
    for (int round = 0, last_round = 0; round <= last_round; round++) {
        struct wire wire = wire_of(data);
        for (struct wire_field field; ok && wire_take(&wire, &field);) {
            int its_round = field.at ? round_of(field.tag >> 3) : -1;
            last_round = its_round > last_round ? its_round : last_round;
            entry.bytes = field_bytes(field);
            ok = its_round != round || add_entry(&entry, field.tag >> 3, job);
        }
    }
    buffer_free(&entry.text);
    return ok;
}

bool interned_keep(struct interned *interned, struct span text, string_id *id)
{
    *id = text.size ? strings_intern(&interned->strings, span_front(text, MAX_NAME_SIZE)) : NO_STRING;
    return !text.size || *id != NO_STRING;
}

void interned_free(struct interned *interned)
{
    strings_free(&interned->strings);
    map_free(&interned->ids);
}
