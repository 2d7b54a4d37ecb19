#include "parsers/tracefmt/event_format.h"

#include "parsers/base/number.h"

static bool take_attribute(struct span *line, struct span label, uint64_t *value)
{
    *line = span_trim_left(*line);
    return span_take(line, label) && take_decimal(line, value) && span_take_char(line, ';');
}

/* Splits "type name[count]" or "__data_loc type[] name". */
static void split_declaration(struct span text, struct span *type, struct span *name, struct span *count)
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
    split_declaration(span_trim(span_take_until(&line, ';')), &type_name, &name, &count_text);
    uint64_t offset, size, is_signed;
    if (!name.size || !take_attribute(&line, SPAN("offset:"), &offset) ||
        !take_attribute(&line, SPAN("size:"), &size) || offset > RECORD_LIMIT || size > RECORD_LIMIT)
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

const struct member *format_member(const struct event_format *format, struct span name)
{
    for (size_t i = format->member_count; i-- > 0;)
        if (span_equals(format->members[i].name, name))
            return &format->members[i];
    return NULL;
}

bool format_take_heading(struct span *text, struct span *name, uint64_t *id)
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
        [ROLE_GRAPH_ENTRY] = "funcgraph_entry fgraph_retaddr_entry",
        [ROLE_GRAPH_EXIT] = "funcgraph_exit",
        [ROLE_STACK] = "kernel_stack user_stack",
        [ROLE_RAW_DATA] = "raw_data",
    };
    for (enum format_role role = ROLE_PRINT; role < COUNT_OF(names); role++)
        if (is_one_of(name, names[role]))
            return role;
    return ROLE_ORDINARY;
}

static const struct member *common_number(const struct event_format *format, struct span name)
{
    for (size_t i = 0; i < format->common_count; i++)
        if (span_equals(format->members[i].name, name) && format->members[i].shape == SHAPE_NUMBER)
            return &format->members[i];
    return NULL;
}

static bool lies_at(const struct member *member, uint32_t offset, uint32_t size)
{
    return member && member->offset == offset && member->size == size;
}

static bool parse_members(struct event_format *format, struct span text)
{
    while (text.size) {
        struct span line = span_take_until(&text, '\n');
        if (!take_member_line(&line))
            continue;
        struct member *member = &format->members[format->member_count];
        if (!parse_member(line, format->abi.long_size, member))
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
    format->has_usual_start = !format->abi.big_endian && lies_at(format->pid, USUAL_PID_OFFSET, 4) &&
                              lies_at(format->flags, USUAL_FLAGS_OFFSET, 1);
    return format->pid;
}

bool format_parse(struct event_format *format, struct span text, bool of_ftrace, struct abi abi,
                  struct arena *arena, struct job *job)
{
    *format = (struct event_format){.abi = abi};
    uint64_t id;
    if (!format_take_heading(&text, &format->name, &id))
        return false;
    format->role = of_ftrace ? role_of(format->name) : ROLE_ORDINARY;
    const char *printing = span_find(text, SPAN("\nprint fmt:"));
    format->print_fmt = printing ? span_between(printing + strlen("\nprint fmt:"), span_end(text)) : SPAN("");
    text = span_between(text.at, printing ? printing : span_end(text));

    size_t count = 0;
    for (struct span rest = text; rest.size;) {
        struct span line = span_take_until(&rest, '\n');
        count += take_member_line(&line);
    }
    if (!count || count > MEMBER_LIMIT)
        return false;
    format->members = arena_alloc(arena, count * sizeof *format->members);
    return format->members ? parse_members(format, text) : job_no_memory(job);
}

/* A page starts with a 64-bit time and a long, `commit`. Only the size of that varies. */
uint8_t long_size_of_pages(struct span header_page)
{
    struct member member, commit = {0}, data = {0};
    while (header_page.size) {
        struct span line = span_take_until(&header_page, '\n');
        if (!take_member_line(&line) || !parse_member(line, 8, &member))
            continue;
        if (span_equals(member.name, SPAN("commit")))
            commit = member;
        else if (span_equals(member.name, SPAN("data")))
            data = member;
    }
    bool known =
        commit.offset == 8 && (commit.size == 4 || commit.size == 8) && data.offset == 8 + commit.size;
    return known ? (uint8_t)commit.size : 0;
}
