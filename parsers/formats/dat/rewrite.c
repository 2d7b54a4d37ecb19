#include "parsers/formats/dat/rewrite.h"

#include "parsers/formats/dat/conversion.h"
#include "parsers/formats/dat/expression.h"

#include <inttypes.h>

enum { LITERAL_LIMIT = 4096, CONVERSION_LIMIT = 128 };

/* Every function that returns a bool returns false to give up. */
struct writer {
    const struct format *format;
    uintptr_t context;
    struct rewrite *result;
    struct buffer *out;
    bool guessing; /* a name whose value is unknown counts as 0 */
};

static bool put(struct writer *writer, const char *text)
{
    buffer_append(writer->out, span_of(text));
    return true;
}

static bool put_value(struct writer *writer, uint64_t value)
{
    buffer_printf(writer->out, "%" PRIu64, value);
    return true;
}

static bool put_member(struct writer *writer, const char *before, const struct member *member,
                       const char *after)
{
    buffer_printf(writer->out, "%sm%td%s", before, member - writer->format->members, after);
    return true;
}

static bool open_call(struct writer *writer, const char *function, uint64_t first_argument)
{
    buffer_printf(writer->out, "%s(%" PRIu64 ", ", function, first_argument);
    return true;
}

static bool open_member_call(struct writer *writer, const char *function, const struct member *member)
{
    return open_call(writer, function, writer->context) &&
           put_value(writer, (uint64_t)(member - writer->format->members)) && put(writer, ", ");
}

static bool is_plain(char c)
{
    return c >= ' ' && c <= '~' && c != '"' && c != '\\';
}

/* The library does not unescape a string that is an argument. */
static bool put_literal(struct writer *writer, const struct node *node)
{
    if (node->kind != NODE_STRING || node->text.size > LITERAL_LIMIT)
        return false;
    for (size_t i = 0; i < node->text.size; i++)
        if (!is_plain(node->text.at[i]) && node->text.at[i] != '\n')
            return false;
    put(writer, "\"");
    buffer_append(writer->out, node->text);
    return put(writer, "\"");
}

static bool put_size(struct writer *writer, const struct member *member)
{
    return member->shape >= SHAPE_DYNAMIC ? put_member(writer, "__get_dynamic_array_len(", member, ")")
                                          : put_value(writer, member->size);
}

static bool put_number(struct writer *writer, const struct node *node);

static bool put_choice(struct writer *writer, const struct node *node,
                       bool (*put_branch)(struct writer *, const struct node *))
{
    return put(writer, "(") && put_number(writer, node->operands[0]) && put(writer, " ? ") &&
           put_branch(writer, node->operands[1]) && put(writer, " : ") &&
           put_branch(writer, node->operands[2]) && put(writer, ")");
}

static bool put_operation(struct writer *writer, const struct node *node)
{
    if (node->value >= OPERATION_FIRST_OF_OURS)
        return open_call(writer, CALL_OPERATE, node->value) && put_number(writer, node->operands[0]) &&
               put(writer, ", ") && put_number(writer, node->operands[1]) && put(writer, ")");
    /* Without the cast, the library reads a * (b + c) as a * b + c. */
    return put(writer, "(") && put_number(writer, node->operands[0]) && put(writer, " ") &&
           put(writer, operation_spelling((enum operation)node->value)) && put(writer, " (u64)(") &&
           put_number(writer, node->operands[1]) && put(writer, "))");
}

static bool put_element(struct writer *writer, const struct member *member, const struct node *index)
{
    return open_member_call(writer, CALL_ELEMENT, member) &&
           (index ? put_number(writer, index) : put(writer, "0")) && put(writer, ")");
}

static bool put_number(struct writer *writer, const struct node *node)
{
    switch (node->kind) {
    case NODE_NUMBER:
        return put_value(writer, node->value);
    case NODE_NAME:
        return writer->guessing && put(writer, "0");
    case NODE_MEMBER:
        if (node->member->shape != SHAPE_NUMBER)
            return false;
        /* The library does not extend signs. */
        return node->member->is_signed && node->member->size < 8
                   ? put_element(writer, node->member, NULL)
                   : put_member(writer, "REC->", node->member, "");
    case NODE_SIZE:
        return put_size(writer, node->member);
    case NODE_ELEMENT:
        return put_element(writer, node->member, node->operands[0]);
    case NODE_OPERATION:
        return put_operation(writer, node);
    case NODE_CHOICE:
        return put_choice(writer, node, put_number);
    default:
        return false;
    }
}

static bool put_array(struct writer *writer, const struct node *node)
{
    if (node->kind != NODE_MEMBER || node->member->shape == SHAPE_TAIL)
        return false;
    return node->member->shape >= SHAPE_DYNAMIC
               ? put_member(writer, "__get_dynamic_array(", node->member, ")")
               : put_member(writer, "REC->", node->member, "");
}

/* Never prints more bytes than the array has. */
static bool put_hex(struct writer *writer, const struct node *call)
{
    return put(writer, call->kind == NODE_HEX ? "__print_hex(" : "__print_hex_str(") &&
           put_array(writer, call->operands[0]) && put(writer, ", ") &&
           open_call(writer, CALL_OPERATE, OPERATION_CLAMP) && put_number(writer, call->operands[1]) &&
           put(writer, ", ") && put_size(writer, call->operands[0]->member) && put(writer, "))");
}

/* The library's own __print_array ignores the file's byte order. */
static bool put_integers(struct writer *writer, const struct node *call)
{
    return call->operands[0]->kind == NODE_MEMBER &&
           open_member_call(writer, CALL_INTEGERS, call->operands[0]->member) &&
           put_number(writer, call->operands[1]) && put(writer, ", ") &&
           put_number(writer, call->operands[2]) && put(writer, ")");
}

static bool put_entries(struct writer *writer, const struct node *call)
{
    for (const struct node *entry = call->operands[2]; entry; entry = entry->next) {
        const struct node *key = entry->operands[0], *name = entry->operands[1];
        if (name->kind != NODE_STRING) /* a null pointer ends the table */
            break;
        /* Older kernels leave enumerators unresolved. These are the ones that the library knows. */
        bool known =
            key->kind == NODE_NAME && call->kind == NODE_SYMBOLIC &&
            (span_ends_with(key->text, SPAN("_SOFTIRQ")) || span_starts_with(key->text, SPAN("HRTIMER_")));
        if (!known && key->kind != NODE_NUMBER)
            continue;
        put(writer, ", {");
        if (known)
            buffer_append(writer->out, key->text);
        else
            put_value(writer, key->value);
        if (!(put(writer, ", ") && put_literal(writer, name) && put(writer, "}")))
            return false;
    }
    /* This changes no output, and keeps the table from being empty. */
    return put(writer, ", {0, \"0x0\"})");
}

static bool put_text(struct writer *writer, const struct node *node)
{
    switch (node->kind) {
    case NODE_STRING:
        return put_literal(writer, node);
    case NODE_CHOICE:
        return put_choice(writer, node, put_text);
    case NODE_FLAGS:
        return put(writer, "__print_flags(") && put_number(writer, node->operands[0]) && put(writer, ", ") &&
               put_literal(writer, node->operands[1]) && put_entries(writer, node);
    case NODE_SYMBOLIC:
        return put(writer, "__print_symbolic(") && put_number(writer, node->operands[0]) &&
               put_entries(writer, node);
    case NODE_HEX:
    case NODE_HEX_STR:
        return put_hex(writer, node);
    case NODE_ARRAY:
        return put_integers(writer, node);
    case NODE_BITMASK:
        return put_member(writer, "__get_bitmask(", node->member, ")");
    default:
        break;
    }
    if (node->kind == NODE_MEMBER && node->member->shape >= SHAPE_DYNAMIC)
        return put_member(writer, "__get_str(", node->member, ")");
    if (node->kind == NODE_MEMBER && node->member->shape != SHAPE_NUMBER)
        return put_member(writer, "REC->", node->member, "");
    writer->result->uses_constants = true;
    return open_call(writer, CALL_CONSTANT, writer->context) && put_number(writer, node) && put(writer, ")");
}

static bool put_pointer(struct writer *writer, const struct conversion *conversion, const struct node *node,
                        struct buffer *format)
{
    bool with_offset;
    if (conversion_is_symbol(conversion, &with_offset)) {
        writer->result->uses_symbols = true;
        buffer_append_char(format, 's');
        return open_call(writer, CALL_SYMBOL, writer->context) && put_number(writer, node) &&
               put(writer, with_offset ? ", 1)" : ", 0)");
    }
    if (conversion_is_address(conversion)) {
        /* The kernel prints a hash, so all that matters is that equal pointers look equal. */
        buffer_append(format, SPAN("#llx"));
        writer->guessing = true;
        bool understood = put_number(writer, node);
        writer->guessing = false;
        return understood;
    }
    buffer_append_char(format, 'p');
    buffer_append(format, conversion->suffix);
    if (node->kind != NODE_MEMBER)
        return false;
    bool dynamic = node->member->shape >= SHAPE_DYNAMIC;
    return (is_one_of(conversion->suffix, "IS ISc ISp ISpc") ||
            is_one_of(conversion->suffix,
                      dynamic ? "h hC hD hN" : "M MF MR m mR I4 i4 I6 I6c i6 U Ub UB Ul UL")) &&
           put_array(writer, node);
}

static bool put_amount(struct writer *writer, int amount, int limit, const struct node **argument,
                       struct buffer *format)
{
    if (amount >= 0)
        buffer_append_integer(format, amount);
    if (amount != AMOUNT_FROM_ARGUMENT)
        return true;
    const struct node *node = *argument;
    if (!node)
        return false;
    *argument = node->next;
    buffer_append_char(format, '*');
    return put(writer, ", ") && open_call(writer, CALL_OPERATE, OPERATION_CLAMP) &&
           put_number(writer, node) && put(writer, ", ") && put_value(writer, (uint64_t)limit) &&
           put(writer, ")");
}

/* Appends the conversion to `format`, and the arguments that it takes to the writer. */
static bool put_conversion(struct writer *writer, const struct conversion *conversion,
                           const struct node **argument, struct buffer *format)
{
    if (conversion->letter == '%') {
        buffer_append(format, SPAN("%%"));
        return true;
    }
    /* The library takes neither two stars nor these flags, and prints %ph with a width only from a star. */
    if ((conversion->width == AMOUNT_FROM_ARGUMENT && conversion->precision == AMOUNT_FROM_ARGUMENT) ||
        span_find_char(conversion->flags, '+') || span_find_char(conversion->flags, ' ') ||
        (span_starts_with(conversion->suffix, SPAN("h")) && conversion->width != AMOUNT_FROM_ARGUMENT))
        return false;
    buffer_append_char(format, '%');
    buffer_append(format, conversion->flags);
    if (!put_amount(writer, conversion->width, WIDTH_LIMIT, argument, format))
        return false;
    if (conversion->precision != AMOUNT_ABSENT)
        buffer_append_char(format, '.');
    int longest = conversion->letter == 's' ? PRECISION_LIMIT : WIDTH_LIMIT;
    if (!put_amount(writer, conversion->precision, longest, argument, format) || !*argument)
        return false;

    const struct node *node = *argument;
    *argument = node->next;
    put(writer, ", ");
    if (conversion->letter == 'p')
        return put_pointer(writer, conversion, node, format);
    if (conversion->letter == 's' || conversion->letter == 'c') {
        buffer_append_char(format, 's');
        return conversion->letter == 's'
                   ? put_text(writer, node)
                   : put(writer, CALL_CHARACTER "(") && put_number(writer, node) && put(writer, ")");
    }
    static const char *const modifiers[] = {[1] = "hh", [2] = "h", [4] = "", [8] = "ll"};
    buffer_printf(format, "%s%c", modifiers[conversion->size], conversion->letter);
    return put_number(writer, node);
}

static bool put_arguments(struct writer *writer, const struct node *string, struct buffer *format)
{
    const struct node *argument = string->next;
    size_t conversions = 0;
    if (string->text.size > LITERAL_LIMIT)
        return false;
    for (struct span rest = string->text; rest.size;) {
        char c = *rest.at;
        rest = span_skip(rest, 1);
        struct conversion conversion;
        if (c == '%') {
            if (++conversions > CONVERSION_LIMIT ||
                !conversion_take(&rest, writer->format->long_size, &conversion) ||
                !put_conversion(writer, &conversion, &argument, format))
                return false;
        } else if (c == '\n' || c == '\t' || c == '"') {
            buffer_append(format, c == '\n' ? SPAN("\\n") : c == '\t' ? SPAN("\\t") : SPAN("\\\""));
        } else if (is_plain(c)) {
            buffer_append_char(format, c);
        } else {
            return false;
        }
    }
    return true;
}

static void declare_members(struct buffer *out, const struct format *format)
{
    static const char *const types[] = {
        [SHAPE_NUMBER] = "u64",
        [SHAPE_ARRAY] = "char",
        [SHAPE_TAIL] = "char",
        [SHAPE_DYNAMIC] = "__data_loc char[]",
        [SHAPE_RELATIVE] = "__rel_loc char[]",
    };
    buffer_printf(out, "name: event\nID: %u\nformat:\n", format->id);
    buffer_append(out, SPAN("\tfield:u16 common_type;\toffset:0;\tsize:2;\tsigned:0;\n\n"));
    for (size_t i = 0; i < format->member_count; i++) {
        const struct member *member = &format->members[i];
        buffer_printf(out, "\tfield:%s m%zu%s;\toffset:%" PRIu32 ";\tsize:%" PRIu32 ";\tsigned:0;\n",
                      types[member->shape], i,
                      member->shape == SHAPE_ARRAY || member->shape == SHAPE_TAIL ? "[]" : "", member->offset,
                      member->size);
    }
}

bool rewrite_format(struct rewrite *result, const struct format *format, const void *context, struct job *job)
{
    *result = (struct rewrite){0};
    struct arena nodes = {0};
    struct buffer arguments = {0};
    struct writer writer = {format, (uintptr_t)context, result, &arguments};
    const struct node *string = expression_parse(format, &nodes, job);

    declare_members(&result->text, format);
    buffer_append(&result->text, SPAN("\nprint fmt: \""));
    bool understood = string && put_arguments(&writer, string, &result->text);
    buffer_append_char(&result->text, '"');
    buffer_append(&result->text, buffer_span(&arguments));
    if (arguments.failed || result->text.failed)
        understood = job_no_memory(job);
    buffer_free(&arguments);
    arena_free(&nodes);
    return understood;
}
