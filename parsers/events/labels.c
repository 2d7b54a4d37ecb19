#include "parsers/events/labels.h"

#include "parsers/base/number.h"
#include "parsers/events/decoder.h"
#include "parsers/events/field_values.h"

#include <inttypes.h>
#include <stdio.h>

void label_append(struct label *label, const char *text)
{
    struct span fitting = span_front(span_of(text), sizeof label->text - label->size);
    memcpy(label->text + label->size, fitting.at, fitting.size);
    label->size += fitting.size;
}

void label_append_flag(struct label *label, const char *name)
{
    if (label->size)
        label_append(label, "|");
    label_append(label, name);
}

void label_append_flags(struct label *label, uint64_t number, const struct flag_name *flags)
{
    for (; flags->mask; flags++) {
        if ((number & flags->mask) == flags->mask) {
            label_append_flag(label, flags->name);
            number &= ~flags->mask;
        }
    }
    if (number) {
        char rest[sizeof "0x" + 16];
        snprintf(rest, sizeof rest, "0x%" PRIx64, number);
        label_append_flag(label, rest);
    } else if (!label->size && flags->name) {
        label_append(label, flags->name);
    }
}

/* Leaves the field alone if the number has no name. */
static bool name_number(struct event *event, int field, uint64_t number, unsigned release,
                        struct arena *scratch)
{
    const struct label_names *names = event->type->layout->fields[field].names;
    struct span *text = &event->fields[field].text;
    if (names->only_with & ~event->present)
        return true;
    if (names->by_number) {
        number = names->is_truth ? number != 0 : number;
        if (number < names->count)
            *text = span_of(names->by_number[number]);
        return true;
    }
    struct label label;
    label.release = release;
    label.dialect = event->dialect;
    label.size = 0;
    if (names->flags)
        label_append_flags(&label, number, names->flags);
    else
        names->write(&label, number);
    event->dialect = (uint8_t)label.dialect;
    if (!label.size && !names->flags)
        return true;
    struct span copy = arena_copy(scratch, (struct span){label.text, label.size});
    if (copy.at)
        *text = copy;
    return copy.at != NULL;
}

bool event_set_label(struct event *event, int field, int64_t number, unsigned release, struct arena *scratch)
{
    struct span *text = &event->fields[field].text;
    *text = (struct span){0};
    event->present |= (uint16_t)(1U << field);
    if (event->type->layout->fields[field].names &&
        !name_number(event, field, (uint64_t)number, release, scratch))
        return false;
    if (!text->at) {
        char digits[24];
        snprintf(digits, sizeof digits, "%" PRId64, number);
        *text = arena_copy(scratch, span_of(digits));
    }
    return text->at != NULL;
}

NEVER_INLINE bool name_labels(struct event *event, unsigned labels, unsigned release, struct arena *scratch)
{
    for (; labels; labels &= labels - 1) {
        int field = __builtin_ctz(labels);
        const struct label_names *names = event->type->layout->fields[field].names;
        struct span *text = &event->fields[field].text, rest = *text;
        int64_t number;
        if (!names) {
            *text = symbol_name(*text);
        } else if (take_field_number(&rest, FIELD_INTEGER, &number) && !rest.size) {
            if (!name_number(event, field, (uint64_t)number, release, scratch))
                return false;
        } else if (event->dialect == DIALECT_SHORT_FORM && names->short_form_slip.printed &&
                   span_equals(*text, span_of(names->short_form_slip.printed))) {
            *text = span_of(names->short_form_slip.meant);
        }
    }
    return true;
}

bool event_name_labels(struct event *event, unsigned release, struct arena *scratch)
{
    unsigned labels = event->present & event->type->labels_to_name;
    if (!labels || event->malformed)
        return true;
    /* Most events have at most one label, which the kernel has named. */
    int first = __builtin_ctz(labels);
    struct span text = event_text(event, first);
    bool is_named = labels == 1U << first && !event->dialect && event->type->layout->fields[first].names &&
                    text.size && !is_digit(*text.at) && *text.at != '(';
    return is_named || name_labels(event, labels, release, scratch);
}

struct span symbol_name(struct span symbol)
{
    size_t size = 0;
    while (size < symbol.size && symbol.at[size] != '+' && symbol.at[size] != ' ')
        size++;
    return (struct span){symbol.at, size};
}
