#include "parsers/formats/dat/format.h"

#include "parsers/base/number.h"
#include "parsers/formats/dat/header.h"

struct c_type c_type_named(struct span name, uint8_t long_size)
{
    if (span_find_char(name, '*'))
        return (struct c_type){long_size};
    static const struct {
        const char *names;
        struct c_type type;
    } fixed[] = {
        /* Since Linux 6.2 char is unsigned on every architecture. */
        {"char bool _Bool u8 uint8_t", {1}},
        {"s8 int8_t", {1, true}},
        {"u16 uint16_t", {2}},
        {"short s16 int16_t", {2, true}},
        {"u32 uint32_t uint", {4}},
        {"s32 int32_t pid_t", {4, true}},
        {"u64 uint64_t", {8}},
        {"s64 int64_t loff_t", {8, true}},
    };
    struct c_type type = {0};
    bool is_unsigned = false, is_signed = false, is_int = false;
    int longs = 0;
    while (name.size) {
        struct span word = span_take_until(&name, ' ');
        span_take(&word, SPAN("__"));
        is_unsigned |= is_one_of(word, "unsigned size_t");
        is_signed |= is_one_of(word, "signed");
        is_int |= is_one_of(word, "int unsigned signed");
        longs += is_one_of(word, "long size_t ssize_t");
        for (size_t i = 0; i < COUNT_OF(fixed); i++)
            if (is_one_of(word, fixed[i].names))
                type = fixed[i].type;
    }
    if (!type.size && (longs || is_int))
        type = (struct c_type){longs > 1 ? 8 : longs ? long_size : 4, true};
    type.is_signed = (type.is_signed || is_signed) && !is_unsigned;
    return type;
}

static bool take_attribute(struct span *line, struct span label, uint64_t *value)
{
    *line = span_trim_left(*line);
    return span_take(line, label) && take_decimal(line, value) && span_take_char(line, ';');
}

/* Cuts "type name[count]" or "__data_loc type[] name". */
static void cut_declaration(struct span text, struct span *type, struct span *name, struct span *count)
{
    *count = (struct span){0};
    const char *bracket = span_find_char(text, '[');
    if (bracket && span_ends_with(text, SPAN("]"))) {
        *count = span_between(bracket + 1, span_end(text) - 1);
        text = span_trim_right(span_between(text.at, bracket));
    }
    const char *start = span_end(text);
    while (start > text.at && (is_word_char(start[-1]) || start[-1] == '.'))
        start--;
    *name = span_between(start, span_end(text));
    text = span_between(text.at, start);
    *type = span_trim(span_take_until(&text, '['));
}

/* Parses what follows "field:", as in "char comm[16]; offset:8; size:16; signed:0;". */
static bool parse_member(struct span line, uint8_t long_size, struct member *member)
{
    struct span type_name, name, count_text;
    cut_declaration(span_trim(span_take_until(&line, ';')), &type_name, &name, &count_text);
    uint64_t offset, size, is_signed;
    if (!name.size || !take_attribute(&line, SPAN("offset:"), &offset) ||
        !take_attribute(&line, SPAN("size:"), &size) || offset > LARGEST_PAGE || size > LARGEST_PAGE)
        return false;

    enum member_shape shape = !size                                    ? SHAPE_TAIL
                              : count_text.at || !is_number_size(size) ? SHAPE_ARRAY
                                                                       : SHAPE_NUMBER;
    if (size == 4 && span_take(&type_name, SPAN("__data_loc")))
        shape = SHAPE_DYNAMIC;
    else if (size == 4 && span_take(&type_name, SPAN("__rel_loc")))
        shape = SHAPE_RELATIVE;
    struct c_type type = c_type_named(type_name, long_size);
    /* Old kernels do not say, and what newer ones say of a dynamic array is not about its elements. */
    if (!take_attribute(&line, SPAN("signed:"), &is_signed) || shape >= SHAPE_DYNAMIC)
        is_signed = type.is_signed;

    int64_t count;
    uint64_t element = type.size;
    if (shape == SHAPE_NUMBER)
        element = size;
    else if (shape == SHAPE_ARRAY && count_text.at && parse_integer(count_text, &count) && count > 0)
        element = size % (uint64_t)count ? 0 : size / (uint64_t)count;
    if (!is_number_size(element) || size % element) {
        /* Anything else, such as a struct, is its bytes. */
        element = shape >= SHAPE_DYNAMIC && type.size ? type.size : 1;
        is_signed = element > 1 && is_signed;
    }
    /* A dynamic array with no type at all is how Linux 2.6.31 declares a string. */
    bool of_char = !type_name.size || (type.size == 1 && span_ends_with(type_name, SPAN("char")) &&
                                       !span_find(type_name, SPAN("unsigned")));
    *member = (struct member){name,
                              (uint32_t)offset,
                              (uint32_t)size,
                              (uint8_t)shape,
                              (uint8_t)element,
                              is_signed,
                              shape != SHAPE_NUMBER && element == 1 && of_char};
    return true;
}

static bool take_member_line(struct span *line)
{
    *line = span_trim_left(*line);
    return span_take(line, SPAN("field:")) || span_take(line, SPAN("field special:"));
}

const struct member *format_member(const struct format *format, struct span name)
{
    for (size_t i = format->member_count; i-- > 0;)
        if (span_equals(format->members[i].name, name))
            return &format->members[i];
    return NULL;
}

static bool take_heading(struct span *text, struct span *name, uint64_t *id)
{
    *name = span_take_until(text, '\n');
    struct span line = span_take_until(text, '\n');
    return span_take(name, SPAN("name: ")) && name->size && span_take(&line, SPAN("ID: ")) &&
           take_decimal(&line, id) && *id <= UINT16_MAX;
}

static enum format_role role_of(struct span name)
{
    static const char *const names[] = {
        [ROLE_PRINT] = "print",
        [ROLE_BPRINT] = "bprint",
        [ROLE_BPUTS] = "bputs",
        [ROLE_FUNCTION] = "function",
        [ROLE_GRAPH_ENTRY] = "funcgraph_entry",
        [ROLE_GRAPH_EXIT] = "funcgraph_exit",
        [ROLE_STACK] = "kernel_stack user_stack",
        [ROLE_RAW_DATA] = "raw_data",
    };
    for (enum format_role role = ROLE_PRINT; role < COUNT_OF(names); role++)
        if (is_one_of(name, names[role]))
            return role;
    return ROLE_ORDINARY;
}

static const struct member *common_number(const struct format *format, struct span name)
{
    for (size_t i = 0; i < format->common_count; i++)
        if (span_equals(format->members[i].name, name) && format->members[i].shape == SHAPE_NUMBER)
            return &format->members[i];
    return NULL;
}

static bool parse_members(struct format *format, struct span text)
{
    while (text.size) {
        struct span line = span_take_until(&text, '\n');
        if (!take_member_line(&line))
            continue;
        struct member *member = &format->members[format->member_count];
        if (!parse_member(line, format->long_size, member))
            return false;
        /* A stack is declared with eight frames, whatever its depth. */
        if (format->role == ROLE_STACK && member->shape == SHAPE_ARRAY) {
            member->shape = SHAPE_TAIL;
            member->size = 0;
        }
        if (format->fixed_size < member->offset + member->size)
            format->fixed_size = member->offset + member->size;
        if (format->common_count == format->member_count++ &&
            span_starts_with(member->name, SPAN("common_"))) {
            format->common_count++;
            format->common_size = format->fixed_size;
        }
    }
    format->pid = common_number(format, SPAN("common_pid"));
    format->flags = common_number(format, SPAN("common_flags"));
    return format->pid;
}

struct format *formats_parse(struct formats *formats, size_t id, struct job *job)
{
    struct format_slot *slot = &formats->by_id.items[id];
    struct format format = {
        .id = (uint16_t)id, .big_endian = formats->big_endian, .long_size = formats->long_size};
    struct span text = slot->text;
    uint64_t stated_id;
    if (!text.size || !take_heading(&text, &format.name, &stated_id))
        return NULL;
    format.role = slot->of_ftrace ? role_of(format.name) : ROLE_ORDINARY;
    const char *printing = span_find(text, SPAN("\nprint fmt:"));
    format.print_format =
        printing ? span_between(printing + strlen("\nprint fmt:"), span_end(text)) : SPAN("");
    text = span_between(text.at, printing ? printing : span_end(text));

    size_t count = 0;
    for (struct span rest = text; rest.size;) {
        struct span line = span_take_until(&rest, '\n');
        count += take_member_line(&line);
    }
    if (count <= MEMBER_LIMIT) {
        struct format *kept = arena_alloc(&formats->storage, sizeof *kept + count * sizeof *format.members);
        if (!kept) {
            job_no_memory(job);
            return NULL;
        }
        *kept = format;
        kept->members = (struct member *)(kept + 1);
        slot->format = parse_members(kept, text) ? kept : NULL;
    }
    slot->text.size = 0;
    return slot->format;
}

static bool index_system(struct formats *formats, struct cursor *cursor, bool of_ftrace, struct job *job)
{
    for (uint64_t count = cursor_number(cursor, 4); count && !cursor->overrun; count--) {
        struct span text = cursor_sized(cursor, 8), rest = text, name;
        uint64_t id;
        if (text.size > FORMAT_TEXT_LIMIT || !take_heading(&rest, &name, &id))
            continue;
        if (!VEC_EXTEND(&formats->by_id, id + 1))
            return job_no_memory(job);
        if (!formats->by_id.items[id].text.size)
            formats->by_id.items[id] = (struct format_slot){text, of_ftrace};
    }
    return true;
}

static bool index_part(struct formats *formats, struct container *container, enum part part, struct job *job)
{
    bool of_ftrace = part == PART_FTRACE_FORMATS;
    struct buffer *text = &formats->texts[of_ftrace];
    if (!container->parts[part].size)
        return true;
    if (!container_load(container, container->parts[part], text, job))
        return job_fail(job, "the trace.dat's event formats are truncated, corrupt or larger than %d MiB",
                        PART_LIMIT >> 20);
    struct cursor cursor = container_cursor(container, buffer_span(text));
    for (uint64_t systems = of_ftrace ? 1 : cursor_number(&cursor, 4); systems && !cursor.overrun;
         systems--) {
        if (!of_ftrace)
            cursor_string(&cursor);
        if (!index_system(formats, &cursor, of_ftrace, job))
            return false;
    }
    return !cursor.overrun ||
           container_flaw(container, PROBLEM_CORRUPT_DATA, "the list of event formats is cut short", job);
}

/* A page starts with a 64-bit time and a long, `commit`. Only the size of that varies. */
static bool read_page_layout(struct formats *formats, struct container *container, struct job *job)
{
    struct buffer *part = &formats->texts[0];
    if (!container_load(container, container->parts[PART_HEADERS], part, job))
        return header_damaged(job);
    struct cursor cursor = container_cursor(container, buffer_span(part));
    if (!span_equals(cursor_string(&cursor), SPAN("header_page")))
        return header_damaged(job);
    struct member member, commit = {0}, data = {0};
    for (struct span text = cursor_sized(&cursor, 8); text.size;) {
        struct span line = span_take_until(&text, '\n');
        if (!take_member_line(&line) || !parse_member(line, 8, &member))
            continue;
        if (span_equals(member.name, SPAN("commit")))
            commit = member;
        else if (span_equals(member.name, SPAN("data")))
            data = member;
    }
    formats->long_size = (uint8_t)commit.size;
    return (commit.offset == 8 && (commit.size == 4 || commit.size == 8) && data.offset == 8 + commit.size) ||
           job_fail(job, "the trace.dat's ring buffer pages have a layout that is not known");
}

bool formats_open(struct formats *formats, struct container *container, struct job *job)
{
    *formats = (struct formats){.big_endian = container->big_endian};
    return read_page_layout(formats, container, job) &&
           index_part(formats, container, PART_FTRACE_FORMATS, job) &&
           index_part(formats, container, PART_EVENT_FORMATS, job);
}

void formats_free(struct formats *formats)
{
    buffer_free(&formats->texts[0]);
    buffer_free(&formats->texts[1]);
    VEC_FREE(&formats->by_id);
    arena_free(&formats->storage);
}
