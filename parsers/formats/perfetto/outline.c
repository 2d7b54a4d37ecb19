#include "parsers/formats/perfetto/outline.h"

#include "parsers/formats/perfetto/messages.h"

/* Each byte below 0x80 ends a number. SIZE_MAX if the last has no end. */
static size_t count_numbers(struct wire column)
{
    size_t count = 0;
    if (!wire_ended(column) && (uint8_t)column.end[-1] >= 0x80)
        return SIZE_MAX;
    for (; column.end - column.at >= 8; column.at += 8) {
        uint64_t ends = ~load_u64(column.at) >> 7 & UINT64_C(0x0101010101010101);
        count += ends * UINT64_C(0x0101010101010101) >> 56;
    }
    for (; !wire_ended(column); column.at++)
        count += (uint8_t)*column.at < 0x80;
    return count;
}

/* Takes a number off the end of a column that has one. */
static uint64_t take_last(struct wire *column)
{
    struct wire last = {column->end - 1, column->end};
    uint64_t value = 0;
    while (last.at > column->at && (uint8_t)last.at[-1] >= 0x80)
        last.at--;
    column->end = last.at;
    wire_take_varint(&last, &value);
    return value;
}

/* Adds up a column of times, each of which counts from the one before. False if it is damaged. */
static bool add_times(struct bundle_outline *bundle, struct wire column, size_t *count, int64_t *last)
{
    uint64_t ts = 0;
    int64_t earliest = bundle->earliest, latest = bundle->latest;
    size_t taken = 0;
    for (uint64_t step; !wire_ended(column); taken++) {
        if (UNLIKELY(!wire_take_middling_varint(&column, &step) || (ts += step) >= TIME_LIMIT))
            return false;
        earliest = (int64_t)ts < earliest ? (int64_t)ts : earliest;
        latest = (int64_t)ts > latest ? (int64_t)ts : latest;
    }
    bundle->earliest = earliest;
    bundle->latest = latest;
    *count = taken;
    *last = (int64_t)ts;
    return true;
}

static bool columns_agree(const struct compact *compact, size_t switches, size_t wakings)
{
    for (unsigned i = SWITCH_STATES; i < COMPACT_COLUMNS; i++) {
        bool optional = i == COMPACT_NAME || i == WAKING_FLAGS;
        if (i != WAKING_TIMES && !(optional && wire_ended(compact->columns[i])) &&
            count_numbers(compact->columns[i]) != (i < WAKING_TIMES ? switches : wakings))
            return false;
    }
    return true;
}

static bool outline_compact(struct bundle_outline *bundle, struct span bytes, struct buffer *spare)
{
    struct compact compact;
    struct running_task *task = &bundle->last_switched_in;
    size_t wakings;
    int64_t last_waking;
    if (!compact_read(&compact, bytes, spare) ||
        !add_times(bundle, compact.columns[SWITCH_TIMES], &bundle->switches, &task->since) ||
        !add_times(bundle, compact.columns[WAKING_TIMES], &wakings, &last_waking) ||
        !columns_agree(&compact, bundle->switches, wakings))
        return false;
    if (wakings)
        event_numbers_add(&bundle->events, WAKING_EVENT);
    if (!bundle->switches)
        return true;
    event_numbers_add(&bundle->events, SWITCH_EVENT);
    uint64_t tid = take_last(&compact.columns[SWITCH_TIDS]), name = take_last(&compact.columns[SWITCH_NAMES]);
    uint64_t previous = bundle->switches > 1 ? take_last(&compact.columns[SWITCH_TIDS]) : 0;
    if (tid > INT32_MAX || previous > INT32_MAX || name >= compact.name_count)
        return false;
    task->tid = (int32_t)tid;
    task->previous_tid = (int32_t)previous;
    task->priority = (int32_t)take_last(&compact.columns[SWITCH_PRIORITIES]);
    while (wire_take_bytes(&compact.names, COMPACT_NAME, &bundle->last_name) && name)
        name--;
    return true;
}

static bool add_rename(struct outline *outline, struct bundled_event event)
{
    enum { RENAMED_TID = 1, NEW_NAME = 3 };
    struct message body;
    message_read(&body, event.body);
    int32_t tid = message_has_number(&body, RENAMED_TID) ? task_in(&body, RENAMED_TID) : event.tid;
    return VEC_PUSH(&outline->renames,
                    (struct outlined_rename){event.ts, tid, message_bytes(&body, NEW_NAME)});
}

static int64_t time_of_bad_page(struct span error)
{
    enum { PAGE_TIME = 1 };
    struct message message;
    message_read(&message, error);
    return (int64_t)message_number(&message, PAGE_TIME);
}

static void take_header_field(struct bundle_outline *bundle, struct wire_field field)
{
    switch (field.tag) {
    case NUMBER_TAG(BUNDLE_CPU):
        bundle->cpu = (uint16_t)field.value;
        if (field.value >= CPU_LIMIT)
            bundle->state = BUNDLE_OF_TOO_HIGH_CPU;
        break;
    case NUMBER_TAG(BUNDLE_LOST):
        bundle->follows_loss = field.value;
        break;
    case NUMBER_TAG(BUNDLE_CLOCK):
        bundle->clock = (uint8_t)field.value;
        break;
    case NUMBER_TAG(BUNDLE_CLOCK_READING):
        bundle->clock_reading = (int64_t)field.value;
        break;
    case NUMBER_TAG(BUNDLE_BOOT_TIME):
        bundle->boot_time = (int64_t)field.value;
        bundle->has_clock_reading = true;
        break;
    case BYTES_TAG(BUNDLE_BAD_PAGE):
        if (!bundle->bad_pages++)
            bundle->bad_page_ts = time_of_bad_page(field_bytes(field));
        break;
    case NUMBER_TAG(BUNDLE_LAST_READ):
        bundle->has_last_read = true;
        bundle->previous_end = bundle->has_previous_end ? bundle->previous_end : (int64_t)field.value;
        break;
    case NUMBER_TAG(BUNDLE_PREVIOUS_END):
        bundle->has_previous_end = true;
        bundle->previous_end = (int64_t)field.value;
        break;
    default:
        break;
    }
}

static void note_time(struct bundle_outline *bundle, int64_t ts)
{
    bundle->earliest = ts < bundle->earliest ? ts : bundle->earliest;
    bundle->latest = ts > bundle->latest ? ts : bundle->latest;
}

static void note_event(struct bundle_outline *bundle, struct bundled_event event)
{
    note_time(bundle, event.ts);
    event_numbers_add(&bundle->events, event.number);
    bundle->last_event_ts = event.ts;
    bundle->last_event_tid = event.tid;
}

/* Passes over events for as long as they are usual ones, and stops before the last of those. So the loop need
 * work out no time or tid. */
static __attribute__((noinline, hot)) struct wire skim_events(struct bundle_outline *bundle, struct wire wire)
{
    int64_t earliest = INT64_MAX, latest = -1;
    struct wire last = wire;
    struct bundled_event event;
    struct span rest;
    for (uint64_t ts; usual_event_start(wire, &ts, &rest) && usual_event_finish(rest, &event) &&
                      LIKELY(event.number != RENAME_EVENT);
         last = wire, wire.at = span_end(rest)) {
        earliest = (int64_t)ts < earliest ? (int64_t)ts : earliest;
        latest = (int64_t)ts > latest ? (int64_t)ts : latest;
        event_numbers_add(&bundle->events, event.number);
    }
    if (latest >= 0) {
        note_time(bundle, (int64_t)squeeze((uint64_t)earliest));
        note_time(bundle, (int64_t)squeeze((uint64_t)latest));
    }
    return last;
}

/* False if memory ran out. */
static bool outline_bundle(struct outline *outline, struct span payload)
{
    struct bundle_outline *bundle = VEC_ADD(&outline->bundles);
    if (!bundle)
        return false;
    *bundle = (struct bundle_outline){.earliest = INT64_MAX,
                                      .latest = -1,
                                      .after_events = (uint32_t)payload.size,
                                      .last_event_tid = NO_TASK};
    struct wire wire = wire_of(payload);
    struct span compact = {0};
    const char *start = wire.at;
    bool whole = true;
    for (struct wire_field field; whole && wire_take(&wire, &field); start = wire.at) {
        struct bundled_event event;
        if (field.tag == BYTES_TAG(BUNDLE_EVENT)) {
            whole = bundled_event_read(&event, field_bytes(field));
            if (event.number == RENAME_EVENT && !add_rename(outline, event))
                return false;
            note_event(bundle, event);
        } else if (field.tag == BYTES_TAG(BUNDLE_COMPACT) || field.tag == BYTES_TAG(BUNDLE_DESCRIPTOR)) {
            if (bundle->after_events == payload.size)
                bundle->after_events = (uint32_t)(start - payload.at);
            if (field.tag == BYTES_TAG(BUNDLE_COMPACT))
                compact = field_bytes(field);
        } else {
            take_header_field(bundle, field);
        }
        wire = skim_events(bundle, wire);
    }
    if (!whole || !wire_ended(wire) || (compact.size && !outline_compact(bundle, compact, &outline->spare)))
        bundle->state = BUNDLE_DAMAGED;
    return !outline->spare.failed;
}

/* A task in pid namespaces lists its number in each, the innermost last. False if memory ran out. */
static bool outline_process_tree(struct outline *outline, struct span payload)
{
    enum { THREAD_INNER_IDS = 4, PROCESS_INNER_IDS = 6 };
    struct wire wire = wire_of(payload);
    for (struct wire_field field; wire_take(&wire, &field);) {
        bool is_thread = field.tag == BYTES_TAG(LISTED_THREAD);
        if (!is_thread && field.tag != BYTES_TAG(LISTED_PROCESS))
            continue;
        struct wire_numbers ids =
            wire_numbers_of(field_bytes(field), is_thread ? THREAD_INNER_IDS : PROCESS_INNER_IDS);
        uint64_t innermost = 0;
        for (uint64_t id; wire_take_number(&ids, &id);)
            innermost = id;
        struct message task;
        if (innermost && message_read(&task, field_bytes(field)) &&
            !VEC_PUSH(&outline->inner_tasks,
                      (struct inner_task){task_in(&task, is_thread ? LISTED_THREAD_PID : LISTED_ID),
                                          task_in(&task, LISTED_ID), (int32_t)innermost}))
            return false;
    }
    return true;
}

/* Stops at damage, where the wire stays. False if memory ran out. */
static bool outline_packets(struct outline *outline, struct wire *wire)
{
    struct wire rest = *wire;
    for (struct wire_field field; wire_take(&rest, &field); *wire = rest) {
        struct packet packet;
        if (field.tag != PACKET_TAG || !packet_read(&packet, field_bytes(field)) ||
            packet_is_compressed(&packet))
            break;
        if (packet.is_foreign)
            packet.kind = PAYLOAD_OTHER;
        if (!VEC_PUSH(&outline->packets, packet) ||
            (packet.kind == PAYLOAD_BUNDLE && !outline_bundle(outline, packet.payload)) ||
            (packet.kind == PAYLOAD_PROCESS_TREE && !outline_process_tree(outline, packet.payload)))
            return false;
    }
    return true;
}

bool outline_make(struct outline *outline, struct job *job)
{
    size_t size = outline->bytes.size, plain_size;
    outline->packets.count = outline->bundles.count = outline->renames.count = outline->inner_tasks.count = 0;
    outline->expansion =
        block_expand(&outline->decompressor, &outline->bytes, &plain_size, &outline->spare, job);
    if (outline->expansion == DECOMPRESSED_FAILED)
        return false;
    outline->expanded_size = outline->bytes.size - size;

    /* What fails its checksum may be wrong anywhere. */
    struct span bytes = buffer_span(&outline->bytes);
    struct wire plain = wire_of(span_front(bytes, plain_size));
    struct wire expanded =
        wire_of(outline->expansion == DECOMPRESSED_WHOLE ? span_skip(bytes, size) : SPAN(""));
    if (!outline_packets(outline, &plain) || !outline_packets(outline, &expanded))
        return job_no_memory(job);
    if (!wire_ended(expanded))
        outline->expansion = DECOMPRESSED_CORRUPT;
    return true;
}

void outline_free(struct outline *outline)
{
    buffer_free(&outline->bytes);
    buffer_free(&outline->spare);
    decompressor_free(&outline->decompressor);
    VEC_FREE(&outline->packets);
    VEC_FREE(&outline->bundles);
    VEC_FREE(&outline->renames);
    VEC_FREE(&outline->inner_tasks);
}
