#include "parsers/formats/perfetto/stacks.h"

#include "parsers/events/frames.h"
#include "parsers/symbols/namer.h"

#include <limits.h>

enum { MODULE_PATH = 1, MODULE_BUILD_ID, MODULE_ADDRESS };
enum { ADDRESS_VALUE = 1, ADDRESS_LINE };
enum { LINE_FUNCTION = 1, INLINE_FRAME = 1, INLINE_FUNCTION = 1 };
enum { MAPPING_BUILD_ID = 2, MAPPING_PATH = 7 };
enum { FRAME_FUNCTION = 2, FRAME_MAPPING, FRAME_ADDRESS };
enum { STACK_FRAME = 2 };

/* Two more tables in the map of `struct interned`. */
enum { SYMBOLS_BY_ADDRESS = 1000, FILES_BY_MAPPING };

/* No message starts with a zero, so this cannot pass for a list of frames. */
struct stack_reference {
    uint32_t zero, generation;
    uint64_t number;
};

bool set_interned_stack(struct event *record, uint32_t generation, uint64_t number, struct arena *arena)
{
    struct stack_reference reference = {0, generation, number};
    return (record->stack =
                keep_unnamed_stack((struct span){(const char *)&reference, sizeof reference}, arena));
}

bool set_inline_stack(struct event *record, struct span frames, struct arena *arena)
{
    return !frames.size || !*frames.at || (record->stack = keep_unnamed_stack(frames, arena));
}

/* A file is known by its build id, or else by its path. */
static struct span identity_of(struct span path, struct span build_id)
{
    return build_id.size ? span_front(build_id, BUILD_ID_SIZE) : path;
}

bool add_module_symbols(struct interned *interned, struct span module)
{
    struct message fields;
    message_read(&fields, module);
    string_id file =
        strings_intern_bytes(&interned->messages, identity_of(message_bytes(&fields, MODULE_PATH),
                                                              message_bytes(&fields, MODULE_BUILD_ID)));
    struct wire addresses = wire_of(module);
    for (struct span address; file && wire_take_bytes(&addresses, MODULE_ADDRESS, &address);) {
        message_read(&fields, address);
        string_id lines = strings_intern_bytes(&interned->messages, address);
        struct map_key key = {message_number(&fields, ADDRESS_VALUE), file, SYMBOLS_BY_ADDRESS};
        if (!lines || !map_put(&interned->ids, key, lines))
            return false;
    }
    return file;
}

struct listing {
    struct interned *interned;
    uint32_t generation;
    struct namer *namer;
};

static struct span look_up(struct listing listing, enum interned_table table, uint64_t number)
{
    return interned_text(listing.interned, listing.generation, table, number);
}

/* 0 if memory ran out. */
static code_file_id file_of_mapping(struct listing listing, uint64_t number)
{
    struct map_key key = {number, listing.generation, FILES_BY_MAPPING};
    code_file_id file = map_get(&listing.interned->ids, key);
    if (file)
        return file;
    struct span mapping = look_up(listing, INTERNED_MAPPING, number);
    struct wire_numbers parts = wire_numbers_of(mapping, MAPPING_PATH);
    struct buffer path = {0};
    for (uint64_t part; path.size < PATH_MAX && wire_take_number(&parts, &part);) {
        struct span name = look_up(listing, INTERNED_PATH_PART, part);
        buffer_append(&path, span_starts_with(name, SPAN("/")) ? SPAN("") : SPAN("/"));
        buffer_append(&path, name);
    }
    struct message fields;
    message_read(&fields, mapping);
    struct span build_id = look_up(listing, INTERNED_BUILD_ID, message_number(&fields, MAPPING_BUILD_ID));
    file = path.failed ? 0 : code_file_get(listing.namer->code, buffer_span(&path), build_id, 0);
    buffer_free(&path);
    if (!file || !map_put(&listing.interned->ids, key, file))
        return 0;
    listing.namer->code->files.items[file - 1].base = FROM_ADDRESS_ZERO;
    return file;
}

/* An address has a line for each function that was inlined there, innermost first. False if it has none. */
static bool add_symbolized_frames(struct listing listing, struct code_place place)
{
    const struct strings *messages = &listing.interned->messages;
    const struct code_file *file = &listing.namer->code->files.items[place.file - 1];
    struct map_key key = {place.offset, strings_find(messages, identity_of(file->path, file->build_id)),
                          SYMBOLS_BY_ADDRESS};
    struct wire lines = wire_of(strings_text(messages, map_get(&listing.interned->ids, key)));
    size_t before = listing.namer->frames.count;
    struct message fields;
    for (struct span line; wire_take_bytes(&lines, ADDRESS_LINE, &line);) {
        message_read(&fields, line);
        struct span name = message_bytes(&fields, LINE_FUNCTION);
        if (name.size && !span_equals(name, SPAN("??")))
            namer_add_name(listing.namer, name);
    }
    return listing.namer->frames.count > before;
}

static void add_frame(struct listing listing, uint64_t number)
{
    struct message frame;
    message_read(&frame, look_up(listing, INTERNED_FRAME, number));
    struct span name = look_up(listing, INTERNED_FUNCTION, message_number(&frame, FRAME_FUNCTION));
    struct code_place place = {file_of_mapping(listing, message_number(&frame, FRAME_MAPPING)),
                               message_number(&frame, FRAME_ADDRESS)};
    if (!place.file)
        job_no_memory(listing.namer->job);
    else if (!add_symbolized_frames(listing, place))
        name.size ? namer_add_name(listing.namer, name) : namer_add_place(listing.namer, place);
}

/* The trace lists frames from the outermost, and the namer takes them the other way round. */
static void add_interned_frames(struct listing listing, uint64_t stack)
{
    VEC(uint64_t) frames = {0};
    struct wire_numbers numbers = wire_numbers_of(look_up(listing, INTERNED_STACK, stack), STACK_FRAME);
    for (uint64_t number; frames.count < DEEPEST_STACK && wire_take_number(&numbers, &number);) {
        if (!VEC_PUSH(&frames, number))
            job_no_memory(listing.namer->job);
    }
    while (frames.count && listing.namer->frames.count < DEEPEST_STACK)
        add_frame(listing, frames.items[--frames.count]);
    VEC_FREE(&frames);
}

static void add_inline_frames(struct namer *namer, struct wire frames)
{
    VEC(struct span) names = {0};
    struct message fields;
    for (struct span frame; names.count < DEEPEST_STACK && wire_take_bytes(&frames, INLINE_FRAME, &frame);) {
        message_read(&fields, frame);
        if (!VEC_PUSH(&names, message_bytes(&fields, INLINE_FUNCTION)))
            job_no_memory(namer->job);
    }
    while (names.count)
        namer_add_name(namer, names.items[--names.count]);
    VEC_FREE(&names);
}

void list_stack_frames(struct format_file *file, struct span stack, struct namer *namer)
{
    struct stack_reference reference;
    if (*stack.at) {
        add_inline_frames(namer, wire_of(stack));
        return;
    }
    memcpy(&reference, stack.at, sizeof reference);
    add_interned_frames(
        (struct listing){&((struct perfetto_file *)file)->interned, reference.generation, namer},
        reference.number);
}
