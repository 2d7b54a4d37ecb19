#include "parsers/events/decoder.h"

#include "parsers/base/hash.h"
#include "parsers/events/family.h"
#include "parsers/events/field_values.h"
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

static void describe_fields(struct known_event *known)
{
    const struct field *fields = known->layout->fields;
    for (unsigned i = 0; i < EVENT_MAX_FIELDS && fields[i].name; i++) {
        known->field_count++;
        known->required |= (uint16_t)(!fields[i].optional << i);
        known->labels_to_name |= (uint16_t)((fields[i].names || fields[i].type == FIELD_FUNCTION) << i);
    }
}

static bool compile_spellings(struct arena *storage, struct known_event *known)
{
    const struct event_layout *layout = known->layout;
    const struct spelling **next = known->spellings;
    for (size_t i = 0; i < LAYOUT_MAX_SPELLINGS && layout->spellings[i]; i++, next++) {
        *next = spelling_compile(storage, layout, layout->spellings[i], DIALECT_KERNEL);
        if (!*next)
            return false;
    }
    if (layout->short_form)
        *next = spelling_compile(storage, layout, layout->short_form, DIALECT_SHORT_FORM);
    return *next || !layout->short_form;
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
    describe_fields(known);
    if (!compile_spellings(&decoder->storage, known))
        return false;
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

/* A field's own name outranks its struct names, and otherwise the first occurrence counts. */
static bool match_pairs(struct event *event, struct span payload)
{
    const struct known_event *known = event->type;
    const struct field *fields = known->layout->fields;
    unsigned by_own_name = 0, present = 0;
    struct span rest = payload;
    for (struct pair pair; take_pair(&rest, payload, &pair);) {
        unsigned own = 0;
        for (unsigned i = 0; i < known->field_count; i++)
            own |= (unsigned)span_equals(pair.key, span_of(fields[i].name)) << i;
        unsigned wanted =
            (own & ~by_own_name) | (layout_fields_of_member(known->layout, pair.key) & ~present);
        for (; wanted; wanted &= wanted - 1) {
            int i = __builtin_ctz(wanted);
            if (!read_field_value(pair.value, &fields[i], &event->fields[i]))
                return false;
            present |= 1U << i;
        }
        by_own_name |= own;
    }
    event->present = (uint16_t)present;
    event->dialect = DIALECT_KERNEL;
    return (present & known->required) == known->required;
}

/* For a payload that fits no spelling as a whole. */
static bool match_most_fields(struct event *event, struct span payload)
{
    const struct spelling *best = NULL;
    bool by_pairs = match_pairs(event, payload);
    int most = by_pairs ? __builtin_popcount(event->present) : 0;
    for (const struct spelling *const *spelling = event->type->spellings; *spelling; spelling++) {
        int count = spelling_field_count(*spelling);
        if ((count > most || (count == most && !best)) && spelling_match_loosely(*spelling, payload, event)) {
            best = *spelling;
            most = count;
        }
    }
    return best ? spelling_match_loosely(best, payload, event) : by_pairs && match_pairs(event, payload);
}

bool decode_payload(struct event *event, struct span payload)
{
    payload = span_trim_right(payload);
    const struct spelling *const *spelling = event->type->spellings;
    while (*spelling && !spelling_match(*spelling, payload, event))
        spelling++;
    event->malformed = !*spelling && !match_most_fields(event, payload);
    return *spelling && spelling_skips_nothing(*spelling);
}
