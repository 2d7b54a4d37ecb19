#include "parsers/formats/perfetto/filling.h"

#include <inttypes.h>

const struct slots no_slots = {0};

static bool set_label(struct perfetto_reader *reader, struct event *event, const struct bound_field *bound,
                      uint64_t number)
{
    uint16_t present = event->present;
    if (!event_set_label(event, bound->field, (int64_t)number, file_of(reader)->release,
                         &reader->batch->scratch))
        return false;
    *recent_label_for(reader, bound, number, present) = (struct recent_label){
        bound, number, present, event->present, event->dialect, event_text(event, bound->field)};
    return true;
}

bool convert_field(struct perfetto_reader *reader, struct event *event, const struct bound_field *bound,
                   const struct message *rest)
{
    uint64_t number = rest->fields[bound->number].value;
    switch (bound->transfer) {
    case TRANSFER_TEXT:
        event->fields[bound->field].text = message_bytes(rest, bound->number);
        event->present |= (uint16_t)(1U << bound->field);
        return true;
    case TRANSFER_LABEL:
        return set_label(reader, event, bound, number);
    case TRANSFER_DEVICE:
        set_number(event, bound->field, kernel_device(number));
        return true;
    case TRANSFER_FUNCTION:
        set_text(
            event, bound->field,
            interned_text(&file_of(reader)->interned, reader->generation, INTERNED_KERNEL_SYMBOL, number));
        return true;
    default:
        buffer_clear(&reader->text);
        buffer_printf(&reader->text, "0x%" PRIx64, number);
        return set_built_text(reader, event, bound->field);
    }
}
