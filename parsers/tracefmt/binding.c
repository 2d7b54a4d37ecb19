#include "parsers/tracefmt/binding.h"

static const struct member *member_for(const struct event_format *format, const struct field *field)
{
    const struct member *member = NULL;
    for (struct span names = span_of(field->raw ? field->raw : field->name); names.size && !member;)
        member = format_member(format, span_take_until(&names, '|'));
    return member;
}

/* Describes one number of an array as a member of its own. NULL if there is no such number. */
static const struct member *element_of(const struct member *array, unsigned position, struct member *element)
{
    *element = *array;
    element->shape = SHAPE_NUMBER;
    element->size = array->element_size;
    element->offset += position * element->size;
    return array->shape == SHAPE_ARRAY && (position + 1) * element->size <= array->size ? element : NULL;
}

/* The first value that shows the member in words. False if there is none, or if it lacks some names. */
static bool find_pieces(struct bound_field *bound, const struct print_fmt *print, const struct member *member)
{
    bool named = true;
    for (size_t i = 0; i < print->count; i++) {
        const struct piece *piece = &print->pieces[i];
        bool shows = piece_member(piece) == member &&
                     (bound->pieces ? piece_continues_value(piece) : piece_is_text(piece));
        if (!shows && bound->pieces)
            break;
        if (shows && !bound->piece_count++)
            bound->pieces = piece;
        named &= !shows || !piece->argument->lacks_names;
    }
    return bound->pieces && named;
}

/* False if the member cannot give a field of this type. */
static bool choose_transfer(struct bound_field *bound, const struct field *field,
                            const struct print_fmt *print, const struct member *member)
{
    enum field_type type = field->type;
    if (field_is_number(type)) {
        bound->transfer = TRANSFER_NUMBER;
        return member->shape == SHAPE_NUMBER;
    }
    if (member->is_text || (member->shape == SHAPE_NUMBER && type == FIELD_POINTER)) {
        bound->transfer = member->is_text ? TRANSFER_TEXT : TRANSFER_POINTER;
        return true;
    }
    bool named = find_pieces(bound, print, member);
    bool is_address = !bound->pieces || node_is_member_itself(bound->pieces->argument);
    if (member->shape != SHAPE_NUMBER) {
        bound->transfer = TRANSFER_PRINTED;
        return bound->pieces;
    }
    bound->transfer = type == FIELD_FUNCTION && is_address ? TRANSFER_FUNCTION
                      : field->names && !named             ? TRANSFER_NAMED
                                                           : TRANSFER_LABEL;
    return bound->pieces || field_is_label(type);
}

static void add_field(struct binding *binding, const struct event_format *format, struct bound_field bound)
{
    const struct member *member = &bound.member;
    uint32_t end = member->offset + member->size;
    if (bound.transfer == TRANSFER_NUMBER && !format->abi.big_endian && end >= 8) {
        uint8_t shift = (uint8_t)(64 - 8 * member->size);
        binding->numbers[binding->number_count++] = (struct quick_number){
            member->is_signed ? UINT64_MAX : UINT64_MAX >> shift, end - 8, shift, bound.field};
    } else if (bound.transfer == TRANSFER_TEXT && member->shape == SHAPE_ARRAY && member->size == COMM_SIZE &&
               format->role != ROLE_PRINT) {
        binding->comms[binding->comm_count++] = (struct quick_comm){member->offset, bound.field};
    } else {
        binding->others[binding->other_count++] = (uint8_t)binding->count;
    }
    binding->least_size = end > binding->least_size ? end : binding->least_size;
    binding->present |= (uint16_t)(1U << bound.field);
    binding->fields[binding->count++] = bound;
}

void binding_make(struct binding *binding, const struct event_format *format, const struct print_fmt *print,
                  const struct known_event *type)
{
    *binding = (struct binding){type};
    for (uint8_t i = 0; binding->type && i < EVENT_MAX_FIELDS; i++) {
        const struct field *field = &binding->type->layout->fields[i];
        if (!field->name)
            continue;
        struct member element;
        const struct member *member = member_for(format, field);
        if (member && field->element)
            member = element_of(member, field->element - 1U, &element);
        if (!member && field->optional)
            continue;
        struct bound_field bound = {.field = i};
        if (!member || !choose_transfer(&bound, field, print, member)) {
            binding->by_printing = true;
            return;
        }
        bound.member = *member;
        add_field(binding, format, bound);
    }
}
