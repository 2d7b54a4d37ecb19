#include "parsers/events/decoder.h"

#include "parsers/base/hash.h"
#include "parsers/events/family.h"
#include "parsers/events/pairs.h"
#include "parsers/events/spelling.h"

#include <stdlib.h>

/* Far more than there are event types, so that an unknown name mostly meets an empty slot. */
enum { NAME_SLOTS = 1024 };

struct decoder {
    const struct known_event *by_name[NAME_SLOTS];
    VEC(const struct known_event *) by_prefix;
    struct arena storage;
};

static size_t slot_of(const struct decoder *decoder, struct span name)
{
    size_t slot = hash_span(name) % NAME_SLOTS;
    while (decoder->by_name[slot] && !span_equals(decoder->by_name[slot]->name, name))
        slot = (slot + 1) % NAME_SLOTS;
    return slot;
}

static bool add_type(struct decoder *decoder, size_t family, const struct event_type *type)
{
    static const struct event_layout no_fields;
    struct known_event *known = arena_alloc(&decoder->storage, sizeof *known);
    if (!known)
        return false;
    const struct event_layout *layout = type->layout ? type->layout : &no_fields;
    *known =
        (struct known_event){.name = span_of(type->name), .layout = layout, .type = type, .family = family};
    for (size_t i = 0; i < LAYOUT_MAX_SPELLINGS && layout->spellings[i]; i++) {
        known->spellings[i] = spelling_compile(&decoder->storage, layout, layout->spellings[i]);
        if (!known->spellings[i])
            return false;
    }
    if (span_ends_with(known->name, SPAN("*"))) {
        known->name.size--;
        return VEC_PUSH(&decoder->by_prefix, known);
    }
    decoder->by_name[slot_of(decoder, known->name)] = known;
    return true;
}

struct decoder *decoder_create(void)
{
    struct decoder *decoder = calloc(1, sizeof *decoder);
    for (size_t family = 0; decoder && family < event_family_count; family++) {
        for (const struct event_type *type = event_families[family]->events; type->name; type++) {
            if (!add_type(decoder, family, type)) {
                decoder_free(decoder);
                return NULL;
            }
        }
    }
    return decoder;
}

void decoder_free(struct decoder *decoder)
{
    if (!decoder)
        return;
    VEC_FREE(&decoder->by_prefix);
    arena_free(&decoder->storage);
    free(decoder);
}

const struct known_event *decoder_find(const struct decoder *decoder, struct span name)
{
    const struct known_event *known = decoder->by_name[slot_of(decoder, name)];
    for (size_t i = 0; !known && i < decoder->by_prefix.count; i++) {
        if (span_starts_with(name, decoder->by_prefix.items[i]->name))
            known = decoder->by_prefix.items[i];
    }
    return known;
}

static bool is_raw_name(const struct field *field, struct span key)
{
    for (struct span names = span_of(field->raw ? field->raw : ""); names.size;) {
        if (span_equals(key, span_take_until(&names, '|')))
            return true;
    }
    return false;
}

static bool take_value(struct span text, enum field_type type, union field_value *value)
{
    if (field_is_number(type))
        return take_field_number(&text, type, &value->number) &&
               (!text.size || *text.at == ' ' || *text.at == ',');
    if (type == FIELD_TEXT || type == FIELD_PHRASE) {
        value->text = text;
    } else {
        struct span rest = text;
        value->text = take_symbol_address(&text, span_take_until(&rest, ' '));
    }
    return true;
}

/* A field's own name outranks its raw ones, and otherwise the first occurrence counts. */
static bool match_pairs(struct event *event, struct span payload)
{
    const struct field *fields = event->type->layout->fields;
    unsigned by_own_name = 0, present = 0, required = 0;
    for (struct pair pair; take_pair(&payload, &pair);) {
        for (unsigned i = 0; i < EVENT_MAX_FIELDS && fields[i].name; i++) {
            bool own = span_equals(pair.key, span_of(fields[i].name));
            if (own ? by_own_name >> i & 1 : present >> i & 1 || !is_raw_name(&fields[i], pair.key))
                continue;
            if (!take_value(pair.value, fields[i].type, &event->fields[i]))
                return false;
            present |= 1U << i;
            by_own_name |= (unsigned)own << i;
        }
    }
    for (unsigned i = 0; i < EVENT_MAX_FIELDS && fields[i].name; i++)
        required |= (unsigned)!fields[i].optional << i;
    event->present = (uint16_t)present;
    return (present & required) == required;
}

static bool match_spellings(struct event *event, struct span payload, bool allow_more)
{
    for (const struct spelling *const *spelling = event->type->spellings; *spelling; spelling++) {
        if (spelling_match(*spelling, payload, allow_more, event))
            return true;
    }
    return false;
}

void decode_payload(struct event *event, struct span payload)
{
    payload = span_trim_right(payload);
    event->malformed = !match_spellings(event, payload, false) && !match_spellings(event, payload, true) &&
                       !match_pairs(event, payload);
}
