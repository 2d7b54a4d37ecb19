#include "parsers/tracefmt/evaluate.h"

#include "parsers/tracefmt/pointee.h"

static struct span bytes_of(struct evaluation *evaluation, const struct member *member)
{
    struct span bytes = SPAN("");
    evaluation->failed |= !member_bytes(evaluation->format, member, evaluation->record, &bytes);
    return bytes;
}

/* 0 past the end of the array. */
static uint64_t element_of(struct evaluation *evaluation, const struct node *node, uint64_t index)
{
    struct span bytes = bytes_of(evaluation, node->member);
    size_t size = node->type.size;
    if (index >= bytes.size || (index + 1) * size > bytes.size)
        return 0;
    return c_convert(load_number(bytes.at + index * size, size, evaluation->format->abi.big_endian),
                     node->type);
}

static uint64_t number_of(struct evaluation *evaluation, const struct node *node)
{
    const struct node *const *operands = node->operands;
    switch (node->kind) {
    case NODE_TEXT_START: {
        uint64_t start = lookup_text_start(evaluation->names, evaluation->job);
        evaluation->failed |= !start;
        return c_convert(start, node->type);
    }
    case NODE_MEMBER:
        return element_of(evaluation, node, 0);
    case NODE_SIZE:
        return bytes_of(evaluation, node->member).size;
    case NODE_ELEMENT:
        return element_of(evaluation, node, number_of(evaluation, operands[0]));
    case NODE_CAST:
        return c_convert(number_of(evaluation, operands[0]), node->type);
    case NODE_OPERATION:
        return operation_apply((enum operation)node->value, node->working, number_of(evaluation, operands[0]),
                               number_of(evaluation, operands[1]));
    case NODE_CHOICE:
        return c_convert(number_of(evaluation, operands[number_of(evaluation, operands[0]) ? 1 : 2]),
                         node->type);
    default:
        return node->value;
    }
}

uint64_t evaluate_number(struct evaluation *evaluation, const struct piece *piece)
{
    return c_convert(number_of(evaluation, piece->argument), piece->conversion.type);
}

static void append_flags(struct buffer *out, const struct node *call, uint64_t flags)
{
    size_t start = out->size;
    struct span separator = SPAN("");
    for (const struct entry_name *entry = call->entries; entry && flags && out->size - start <= PRINTED_LIMIT;
         entry = entry->next) {
        if ((flags & entry->key) != entry->key)
            continue;
        flags &= ~entry->key;
        buffer_append(out, separator);
        buffer_append(out, entry->name);
        separator = call->text;
    }
    if (flags) {
        buffer_append(out, separator);
        append_address(out, flags);
    }
}

static void append_symbolic(struct buffer *out, const struct node *call, uint64_t value)
{
    const struct entry_name *entry = call->entries;
    while (entry && entry->key != value)
        entry = entry->next;
    if (entry && entry->name.size)
        buffer_append(out, entry->name);
    else
        append_address(out, value);
}

/* A count is an int, and no more is printed than the array has. */
static size_t count_of(struct evaluation *evaluation, const struct node *node)
{
    return (uint32_t)number_of(evaluation, node);
}

static void append_array(struct evaluation *evaluation, const struct node *call, struct buffer *out)
{
    struct span bytes = bytes_of(evaluation, call->operands[0]->member);
    size_t count = count_of(evaluation, call->operands[1]), size = count_of(evaluation, call->operands[2]);
    if (!is_number_size(size)) {
        evaluation->failed = true;
        return;
    }
    buffer_append_char(out, '{');
    for (size_t i = 0; i < count && i < bytes.size / size; i++) {
        if (i)
            buffer_append_char(out, ',');
        append_address(out, load_number(bytes.at + i * size, size, evaluation->format->abi.big_endian));
    }
    buffer_append_char(out, '}');
}

/* A pointer to one of the kernel's own strings. */
static void append_constant(struct evaluation *evaluation, uint64_t address, struct buffer *out)
{
    address = c_convert(address, (struct c_type){evaluation->format->abi.long_size});
    struct span text = address ? lookup_string(evaluation->names, address, evaluation->job) : SPAN("(null)");
    if (text.at)
        buffer_append(out, text);
    else
        append_address(out, address);
}

static void append_text(struct evaluation *evaluation, const struct node *node, struct buffer *out)
{
    while (node->kind == NODE_CHOICE && !node->type.size)
        node = node->operands[number_of(evaluation, node->operands[0]) ? 1 : 2];
    if (node->type.size) {
        append_constant(evaluation, number_of(evaluation, node), out);
    } else if (node->kind == NODE_STRING) {
        buffer_append(out, node->text);
    } else if (node->kind == NODE_FLAGS || node->kind == NODE_SYMBOLIC) {
        uint64_t value = c_convert(number_of(evaluation, node->operands[0]), node->working);
        (node->kind == NODE_FLAGS ? append_flags : append_symbolic)(out, node, value);
    } else if (node->kind == NODE_HEX) {
        struct span bytes = bytes_of(evaluation, node->operands[0]->member);
        append_hex_bytes(out, span_front(bytes, count_of(evaluation, node->operands[1])), node->text);
    } else if (node->kind == NODE_ARRAY) {
        append_array(evaluation, node, out);
    } else if (node->kind == NODE_BITMASK) {
        struct span bytes = bytes_of(evaluation, node->member);
        append_bitmap(out, bytes, 8 * bytes.size, evaluation->format->abi);
    } else {
        buffer_append(out, until_nul(bytes_of(evaluation, node->member)));
    }
}

static void append_piece(struct evaluation *evaluation, const struct piece *piece, struct buffer *out)
{
    if (!piece->argument) {
        buffer_append_char(out, piece->conversion.kind == CONVERT_PERCENT ? '%' : '?');
        return;
    }
    struct conversion conversion = piece->conversion;
    if (piece->width)
        conversion_set_width(&conversion, (int32_t)number_of(evaluation, piece->width));
    if (piece->precision)
        conversion_set_precision(&conversion, (int32_t)number_of(evaluation, piece->precision));
    size_t start = out->size;
    switch (conversion.kind) {
    case CONVERT_STRING:
        append_text(evaluation, piece->argument, out);
        conversion_fit_text(out, start, &conversion);
        break;
    case CONVERT_SYMBOL:
        append_symbol(out, evaluation->names, evaluate_number(evaluation, piece),
                      evaluation->bare_symbols               ? SYMBOL_BARE
                      : conversion_shows_offset(&conversion) ? SYMBOL_WITH_OFFSET
                                                             : SYMBOL_WITH_MODULE,
                      evaluation->job);
        conversion_fit_text(out, start, &conversion);
        break;
    case CONVERT_POINTEE:
        if (!pointee_append(out, &conversion, bytes_of(evaluation, piece->argument->member),
                            evaluation->format->abi))
            evaluation->failed = true;
        break;
    default:
        conversion_append_number(out, &conversion, number_of(evaluation, piece->argument));
    }
}

void evaluate_pieces(struct evaluation *evaluation, const struct piece *pieces, size_t count,
                     struct buffer *out)
{
    size_t start = out->size, allowance = 5 * evaluation->record.size + PRINTED_LIMIT;
    for (size_t i = 0; i < count && !evaluation->failed; i++) {
        if (i)
            buffer_append(out, pieces[i].before);
        append_piece(evaluation, &pieces[i], out);
        evaluation->failed |= out->size - start > allowance;
    }
}
