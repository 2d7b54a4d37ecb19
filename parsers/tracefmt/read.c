/* Reads a record as an event, by its format's binding. */
#include "parsers/events/frames.h"
#include "parsers/families/marker.h"
#include "parsers/tracefmt/payload.h"

#include <inttypes.h>

struct reading {
    struct tracepoint_reader *reader;
    const struct tracepoint *tracepoint;
    struct event *event;
    struct batch *batch;
    struct job *job;
};

/* Moves what the reader has printed to where it lasts as long as the event. */
static bool keep_printed(const struct reading *reading, struct span *text)
{
    const struct buffer *printed = &reading->reader->printed;
    *text = arena_copy(&reading->batch->scratch, buffer_span(printed));
    return (text->at && !printed->failed) || job_no_memory(reading->job);
}

NEVER_INLINE bool read_printed(const struct reading *reading)
{
    struct tracepoint_reader *reader = reading->reader;
    struct event *event = reading->event;
    buffer_clear(&reader->printed);
    if (!job_continues(reading->job) ||
        !payload_append(reader, reading->tracepoint, event->payload, &reader->printed, reading->job))
        return false;
    /* A driver's event is handled only if it prints a marker. */
    if (!event->schema->known && !payload_is_driver_marker(buffer_span(&reader->printed)))
        return true;
    struct span text;
    if (!keep_printed(reading, &text) ||
        !batch_set_type(reading->batch, event, reading->tracepoint->binding.type))
        return job_no_memory(reading->job);
    decode_payload(event, text);
    return event_name_labels(event, UNKNOWN_RELEASE, &reading->batch->scratch) || job_no_memory(reading->job);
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
    if (bound->transfer == TRANSFER_LABEL && bound->pieces && print_pieces(reading, bound))
        return;
    struct buffer *printed = &reading->reader->printed;
    struct event *event = reading->event;
    buffer_clear(printed);
    if (bound->transfer == TRANSFER_FUNCTION)
        append_symbol(printed, &reading->reader->names,
                      c_convert(value, (struct c_type){bound->member.element_size}), SYMBOL_BARE,
                      reading->job);
    else if (bound->transfer == TRANSFER_LABEL)
        buffer_printf(printed, bound->member.is_signed ? "%" PRId64 : "%" PRIu64, value);
    else if (event_set_label(event, bound->field, (int64_t)value, UNKNOWN_RELEASE, &reading->batch->scratch))
        buffer_append(printed, event_text(event, bound->field));
    else
        printed->failed = true;
}

static struct recent_label *recent_label(struct tracepoint_reader *reader, const struct bound_field *bound,
                                         uint64_t value)
{
    return &reader->labels[hash_mix((uintptr_t)bound, value) % COUNT_OF(reader->labels)];
}

static bool make_label(const struct reading *reading, const struct bound_field *bound, uint64_t value,
                       struct span *label)
{
    struct tracepoint_reader *reader = reading->reader;
    print_label(reading, bound, value);
    if (reader->printed.failed)
        return job_no_memory(reading->job);
    *label = tracepoints_keep_label(reader->tracepoints, buffer_span(&reader->printed), reading->job);
    if (!job_continues(reading->job))
        return false;
    if (!label->at || reading->event->dialect != DIALECT_KERNEL) /* the cache would not repeat the dialect */
        return keep_printed(reading, label);
    *recent_label(reader, bound, value) =
        (struct recent_label){bound, reader->names.relocations, value, *label};
    return true;
}

static bool read_pointer(const struct reading *reading, uint64_t address, struct span *text)
{
    enum { LONGEST = sizeof "0x" + 16 };
    char *room = arena_alloc(&reading->batch->scratch, LONGEST);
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

/* Any field, in any file. */
NEVER_INLINE bool read_member(struct reading reading, const struct bound_field *bound)
{
    const struct event_format *format = &reading.tracepoint->format;
    struct event *event = reading.event;
    union field_value *field = &event->fields[bound->field];
    struct span bytes;
    if (!member_bytes(format, &bound->member, event->payload, &bytes)) {
        event->malformed = true;
        return true;
    }
    switch ((enum transfer)bound->transfer) {
    case TRANSFER_NUMBER:
        field->number = (int64_t)member_load(format, &bound->member, bytes.at);
        return true;
    case TRANSFER_TEXT:
        field->text = format->role == ROLE_PRINT ? without_terminator(bytes) : until_nul(bytes);
        return true;
    case TRANSFER_POINTER:
        return read_pointer(&reading, member_load(format, &bound->member, bytes.at), &field->text);
    case TRANSFER_PRINTED:
        event->malformed |= !print_pieces(&reading, bound);
        return job_continues(reading.job) && keep_printed(&reading, &field->text);
    default:
        return make_label(&reading, bound, member_load(format, &bound->member, bytes.at), &field->text);
    }
}

static bool recall_label(struct tracepoint_reader *reader, const struct event_format *format,
                         const struct bound_field *bound, struct event *event)
{
    if (bound->transfer < TRANSFER_LABEL)
        return false;
    uint64_t value = member_load(format, &bound->member, event->payload.at + bound->member.offset);
    const struct recent_label *recent = recent_label(reader, bound, value);
    event->fields[bound->field].text = recent->text;
    return recent->field == bound && recent->value == value &&
           recent->relocations == reader->names.relocations;
}

/* How many of eight bytes come before a NUL. */
static size_t bytes_before_nul(const char *at)
{
    const uint64_t ones = UINT64_C(0x0101010101010101);
    uint64_t word = load_number(at, 8, false), nuls = (word - ones) & ~word & ones << 7;
    return nuls ? (size_t)__builtin_ctzll(nuls) / 8 : 8;
}

static void read_quick_members(const struct binding *binding, const char *record, union field_value *fields)
{
    for (const struct quick_number *number = binding->numbers, *end = number + binding->number_count;
         number < end; number++) {
        int64_t word = (int64_t)load_number(record + number->word_offset, 8, false);
        fields[number->field].number = (int64_t)((uint64_t)(word >> number->shift) & number->mask);
    }
    for (const struct quick_comm *comm = binding->comms, *end = comm + binding->comm_count; comm < end;
         comm++) {
        const char *at = record + comm->offset;
        size_t first = bytes_before_nul(at), second = bytes_before_nul(at + 8);
        fields[comm->field].text = (struct span){at, first + first / 8 * second};
    }
}

static bool read_members(struct reading reading)
{
    const struct binding *binding = &reading.tracepoint->binding;
    struct event *event = reading.event;
    if (!batch_set_type(reading.batch, event, binding->type))
        return job_no_memory(reading.job);
    event->present = binding->present;
    if (event->payload.size < binding->least_size) {
        event->malformed = true;
        return true;
    }
    read_quick_members(binding, event->payload.at, event->fields);
    for (size_t i = 0; i < binding->other_count; i++) {
        const struct bound_field *bound = &binding->fields[binding->others[i]];
        if (!recall_label(reading.reader, &reading.tracepoint->format, bound, event) &&
            !read_member(reading, bound))
            return false;
    }
    return true;
}

NEVER_INLINE bool read_stack(const struct reading *reading)
{
    struct buffer *printed = &reading->reader->printed;
    buffer_clear(printed);
    return payload_append(reading->reader, reading->tracepoint, reading->event->payload, printed,
                          reading->job) &&
           (fold_printed_stack(buffer_span(printed), &reading->batch->scratch, &reading->event->stack) ||
            job_no_memory(reading->job));
}

static void read_common_members(const struct event_format *format, const char *record, struct event *event)
{
    uint64_t pid, flags;
    if (format->has_usual_start) {
        pid = load_number(record + USUAL_PID_OFFSET, 4, false);
        flags = (uint8_t)record[USUAL_FLAGS_OFFSET];
    } else {
        pid = member_load(format, format->pid, record + format->pid->offset);
        flags = format->flags ? member_load(format, format->flags, record + format->flags->offset) : 0;
    }
    event->tid = pid <= INT32_MAX ? (int32_t)pid : NO_TASK;
    event->context = (uint8_t)(format->flags ? context_of_bits(flags) : CONTEXT_UNKNOWN);
}

bool tracepoint_read(struct tracepoint_reader *reader, struct span record, bool fields, struct event *event,
                     struct batch *batch, struct job *job)
{
    const struct tracepoint *tracepoint = tracepoints_find(reader->tracepoints, record, job);
    if (!tracepoint)
        return false;
    const struct event_format *format = &tracepoint->format;
    read_common_members(format, record.at, event);
    event->payload = record;
    event->schema = tracepoint->schema;
    event->regular = tracepoint->regular & (record.size >= format->fixed_size);
    const struct binding *binding = &tracepoint->binding;
    if (format->role != ROLE_ORDINARY) {
        if (payload_names_writer(format) && payload_is_marker(reader, tracepoint, record, job))
            event->schema = tracepoint->as_marker;
        else if (payload_names_writer(format))
            fields = false;
        if (job->status != JOB_OK)
            return false;
        if (fields && format->role == ROLE_STACK)
            return read_stack(&(struct reading){reader, tracepoint, event, batch, job});
    }
    if (!fields || !binding->type)
        return true;
    if (binding->by_printing)
        return read_printed(&(struct reading){reader, tracepoint, event, batch, job});
    return read_members((struct reading){reader, tracepoint, event, batch, job});
}
