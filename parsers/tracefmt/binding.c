#include "parsers/tracefmt/binding.h"

#include "parsers/tracefmt/payload.h"

static const struct member *member_for(const struct event_format *format, const struct field *field)
{
    const struct member *member = NULL;
    for (struct span names = span_of(field->raw ? field->raw : field->name); names.size && !member;)
        member = format_member(format, span_take_until(&names, '|'));
    return member;
}

/* The first piece that prints the member in words, and those that touch it: "%s%s" prints a task's state. */
static void find_pieces(struct bound_field *bound, const struct print_fmt *print, const struct member *member)
{
    for (const struct piece *piece = print->pieces; piece < print->pieces + print->count; piece++) {
        bool shows = piece_member(piece) == member && piece_is_text(piece);
        if (bound->pieces && (!shows || piece->before.size))
            return;
        if (shows && !bound->piece_count++)
            bound->pieces = piece;
    }
}

/* False if the member cannot give a field of this type. */
static bool choose_transfer(struct bound_field *bound, enum field_type type, const struct print_fmt *print,
                            const struct member *member)
{
    if (field_is_number(type)) {
        bound->transfer = TRANSFER_NUMBER;
        return member->shape == SHAPE_NUMBER;
    }
    if (member->is_text || (member->shape == SHAPE_NUMBER && type == FIELD_POINTER)) {
        bound->transfer = member->is_text ? TRANSFER_TEXT : TRANSFER_POINTER;
        return true;
    }
    if (print->count)
        find_pieces(bound, print, member);
    bound->transfer = member->shape == SHAPE_NUMBER ? TRANSFER_LABEL : TRANSFER_PRINTED;
    return bound->pieces || (member->shape == SHAPE_NUMBER && (type == FIELD_LABEL || type == FIELD_PHRASE));
}

void binding_make(struct binding *binding, const struct event_format *format, const struct print_fmt *print,
                  const struct decoder *decoder)
{
    bool vendor_marker = is_one_of(format->name, MARKER_EVENT " 0");
    *binding =
        (struct binding){vendor_marker || payload_names_writer(format) ? SPAN(MARKER_EVENT) : format->name};
    binding->type = decoder_find(decoder, binding->name);
    binding->by_printing = vendor_marker;
    for (uint8_t i = 0; binding->type && i < EVENT_MAX_FIELDS; i++) {
        const struct field *field = &binding->type->layout->fields[i];
        if (!field->name)
            continue;
        const struct member *member = member_for(format, field);
        if (!member && field->optional)
            continue;
        struct bound_field bound = {.field = i};
        if (!member || !choose_transfer(&bound, field->type, print, member)) {
            binding->by_printing = true;
            return;
        }
        bound.member = *member;
        binding->fields[binding->count++] = bound;
        binding->present |= (uint16_t)(1U << i);
    }
}
