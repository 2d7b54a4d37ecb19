/* Reads a record as an event, by its format's binding. */
#include "parsers/tracefmt/payload.h"

#include <inttypes.h>

struct reading {
    struct tracepoint_reader *reader;
    const struct tracepoint *tracepoint;
    struct event *event;
    struct arena *scratch;
    struct job *job;
};

/* Moves what the reader has printed to where it lasts as long as the event. */
static bool keep_printed(const struct reading *reading, struct span *text)
{
    const struct buffer *printed = &reading->reader->printed;
    *text = arena_copy(reading->scratch, buffer_span(printed));
    return (text->at && !printed->failed) || job_no_memory(reading->job);
}

static bool read_printed(const struct reading *reading)
{
    struct tracepoint_reader *reader = reading->reader;
    struct span text;
    buffer_clear(&reader->printed);
    if (!job_continues(reading->job) ||
        !payload_append(reader, reading->tracepoint, reading->event->payload, &reader->printed,
                        reading->job) ||
        !keep_printed(reading, &text))
        return false;
    decode_payload(reading->event, text);
    return true;
}

/* False if the record is too short for them. */
static bool print_pieces(const struct reading *reading, const struct bound_field *bound)
{
    struct tracepoint_reader *reader = reading->reader;
    struct evaluation evaluation = {&reading->tracepoint->format, reading->event->payload, &reader->names,
                                    reading->job, .bare_symbols = true};
    buffer_clear(&reader->printed);
    evaluate_pieces(&evaluation, bound->pieces, bound->piece_count, &reader->printed);
    struct span trimmed = span_trim(without_terminator(buffer_span(&reader->printed)));
    if (trimmed.size)
        memmove(reader->printed.bytes, trimmed.at, trimmed.size);
    reader->printed.size = trimmed.size;
    return !evaluation.failed;
}

static void print_label(const struct reading *reading, const struct bound_field *bound, uint64_t value)
{
    if (bound->pieces && print_pieces(reading, bound))
        return;
    struct tracepoint_reader *reader = reading->reader;
    const struct event_format *format = &reading->tracepoint->format;
    bool may_be_function = bound->member.size == format->abi.long_size && !bound->member.is_signed;
    struct symbol symbol;
    buffer_clear(&reader->printed);
    if (format->role != ROLE_ORDINARY && may_be_function)
        append_symbol(&reader->printed, &reader->names, value, SYMBOL_BARE, reading->job);
    else if (may_be_function && lookup_symbol(&reader->names, value, &symbol, reading->job))
        buffer_append(&reader->printed, symbol.name);
    else if (bound->member.is_signed)
        buffer_append_integer(&reader->printed, (int64_t)value);
    else
        buffer_printf(&reader->printed, "%" PRIu64, value);
}

static bool read_label(const struct reading *reading, const struct bound_field *bound, uint64_t value,
                       struct span *label)
{
    struct tracepoint_reader *reader = reading->reader;
    struct recent_label *recent =
        &reader->labels[hash_mix((uintptr_t)bound, value) % COUNT_OF(reader->labels)];
    if (recent->field == bound && recent->value == value &&
        recent->relocations == reader->names.relocations) {
        *label = recent->text;
        return true;
    }
    print_label(reading, bound, value);
    if (reader->printed.failed)
        return job_no_memory(reading->job);
    *label = tracepoints_keep_label(reader->tracepoints, buffer_span(&reader->printed), reading->job);
    if (!job_continues(reading->job))
        return false;
    if (!label->at)
        return keep_printed(reading, label);
    *recent = (struct recent_label){bound, reader->names.relocations, value, *label};
    return true;
}

static bool read_pointer(const struct reading *reading, uint64_t address, struct span *text)
{
    enum { LONGEST = sizeof "0x" + 16 };
    char *room = arena_alloc(reading->scratch, LONGEST);
    if (!room)
        return job_no_memory(reading->job);
    char *at = room + LONGEST;
    do {
        *--at = "0123456789abcdef"[address % 16];
        address /= 16;
    } while (address);
    *--at = 'x';
    *--at = '0';
    *text = span_between(at, room + LONGEST);
    return true;
}

static bool read_members(const struct reading *reading)
{
    const struct event_format *format = &reading->tracepoint->format;
    const struct binding *binding = &reading->tracepoint->binding;
    struct event *event = reading->event;
    for (const struct bound_field *bound = binding->fields; bound < binding->fields + binding->count;
         bound++) {
        union field_value *field = &event->fields[bound->field];
        struct span bytes;
        if (!member_bytes(format, &bound->member, event->payload, &bytes)) {
            event->malformed = true;
            return true;
        }
        bool read = true;
        switch ((enum transfer)bound->transfer) {
        case TRANSFER_NUMBER:
            field->number = (int64_t)member_load(format, &bound->member, bytes.at);
            break;
        case TRANSFER_TEXT:
            field->text = format->role == ROLE_PRINT ? without_terminator(bytes) : until_nul(bytes);
            break;
        case TRANSFER_POINTER:
            read = read_pointer(reading, member_load(format, &bound->member, bytes.at), &field->text);
            break;
        case TRANSFER_LABEL:
            read = read_label(reading, bound, member_load(format, &bound->member, bytes.at), &field->text);
            break;
        case TRANSFER_PRINTED:
            event->malformed |= !print_pieces(reading, bound);
            read = job_continues(reading->job) && keep_printed(reading, &field->text);
            break;
        }
        if (!read)
            return false;
    }
    event->present = binding->present;
    return true;
}

bool tracepoint_read(struct tracepoint_reader *reader, struct span record, bool fields, struct event *event,
                     struct arena *scratch, struct job *job)
{
    const struct tracepoint *tracepoint = tracepoints_find(reader->tracepoints, record, job);
    if (!tracepoint)
        return false;
    const struct event_format *format = &tracepoint->format;
    uint64_t pid = member_load(format, format->pid, record.at + format->pid->offset);
    event->tid = pid <= INT32_MAX ? (int32_t)pid : NO_TASK;
    event->context =
        (uint8_t)(format->flags
                      ? context_of_bits(member_load(format, format->flags, record.at + format->flags->offset))
                      : CONTEXT_UNKNOWN);
    event->payload = record;
    if (payload_names_writer(format) && !payload_is_marker(reader, tracepoint, record, job)) {
        event->name = format->name;
        return job->status == JOB_OK;
    }
    const struct binding *binding = &tracepoint->binding;
    event->name = binding->name;
    if (!fields || !binding->type)
        return job->status == JOB_OK;
    event->type = binding->type;
    struct reading reading = {reader, tracepoint, event, scratch, job};
    return job->status == JOB_OK && (binding->by_printing ? read_printed(&reading) : read_members(&reading));
}
