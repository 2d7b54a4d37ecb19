#include "parsers/tracefmt/tracing_data.h"

bool tracing_preamble_read(struct span bytes, struct tracing_preamble *preamble)
{
    struct binary start = {bytes};
    struct span magic = binary_bytes(&start, strlen(TRACING_MAGIC));
    preamble->version = binary_string(&start);
    uint64_t endianness = binary_number(&start, 1);
    preamble->big_endian = start.big_endian = endianness == 1;
    binary_number(&start, 1); /* the size of user space's long; events have the kernel's */
    preamble->page_size = (uint32_t)binary_number(&start, 4);
    preamble->size = bytes.size - start.rest.size;
    return !start.overrun && span_equals(magic, SPAN(TRACING_MAGIC)) && endianness <= 1;
}

void walk_skip(struct walk *walk, uint64_t size)
{
    walk->lost |= walk->offset > walk->end || size > walk->end - walk->offset;
    walk->offset += size;
}

static struct span peek(struct walk *walk, size_t size)
{
    return walk->lost ? SPAN("") : walk->peek(walk->owner, walk->offset, walk->room, size);
}

struct span walk_bytes(struct walk *walk, size_t size)
{
    struct span bytes = peek(walk, size);
    walk->lost |= bytes.size < size;
    walk->offset += size;
    return walk->lost ? SPAN("") : bytes;
}

uint64_t walk_number(struct walk *walk, size_t size)
{
    struct span bytes = walk_bytes(walk, size);
    return walk->lost ? 0 : load_number(bytes.at, size, walk->big_endian);
}

static void skip_name(struct walk *walk)
{
    struct binary name = {peek(walk, sizeof walk->room)};
    walk->offset += binary_string(&name).size + 1;
    walk->lost |= name.overrun;
}

static void skip_formats(struct walk *walk)
{
    for (uint64_t count = walk_number(walk, 4); count && !walk->lost; count--)
        walk_skip(walk, walk_number(walk, 8));
}

static size_t width_of_size(enum part part)
{
    return part == PART_CMDLINES ? 8 : 4;
}

void walk_skip_part(struct walk *walk, enum part part)
{
    switch (part) {
    case PART_HEADERS:
        for (int i = 0; i < 2; i++) {
            skip_name(walk);
            walk_skip(walk, walk_number(walk, 8));
        }
        break;
    case PART_FTRACE_FORMATS:
        skip_formats(walk);
        break;
    case PART_EVENT_FORMATS:
        for (uint64_t systems = walk_number(walk, 4); systems && !walk->lost; systems--) {
            skip_name(walk);
            skip_formats(walk);
        }
        break;
    default:
        walk_skip(walk, walk_number(walk, width_of_size(part)));
    }
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the type is the walk's */
static struct span peek_in_memory(void *owner, uint64_t offset, char *room, size_t size)
{
    (void)room;
    const struct span *bytes = owner;
    return offset < bytes->size ? span_front(span_skip(*bytes, (size_t)offset), size) : SPAN("");
}

bool tracing_data_read(struct span bytes, struct tracing_data *data)
{
    struct tracing_preamble preamble;
    if (!tracing_preamble_read(bytes, &preamble))
        return false;
    *data = (struct tracing_data){preamble.big_endian};
    struct walk walk = {peek_in_memory, &bytes, preamble.size, bytes.size, preamble.big_endian};
    for (enum part part = 0; part < PART_COUNT; part++) {
        uint64_t start = walk.offset;
        walk_skip_part(&walk, part);
        if (walk.lost && part <= PART_EVENT_FORMATS)
            return false;
        data->parts[part] = walk.lost ? SPAN("") : span_between(bytes.at + start, bytes.at + walk.offset);
    }
    return true;
}

bool tracing_data_names(struct span part, enum name_kind kind, bool big_endian, struct span *text)
{
    struct binary sized = {part, big_endian};
    *text = binary_sized(&sized, width_of_size(part_of_names(kind)));
    return !sized.overrun;
}
