#include "parsers/tracefmt/expression.h"

#include "parsers/tracefmt/enumerators.h"
#include "parsers/tracefmt/tokens.h"

/* A variable of a statement expression, which is what the kernel's min() and max() expand to. */
struct variable {
    struct span name;
    const struct node *value;
};

/* Every function that returns a node returns NULL to give up. */
struct parser {
    struct node_maker *maker;
    struct span rest;
    unsigned depth;
    struct variable variables[16];
    size_t variable_count;
};

static const struct node *parse_expression(struct parser *parser);
static const struct node *parse_unary(struct parser *parser);

static bool take(struct parser *parser, const char *token)
{
    return token_take(&parser->rest, token);
}

static struct c_type unsigned_long(const struct parser *parser)
{
    return (struct c_type){parser->maker->format->abi.long_size};
}

static const struct node *make_int(struct parser *parser, int value)
{
    return node_constant(parser->maker, (uint64_t)value, C_INT);
}

static const struct node *parse_quoted(struct parser *parser, char quote)
{
    struct span ahead = parser->rest;
    size_t size = token_take_quoted(&ahead, quote, NULL);
    char *text = size == SIZE_MAX ? NULL : node_allocate(parser->maker, size + 1);
    if (!text)
        return NULL;
    token_take_quoted(&parser->rest, quote, text);
    if (quote == '"')
        return node_make(parser->maker,
                         (struct node){NODE_STRING, .text = until_nul((struct span){text, size})});
    return size == 1 ? make_int(parser, (uint8_t)*text) : NULL;
}

/* What follows "REC->". */
static const struct node *parse_member(struct parser *parser)
{
    const struct event_format *format = parser->maker->format;
    struct span name = token_take_word(&parser->rest);
    while (span_take_char(&parser->rest, '.'))
        name = span_between(name.at, span_end(span_take_word(&parser->rest)));
    const struct member *member = format_member(format, name);
    /* Every record starts with the struct `ent`, whose members a format lists as the common ones. */
    if (!member && span_take(&name, SPAN("ent.")))
        for (size_t i = 0; i < format->common_count; i++)
            if (span_equals(span_skip(format->members[i].name, strlen("common_")), name))
                member = &format->members[i];
    return node_member(parser->maker, member);
}

/* Consumes "unsigned long *)" if that comes next. `*sure` tells it from a name in parentheses. */
static bool take_type(struct parser *parser, struct span *name, bool *sure)
{
    struct span ahead = parser->rest, first = token_take_word(&ahead);
    if (!first.size || is_digit(*first.at) || span_equals(first, SPAN("REC")))
        return false;
    *sure = span_ends_with(first, SPAN("_t"));
    while (token_take_word(&ahead).size)
        *sure = true;
    while (token_take(&ahead, "*"))
        *sure = true;
    *name = span_between(first.at, ahead.at);
    if (!token_take(&ahead, ")"))
        return false;
    *sure |= c_type_named(*name, unsigned_long(parser).size).size > 0;
    parser->rest = ahead;
    return true;
}

static const struct node *parse_sizeof(struct parser *parser)
{
    struct span type_name;
    bool sure;
    size_t size = 0;
    if (take_type(parser, &type_name, &sure)) {
        size = c_type_named(type_name, unsigned_long(parser).size).size;
    } else {
        const struct node *operand = parse_expression(parser);
        if (!operand || operand->kind == NODE_UNKNOWN || !take(parser, ")"))
            return NULL;
        size = node_is_array(operand) && operand->member->shape == SHAPE_ARRAY ? operand->member->size
                                                                               : operand->type.size;
    }
    return size ? node_constant(parser->maker, size, unsigned_long(parser)) : NULL;
}

static const struct node *parse_next_argument(struct parser *parser)
{
    return take(parser, ",") ? parse_expression(parser) : NULL;
}

static const struct node *parse_next_number(struct parser *parser)
{
    const struct node *node = parse_next_argument(parser);
    return node && node->type.size ? node : NULL;
}

/* Parses `, { key, "name" }` any number of times. An entry whose key is not known is left out. */
static bool parse_entries(struct parser *parser, struct node *call)
{
    const struct entry_name **link = &call->entries;
    bool by_position = false, ended = false;
    for (uint64_t position = 0; take(parser, ",") && take(parser, "{"); position++) {
        if (take(parser, "}"))
            continue;
        struct span ahead = parser->rest;
        by_position |= !position && enumerator_starts_whole_list(token_take_word(&ahead));
        const struct node *key = parse_expression(parser), *name = key ? parse_next_argument(parser) : NULL;
        if (!name || !take(parser, "}"))
            return false;
        ended |= name->kind != NODE_STRING; /* a null pointer */
        bool known = by_position || key->kind == NODE_CONSTANT;
        call->lacks_names |= !ended && !known;
        if (ended || !known)
            continue;
        struct entry_name *entry = node_allocate(parser->maker, sizeof *entry);
        if (!entry)
            return false;
        *entry =
            (struct entry_name){c_convert(by_position ? position : key->value, call->working), name->text};
        *link = entry;
        link = &entry->next;
        call->cost++;
    }
    return true;
}

static const struct node *parse_named_values(struct parser *parser, enum node_kind kind, struct c_type keys)
{
    struct node call = {kind, .working = keys, .operands = {parse_expression(parser)}};
    if (!call.operands[0] || !call.operands[0]->type.size)
        return NULL;
    if (kind == NODE_FLAGS) {
        const struct node *separator = parse_next_argument(parser);
        if (!separator || (separator->kind != NODE_STRING && separator->kind != NODE_CONSTANT))
            return NULL;
        call.text = separator->text;
    }
    return parse_entries(parser, &call) ? node_make(parser->maker, call) : NULL;
}

static const struct node *parse_dynamic_array(struct parser *parser)
{
    const struct member *member = format_member(parser->maker->format, token_take_word(&parser->rest));
    return member && member->shape >= SHAPE_DYNAMIC ? node_member(parser->maker, member) : NULL;
}

static const struct node *make_size(struct parser *parser, const struct node *array)
{
    return array ? node_make(parser->maker, (struct node){NODE_SIZE, {4}, .member = array->member}) : NULL;
}

/* What follows "__get_NAME(". */
static const struct node *parse_getter(struct parser *parser, struct span name)
{
    const struct node *array = parse_dynamic_array(parser);
    if (!array || is_one_of(name, "str dynamic_array sockaddr"))
        return array;
    if (is_one_of(name, "bitmask cpumask"))
        return node_make(parser->maker, (struct node){NODE_BITMASK, .member = array->member});
    return span_equals(name, SPAN("dynamic_array_len")) ? make_size(parser, array) : NULL;
}

static const struct node *parse_array_printer(struct parser *parser, struct span name)
{
    bool whole = span_equals(name, SPAN("dynamic_array"));
    const struct node *array = whole ? parse_dynamic_array(parser) : parse_expression(parser);
    if (!array || array->kind != NODE_MEMBER)
        return NULL;
    /* No more is printed than the array has, so its size will do for a count. */
    struct node call = {NODE_ARRAY,
                        .operands = {array, whole ? make_size(parser, array) : parse_next_number(parser)}};
    if (is_one_of(name, "hex hex_str")) {
        call.kind = NODE_HEX;
        call.text = span_equals(name, SPAN("hex")) ? SPAN(" ") : SPAN("");
    } else {
        call.operands[2] = parse_next_number(parser);
    }
    return call.operands[1] && (call.kind == NODE_HEX || call.operands[2]) ? node_make(parser->maker, call)
                                                                           : NULL;
}

/* What follows "__print_NAME(". */
static const struct node *parse_printer(struct parser *parser, struct span name)
{
    struct c_type u64 = {8}, keys = span_ends_with(name, SPAN("_u64")) ? u64 : unsigned_long(parser);
    if (is_one_of(name, "flags flags_u64"))
        return parse_named_values(parser, NODE_FLAGS, keys);
    if (is_one_of(name, "symbolic symbolic_u64"))
        return parse_named_values(parser, NODE_SYMBOLIC, keys);
    if (is_one_of(name, "hex hex_str array dynamic_array"))
        return parse_array_printer(parser, name);
    if (!is_one_of(name, "ns_to_secs ns_without_secs"))
        return NULL;
    const struct node *time = parse_expression(parser);
    return node_operation(parser->maker,
                          span_equals(name, SPAN("ns_to_secs")) ? OPERATION_DIVIDE : OPERATION_REMAINDER,
                          time, node_constant(parser->maker, 1000000000, u64));
}

static const struct node *parse_call(struct parser *parser, struct span name)
{
    if (span_equals(name, SPAN("sizeof")))
        return parse_sizeof(parser);
    const struct node *result = NULL;
    if (span_take(&name, SPAN("__get_rel_")) || span_take(&name, SPAN("__get_"))) {
        result = parse_getter(parser, name);
    } else if (span_take(&name, SPAN("__print_"))) {
        result = parse_printer(parser, name);
    } else if (span_equals(name, SPAN("__builtin_expect"))) {
        result = parse_expression(parser);
        result = result && parse_next_argument(parser) ? result : NULL;
    }
    return result && take(parser, ")") ? result : NULL;
}

/* Consumes "int name =" if that comes next. */
static bool take_declaration(struct parser *parser, struct span *type_name, struct span *name)
{
    struct span ahead = parser->rest;
    *type_name = token_take_word(&ahead);
    *name = token_take_word(&ahead);
    for (struct span word = token_take_word(&ahead); word.size; word = token_take_word(&ahead)) {
        *type_name = span_between(type_name->at, span_end(*name));
        *name = word;
    }
    if (!name->size || !token_take(&ahead, "="))
        return false;
    parser->rest = ahead;
    return true;
}

/* What follows "({": declarations, and then the value. */
static const struct node *parse_statements(struct parser *parser)
{
    size_t outer_count = parser->variable_count;
    for (struct span type_name, name; take_declaration(parser, &type_name, &name);) {
        const struct node *value = node_cast(parser->maker, parse_expression(parser), type_name);
        if (!value || !take(parser, ";") || parser->variable_count == COUNT_OF(parser->variables))
            return NULL;
        parser->variables[parser->variable_count++] = (struct variable){name, value};
    }
    const struct node *result = parse_expression(parser);
    parser->variable_count = outer_count;
    return result && take(parser, ";") && take(parser, "}") ? result : NULL;
}

static const struct node *parse_parenthesis(struct parser *parser)
{
    struct span start = parser->rest, type_name;
    bool sure;
    if (take_type(parser, &type_name, &sure)) {
        char next = token_peek(&parser->rest);
        if (sure || is_word_char(next) || next == '(' || next == '~')
            return node_cast(parser->maker, parse_unary(parser), type_name);
    }
    parser->rest = start;
    const struct node *inner = take(parser, "{") ? parse_statements(parser) : parse_expression(parser);
    return inner && take(parser, ")") ? inner : NULL;
}

static const struct node *resolve_name(struct parser *parser, struct span name)
{
    for (size_t i = parser->variable_count; i-- > 0;)
        if (span_equals(parser->variables[i].name, name))
            return parser->variables[i].value;
    if (span_equals(name, SPAN("_stext")))
        return node_make(parser->maker, (struct node){NODE_TEXT_START, unsigned_long(parser)});
    uint64_t value;
    return enumerator_value(name, &value) ? node_constant(parser->maker, value, C_INT)
                                          : node_make(parser->maker, (struct node){NODE_UNKNOWN, C_INT});
}

static const struct node *parse_primary(struct parser *parser)
{
    char next = token_peek(&parser->rest);
    if (is_digit(next)) {
        uint64_t value;
        struct c_type type;
        return token_take_integer(&parser->rest, unsigned_long(parser).size, &value, &type)
                   ? node_constant(parser->maker, value, type)
                   : NULL;
    }
    if (next == '"' || next == '\'')
        return parse_quoted(parser, next);
    if (take(parser, "REC->") || take(parser, "(REC)->"))
        return parse_member(parser);
    if (take(parser, "("))
        return parse_parenthesis(parser);
    struct span word = token_take_word(&parser->rest);
    if (!word.size)
        return NULL;
    return take(parser, "(") ? parse_call(parser, word) : resolve_name(parser, word);
}

static const struct node *parse_postfix(struct parser *parser)
{
    const struct node *node = parse_primary(parser);
    if (!node || !take(parser, "["))
        return node;
    node = node_element(parser->maker, node, parse_expression(parser));
    return take(parser, "]") ? node : NULL;
}

static const struct node *apply_to_next(struct parser *parser, enum operation operation, int right)
{
    const struct node *left = parse_unary(parser);
    return node_operation(parser->maker, operation, left, make_int(parser, right));
}

static const struct node *parse_prefixed(struct parser *parser)
{
    if (take(parser, "-"))
        return apply_to_next(parser, OPERATION_MULTIPLY, -1);
    if (take(parser, "~"))
        return apply_to_next(parser, OPERATION_XOR, -1);
    if (take(parser, "!"))
        return apply_to_next(parser, OPERATION_EQUAL, 0);
    if (take(parser, "+"))
        return parse_unary(parser);
    if (take(parser, "*")) {
        const struct node *array = parse_unary(parser);
        return node_element(parser->maker, array, make_int(parser, 0));
    }
    if (take(parser, "&")) { /* for %pI4 and the like, which take the member itself */
        const struct node *node = parse_unary(parser);
        return node && (node->kind == NODE_MEMBER || node->kind == NODE_UNKNOWN) ? node : NULL;
    }
    return parse_postfix(parser);
}

static const struct node *nested(struct parser *parser, const struct node *(*parse)(struct parser *))
{
    if (parser->depth == 2 * DEPTH_LIMIT)
        return NULL;
    parser->depth++;
    const struct node *node = parse(parser);
    parser->depth--;
    return node;
}

static const struct node *parse_unary(struct parser *parser)
{
    return nested(parser, parse_prefixed);
}

static const struct node *parse_binary(struct parser *parser, int lowest_precedence)
{
    const struct node *left = parse_unary(parser);
    while (left && token_peek(&parser->rest)) {
        struct span rest = parser->rest;
        enum operation operation;
        if (!operation_take(&rest, &operation) || operation_precedence(operation) < lowest_precedence)
            break;
        parser->rest = rest;
        left = node_operation(parser->maker, operation, left,
                              parse_binary(parser, operation_precedence(operation) + 1));
    }
    return left;
}

static const struct node *parse_choice(struct parser *parser)
{
    const struct node *test = parse_binary(parser, 0);
    if (!test || !take(parser, "?"))
        return test;
    const struct node *yes = token_peek(&parser->rest) == ':' ? test : parse_expression(parser);
    return node_choice(parser->maker, test, yes, yes && take(parser, ":") ? parse_expression(parser) : NULL);
}

static const struct node *parse_expression(struct parser *parser)
{
    return nested(parser, parse_choice);
}

const struct node *expression_take(struct span *text, struct node_maker *maker)
{
    struct span start = *text;
    token_skip_argument(text);
    struct parser parser = {maker, span_between(start.at, text->at)};
    const struct node *node = parse_expression(&parser);
    return token_peek(&parser.rest) ? NULL : node;
}
