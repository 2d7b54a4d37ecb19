#include "parsers/tracefmt/node.h"

void *node_allocate(struct node_maker *maker, size_t size)
{
    void *memory = arena_alloc(maker->arena, size);
    if (!memory)
        job_no_memory(maker->job);
    return memory;
}

const struct node *node_make(struct node_maker *maker, struct node node)
{
    node.cost++;
    for (size_t i = 0; i < COUNT_OF(node.operands) && node.operands[i]; i++) {
        const struct node *operand = node.operands[i];
        if (operand->kind == NODE_UNKNOWN)
            return operand;
        if (node.depth <= operand->depth)
            node.depth = operand->depth + 1;
        node.cost += operand->cost;
        node.lacks_names |= operand->lacks_names;
        if (!node.member)
            node.member = operand->member;
        node.several_members |=
            operand->several_members || (operand->member && operand->member != node.member);
    }
    if (node.depth > DEPTH_LIMIT || node.cost > COST_LIMIT)
        return NULL;
    struct node *made = node_allocate(maker, sizeof *made);
    if (made)
        *made = node;
    return made;
}

const struct node *node_constant(struct node_maker *maker, uint64_t value, struct c_type type)
{
    return node_make(maker, (struct node){NODE_CONSTANT, type, .value = c_convert(value, type)});
}

static struct c_type element_type(const struct member *member)
{
    return (struct c_type){member->element_size, member->is_signed};
}

const struct node *node_member(struct node_maker *maker, const struct member *member)
{
    if (!member)
        return NULL;
    struct c_type type = member->shape == SHAPE_NUMBER ? element_type(member) : (struct c_type){0};
    return node_make(maker, (struct node){NODE_MEMBER, type, .member = member});
}

static bool is_number(const struct node *node)
{
    return node && node->type.size;
}

const struct node *node_element(struct node_maker *maker, const struct node *array, const struct node *index)
{
    if (!array || !is_number(index) || array->kind == NODE_UNKNOWN)
        return is_number(index) ? array : NULL;
    if (!node_is_array(array))
        return NULL;
    struct c_type type = array->working.size ? array->working : element_type(array->member);
    if (array->is_typed_pointer && !array->working.size)
        return NULL;
    return node_make(maker, (struct node){NODE_ELEMENT, type, .member = array->member, .operands = {index}});
}

const struct node *node_cast(struct node_maker *maker, const struct node *operand, struct span type_name)
{
    if (!operand)
        return NULL;
    uint8_t long_size = maker->format->abi.long_size;
    struct c_type type = c_type_named(type_name, long_size);
    bool is_pointer = span_find_char(type_name, '*');
    struct span target = span_trim(span_take_until(&type_name, '*'));
    struct c_type pointee = c_type_named(target, long_size);
    if (is_pointer && node_is_array(operand)) {
        /* The same bytes, with other elements. */
        struct node array = *operand;
        array.working = pointee;
        array.is_typed_pointer = true;
        return node_make(maker, array);
    }
    /* A type that we do not know is taken for one that holds the value, as the kernel's bitwise types do. */
    if (!type.size || !is_number(operand))
        return operand;
    if (!is_pointer && is_one_of(target, "bool _Bool"))
        return node_operation(maker, OPERATION_UNEQUAL, operand, node_constant(maker, 0, C_INT));
    if (operand->kind == NODE_CONSTANT && !is_pointer)
        return node_constant(maker, operand->value, type);
    struct node cast = {NODE_CAST, type, .operands = {operand}};
    if (operand->kind == NODE_CONSTANT)
        cast = (struct node){NODE_CONSTANT, type, .value = c_convert(operand->value, type)};
    cast.is_typed_pointer = is_pointer && pointee.size != 1 && !span_ends_with(target, SPAN("void"));
    return node_make(maker, cast);
}

const struct node *node_operation(struct node_maker *maker, enum operation operation, const struct node *left,
                                  const struct node *right)
{
    if (!is_number(left) || !is_number(right))
        return NULL;
    if ((operation == OPERATION_ADD || operation == OPERATION_SUBTRACT) &&
        (left->is_typed_pointer || right->is_typed_pointer))
        return node_make(maker, (struct node){NODE_UNKNOWN, C_INT});
    struct c_type working = operation_working_type(operation, left->type, right->type);
    struct c_type type = operation_result_type(operation, working);
    if (left->kind == NODE_CONSTANT && right->kind == NODE_CONSTANT)
        return node_constant(maker, operation_apply(operation, working, left->value, right->value), type);
    return node_make(
        maker, (struct node){NODE_OPERATION, type, working, .value = operation, .operands = {left, right}});
}

const struct node *node_choice(struct node_maker *maker, const struct node *test, const struct node *yes,
                               const struct node *no)
{
    if (!is_number(test) || !yes || !no)
        return NULL;
    struct node choice = {NODE_CHOICE, .operands = {test, yes, no}};
    if (is_number(yes) && is_number(no))
        choice.type = c_common_type(yes->type, no->type);
    if (test->kind != NODE_CONSTANT)
        return node_make(maker, choice);
    const struct node *chosen = test->value ? yes : no;
    if (!choice.type.size)
        return chosen;
    return chosen->kind == NODE_CONSTANT
               ? node_constant(maker, chosen->value, choice.type)
               : node_make(maker, (struct node){NODE_CAST, choice.type, .operands = {chosen}});
}
