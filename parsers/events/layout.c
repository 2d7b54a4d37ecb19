#include "parsers/events/layout.h"

static bool comes_from(const struct field *field, struct span member)
{
    for (struct span names = span_of(field->raw ? field->raw : field->name); names.size && !field->element;) {
        if (span_equals(member, span_take_until(&names, '|')))
            return true;
    }
    return false;
}

unsigned layout_fields_of_member(const struct event_layout *layout, struct span member)
{
    unsigned fields = 0;
    for (unsigned i = 0; i < EVENT_MAX_FIELDS && layout->fields[i].name; i++)
        fields |= (unsigned)comes_from(&layout->fields[i], member) << i;
    return fields;
}
