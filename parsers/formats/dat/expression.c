#include "parsers/formats/dat/expression.h"

#include "parsers/base/number.h"

/* Bounds our recursion and the library's. */
enum { DEPTH_LIMIT = 64 };

/* Every function that returns a node returns NULL to give up. */
struct parser {
    const struct format *format;
    struct span rest;
    unsigned depth;
    struct arena *arena;
    struct job *job;
};

static char next_char(struct parser *parser)
{
    while (parser->rest.size && (is_blank(*parser->rest.at) || *parser->rest.at == '\n'))
        parser->rest = span_skip(parser->rest, 1);
    return (char)(parser->rest.size ? *parser->rest.at : '\0');
}

static bool take(struct parser *parser, const char *token)
{
    return next_char(parser) == *token && span_take(&parser->rest, span_of(token));
}

static struct span take_word(struct parser *parser)
{
    next_char(parser);
    return span_take_word(&parser->rest);
}

static void *allocate(struct parser *parser, size_t size)
{
    void *memory = arena_alloc(parser->arena, size);
    if (!memory)
        job_no_memory(parser->job);
    return memory;
}

static struct node *make(struct parser *parser, struct node node)
{
    for (size_t i = 0; i < COUNT_OF(node.operands); i++)
        if (node.operands[i] && node.depth <= node.operands[i]->depth)
            node.depth = node.operands[i]->depth + 1;
    struct node *made = node.depth <= DEPTH_LIMIT ? allocate(parser, sizeof *made) : NULL;
    if (made)
        *made = node;
    return made;
}

static struct node *make_number(struct parser *parser, uint64_t value)
{
    return make(parser, (struct node){NODE_NUMBER, .value = value});
}

static struct node *combine(struct parser *parser, enum operation operation, struct node *left,
                            struct node *right)
{
    if (!left || !right)
        return NULL;
    if (left->kind != NODE_NUMBER || right->kind != NODE_NUMBER)
        return make(parser, (struct node){NODE_OPERATION, .value = operation, .operands = {left, right}});
    left->value = operation_apply(operation, left->value, right->value);
    return left;
}

static struct node *parse_expression(struct parser *parser);
static struct node *parse_unary(struct parser *parser);

static struct node *parse_number(struct parser *parser)
{
    struct span digits = take_word(parser);
    while ((digits.at[digits.size - 1] | 0x20) == 'u' || (digits.at[digits.size - 1] | 0x20) == 'l')
        digits.size--;
    uint64_t value = 0;
    if (span_take(&digits, SPAN("0x")) || span_take(&digits, SPAN("0X")))
        take_hex(&digits, &value);
    else if (*digits.at != '0')
        take_decimal(&digits, &value);
    else
        for (; digits.size && *digits.at >= '0' && *digits.at <= '7'; digits = span_skip(digits, 1))
            value = value * 8 + (uint64_t)(*digits.at - '0');
    return digits.size ? NULL : make_number(parser, value);
}

/* Consumes a quoted text, and those next to it. Writes it to `out` unless that is NULL. */
static size_t take_quoted(struct parser *parser, char quote, char *out)
{
    size_t size = 0;
    while (next_char(parser) == quote) {
        struct span rest = span_skip(parser->rest, 1);
        for (; rest.size && *rest.at != quote; rest = span_skip(rest, 1), size++) {
            bool escaped = rest.size > 1 && span_take_char(&rest, '\\');
            char c = *rest.at;
            if (out)
                out[size] = (char)(!escaped ? c : c == 'n' ? '\n' : c == 't' ? '\t' : c == '0' ? '\0' : c);
        }
        if (!span_take_char(&rest, quote))
            return SIZE_MAX;
        parser->rest = rest;
    }
    return size;
}

static struct node *parse_quoted(struct parser *parser, char quote)
{
    struct parser ahead = *parser;
    size_t size = take_quoted(&ahead, quote, NULL);
    char *text = size == SIZE_MAX ? NULL : allocate(parser, size + 1);
    if (!text)
        return NULL;
    take_quoted(parser, quote, text);
    if (quote == '"')
        return make(parser, (struct node){NODE_STRING, .text = {text, size}});
    return size == 1 ? make_number(parser, (uint8_t)*text) : NULL;
}

static struct node *parse_member(struct parser *parser, enum node_kind kind)
{
    const struct member *member = format_member(parser->format, take_word(parser));
    return member ? make(parser, (struct node){kind, .member = member}) : NULL;
}

/* Consumes "unsigned long *)" if that comes next. `*sure` tells it from a name in parentheses. */
static bool take_type(struct parser *parser, struct c_type *type, bool *sure)
{
    struct parser ahead = *parser;
    struct span first = take_word(&ahead);
    if (!first.size || is_digit(*first.at) || span_equals(first, SPAN("REC")))
        return false;
    *sure = span_ends_with(first, SPAN("_t"));
    while (take_word(&ahead).size)
        *sure = true;
    while (take(&ahead, "*"))
        *sure = true;
    struct span name = span_between(first.at, ahead.rest.at);
    if (!take(&ahead, ")"))
        return false;
    *type = c_type_named(name, parser->format->long_size);
    *sure |= type->size > 0;
    *parser = ahead;
    return true;
}

static struct node *parse_sizeof(struct parser *parser)
{
    struct c_type type;
    bool sure;
    if (take_type(parser, &type, &sure))
        return type.size ? make_number(parser, type.size) : NULL;
    struct node *operand = parse_expression(parser);
    if (!operand || !take(parser, ")"))
        return NULL;
    if (operand->kind == NODE_ELEMENT)
        return make_number(parser, operand->member->element_size);
    bool fixed = operand->kind == NODE_MEMBER && operand->member->shape <= SHAPE_ARRAY;
    return fixed ? make_number(parser, operand->member->size) : NULL;
}

static struct node *parse_argument(struct parser *parser)
{
    return take(parser, ",") ? parse_expression(parser) : NULL;
}

/* Parses `, { key, "name" }` any number of times. */
static bool parse_entries(struct parser *parser, struct node **link)
{
    while (take(parser, ",") && take(parser, "{")) {
        if (take(parser, "}"))
            continue;
        struct node *key = parse_expression(parser), *name = key ? parse_argument(parser) : NULL;
        *link = name && take(parser, "}") ? make(parser, (struct node){NODE_ENTRY, .operands = {key, name}})
                                          : NULL;
        if (!*link)
            return false;
        link = &(*link)->next;
    }
    return true;
}

static struct node *parse_call(struct parser *parser, struct span name)
{
    static const struct {
        const char *name;
        enum node_kind kind;
        size_t operands;
    } helpers[] = {
        {"str", NODE_MEMBER},           {"dynamic_array", NODE_MEMBER},
        {"sockaddr", NODE_MEMBER},      {"dynamic_array_len", NODE_SIZE},
        {"bitmask", NODE_BITMASK},      {"cpumask", NODE_BITMASK},
        {"flags", NODE_FLAGS, 2},       {"flags_u64", NODE_FLAGS, 2},
        {"symbolic", NODE_SYMBOLIC, 1}, {"symbolic_u64", NODE_SYMBOLIC, 1},
        {"hex", NODE_HEX, 2},           {"hex_str", NODE_HEX_STR, 2},
        {"array", NODE_ARRAY, 3},
    };
    if (span_equals(name, SPAN("sizeof")))
        return parse_sizeof(parser);
    if (span_equals(name, SPAN("__builtin_expect"))) {
        struct node *value = parse_expression(parser);
        return value && parse_argument(parser) && take(parser, ")") ? value : NULL;
    }
    if (!span_take(&name, SPAN("__get_rel_")) && !span_take(&name, SPAN("__get_")) &&
        !span_take(&name, SPAN("__print_")))
        return NULL;
    size_t which = 0;
    while (!span_equals(name, span_of(helpers[which].name)))
        if (++which == COUNT_OF(helpers))
            return NULL;

    struct node call = {helpers[which].kind};
    if (!helpers[which].operands) {
        struct node *array = parse_member(parser, call.kind);
        return array && array->member->shape >= SHAPE_DYNAMIC && take(parser, ")") ? array : NULL;
    }
    for (size_t i = 0; i < helpers[which].operands; i++) {
        call.operands[i] = i ? parse_argument(parser) : parse_expression(parser);
        if (!call.operands[i])
            return NULL;
    }
    if ((call.kind == NODE_FLAGS || call.kind == NODE_SYMBOLIC) && !parse_entries(parser, &call.operands[2]))
        return NULL;
    return take(parser, ")") ? make(parser, call) : NULL;
}

static struct node *parse_cast(struct parser *parser, struct c_type type)
{
    struct node *value = parse_unary(parser);
    if (!value || !type.size || type.size == 8)
        return value;
    /* On a 32-bit kernel a pointer to text or to an array has this size too, and must stay what it is. */
    if (value->kind == NODE_STRING ||
        (value->kind == NODE_MEMBER &&
         (value->member->shape != SHAPE_NUMBER ||
          (value->member->size == type.size && value->member->is_signed == type.is_signed))))
        return value;
    if (type.is_signed)
        return combine(parser, OPERATION_SIGN_EXTEND, value, make_number(parser, type.size));
    return combine(parser, OPERATION_AND, value, make_number(parser, (UINT64_C(1) << 8 * type.size) - 1));
}

static struct node *parse_parenthesis(struct parser *parser)
{
    struct parser start = *parser;
    struct c_type type;
    bool sure;
    if (take_type(parser, &type, &sure)) {
        char next = next_char(parser);
        if (sure || is_word_char(next) || next == '(' || next == '~')
            return parse_cast(parser, type);
    }
    *parser = start;
    struct node *inner = parse_expression(parser);
    return inner && take(parser, ")") ? inner : NULL;
}

static struct node *parse_primary(struct parser *parser)
{
    char next = next_char(parser);
    if (is_digit(next))
        return parse_number(parser);
    if (next == '"' || next == '\'')
        return parse_quoted(parser, next);
    if (take(parser, "("))
        return parse_parenthesis(parser);
    struct span word = take_word(parser);
    if (!word.size)
        return NULL;
    if (take(parser, "("))
        return parse_call(parser, word);
    if (span_equals(word, SPAN("true")) || span_equals(word, SPAN("false")))
        return make_number(parser, *word.at == 't');
    return make(parser, (struct node){NODE_NAME, .text = word});
}

static struct node *parse_postfix(struct parser *parser)
{
    /* A cast of an array would change the size of its elements, and has been dropped. */
    struct parser ahead = *parser;
    struct c_type type;
    bool sure, enclosed = take(&ahead, "(");
    bool recast = enclosed && take(&ahead, "(") && take_type(&ahead, &type, &sure);

    struct node *node = parse_primary(parser);
    if (node && node->kind == NODE_NAME && span_equals(node->text, SPAN("REC")) && take(parser, "->"))
        node = parse_member(parser, NODE_MEMBER);
    if (!node || !take(parser, "["))
        return node;
    struct node *index = parse_expression(parser);
    if (recast || !index || !take(parser, "]") || node->kind != NODE_MEMBER ||
        node->member->shape == SHAPE_NUMBER)
        return NULL;
    return make(parser, (struct node){NODE_ELEMENT, .member = node->member, .operands = {index}});
}

static struct node *parse_prefixed(struct parser *parser)
{
    if (take(parser, "-"))
        return combine(parser, OPERATION_MULTIPLY, parse_unary(parser), make_number(parser, UINT64_MAX));
    if (take(parser, "~"))
        return combine(parser, OPERATION_XOR, parse_unary(parser), make_number(parser, UINT64_MAX));
    if (take(parser, "!"))
        return combine(parser, OPERATION_EQUAL, parse_unary(parser), make_number(parser, 0));
    if (take(parser, "+"))
        return parse_unary(parser);
    if (take(parser, "&")) { /* for %pI4 and the like, which take the member itself */
        struct node *node = parse_unary(parser);
        return node && node->kind == NODE_MEMBER ? node : NULL;
    }
    return parse_postfix(parser);
}

static struct node *nested(struct parser *parser, struct node *(*parse)(struct parser *))
{
    if (parser->depth == 2 * DEPTH_LIMIT)
        return NULL;
    parser->depth++;
    struct node *node = parse(parser);
    parser->depth--;
    return node;
}

static struct node *parse_unary(struct parser *parser)
{
    return nested(parser, parse_prefixed);
}

static struct node *parse_binary(struct parser *parser, int lowest_precedence)
{
    struct node *left = parse_unary(parser);
    while (left && next_char(parser)) {
        struct span rest = parser->rest;
        enum operation operation;
        if (!operation_take(&rest, &operation) || operation_precedence(operation) < lowest_precedence)
            break;
        parser->rest = rest;
        left = combine(parser, operation, left, parse_binary(parser, operation_precedence(operation) + 1));
    }
    return left;
}

static struct node *parse_choice(struct parser *parser)
{
    struct node *test = parse_binary(parser, 0);
    if (!test || !take(parser, "?"))
        return test;
    struct node *yes = parse_expression(parser);
    struct node *no = yes && take(parser, ":") ? parse_expression(parser) : NULL;
    if (!no)
        return NULL;
    if (test->kind == NODE_NUMBER)
        return test->value ? yes : no;
    return make(parser, (struct node){NODE_CHOICE, .operands = {test, yes, no}});
}

static struct node *parse_expression(struct parser *parser)
{
    return nested(parser, parse_choice);
}

struct node *expression_parse(const struct format *format, struct arena *arena, struct job *job)
{
    struct parser parser = {format, format->print_format, .arena = arena, .job = job};
    struct node *first = parse_expression(&parser), *last = first;
    /* An event with no arguments ends in a bare comma on some kernels. */
    while (last && take(&parser, ",") && next_char(&parser))
        last = last->next = parse_expression(&parser);
    return last && !next_char(&parser) && first->kind == NODE_STRING && job->status == JOB_OK ? first : NULL;
}
