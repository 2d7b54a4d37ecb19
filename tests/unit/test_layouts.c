/* Prints a payload in every spelling of every layout, adds a field to it as a later kernel might, and checks
 * that none of the others is lost or changed. */
#include "parsers/base/buffer.h"
#include "parsers/events/decoder.h"
#include "parsers/events/family.h"
#include "tests/unit/check.h"

#include <string.h>

enum { MAX_PLACES = 64, NO_FIELD = -1, SKIPPED_TEXT = -2 };

/* Where a field could be added: before the first blank after a value, or at the end. */
struct place {
    size_t offset;
    int field_before;   /* whose value ends right here */
    bool literal_after; /* rather than a value that has no key */
};

struct sample {
    char text[1024];
    size_t size, place_count;
    unsigned present;
    struct place places[MAX_PLACES];
};

static size_t failures, checked;

static int64_t number_for(int field)
{
    return 100 + field;
}

static struct span text_for(int field)
{
    static const char letters[] = "painter_quickly_draws_a_frame";
    return (struct span){letters + field, 7};
}

static int field_named(const struct event_layout *layout, struct span name)
{
    for (int i = 0; i < EVENT_MAX_FIELDS && layout->fields[i].name; i++) {
        if (span_equals(name, span_of(layout->fields[i].name)))
            return i;
    }
    return span_equals(name, SPAN("*")) ? SKIPPED_TEXT : NO_FIELD;
}

static void print_value(struct sample *sample, const struct event_layout *layout, int field)
{
    char *at = sample->text + sample->size;
    size_t room = sizeof sample->text - sample->size;
    enum field_type type = field < 0 ? FIELD_WORD : layout->fields[field].type;
    struct span text = field < 0 ? SPAN("other") : text_for(field);
    int size = !field_is_number(type) ? snprintf(at, room, "%.*s", (int)text.size, text.at)
               : type == FIELD_HEX    ? snprintf(at, room, "%x", (unsigned)number_for(field))
                                      : snprintf(at, room, "%d", (int)number_for(field));
    sample->size += (size_t)size;
    sample->present |= field < 0 ? 0 : 1U << field;
}

static void print_sample(struct sample *sample, const struct event_layout *layout, struct span spelling)
{
    *sample = (struct sample){0};
    bool after_value = false;
    for (int last_field = NO_FIELD;;) {
        if (!spelling.size || (*spelling.at == ' ' && after_value)) {
            after_value = false;
            CHECK(sample->place_count < MAX_PLACES);
            sample->places[sample->place_count++] =
                (struct place){sample->size, last_field, spelling.size < 2 || spelling.at[1] != '{'};
        }
        if (!spelling.size)
            return;
        if (span_take_char(&spelling, '{')) {
            last_field = field_named(layout, span_take_until(&spelling, '}'));
            print_value(sample, layout, last_field);
            after_value = true;
        } else {
            last_field = *spelling.at == ',' ? last_field : NO_FIELD;
            sample->text[sample->size++] = *spelling.at;
            spelling = span_skip(spelling, 1);
        }
    }
}

static bool has_sample_values(const struct event *event, unsigned present)
{
    if (event->malformed || (event->present & present) != present)
        return false;
    for (int i = 0; i < EVENT_MAX_FIELDS; i++) {
        if (!(present >> i & 1))
            continue;
        if (field_is_number(event->type->layout->fields[i].type)
                ? event_number(event, i) != number_for(i)
                : !span_equals(event_text(event, i), text_for(i)))
            return false;
    }
    return true;
}

static void check_with(const struct known_event *known, const struct sample *sample, size_t offset,
                       const char *addition)
{
    char text[sizeof sample->text + 64];
    snprintf(text, sizeof text, "%.*s%s%s", (int)offset, sample->text, addition, sample->text + offset);
    union field_value fields[EVENT_MAX_FIELDS];
    struct event event = {.type = known, .fields = fields};
    decode_payload(&event, span_of(text));
    checked++;
    if (!has_sample_values(&event, sample->present)) {
        fprintf(stderr, "%.*s: %s\n", (int)known->name.size, known->name.at, text);
        failures++;
    }
}

static void check_spelling(const struct known_event *known, const char *spelling)
{
    const struct field *fields = known->layout->fields;
    struct sample sample;
    print_sample(&sample, known->layout, span_of(spelling));
    CHECK((sample.present & known->required) == known->required);
    check_with(known, &sample, 0, "");
    if (spelling[strcspn(spelling, " {=")] == '=' && !fields[0].verbatim)
        check_with(known, &sample, 0, "added_field=77 ");
    for (const struct place *place = sample.places; place < sample.places + sample.place_count; place++) {
        const struct field *before = place->field_before < 0 ? NULL : &fields[place->field_before];
        bool after_text = before && (before->type == FIELD_TEXT || before->type == FIELD_PHRASE);
        bool after_comma = sample.text[place->offset - 1] == ',';
        if (before && before->verbatim)
            continue;
        check_with(known, &sample, place->offset, after_comma ? " added_field=77," : " added_field=77");
        check_with(known, &sample, place->offset, after_comma ? " one=1, other=0x2," : " one=1 other=0x2");
        if (place->literal_after && !after_text)
            check_with(known, &sample, place->offset, " added count: 77");
    }
}

int main(void)
{
    struct decoder *decoder = decoder_create();
    CHECK(decoder);
    for (size_t family = 0; family < event_family_count; family++) {
        for (const struct event_type *type = event_families[family]->events; type->name; type++) {
            const struct known_event *known = decoder_find(decoder, span_of(type->name));
            CHECK(known && known->type == type);
            for (size_t i = 0; i < LAYOUT_MAX_SPELLINGS && known->layout->spellings[i]; i++)
                check_spelling(known, known->layout->spellings[i]);
        }
    }
    decoder_free(decoder);
    CHECK(checked > 1000 && !failures);
    return 0;
}
