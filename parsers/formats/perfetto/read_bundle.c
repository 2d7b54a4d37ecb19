/* Turns a bundle into events, merging its three lists. */
#include "parsers/base/hash.h"
#include "parsers/formats/perfetto/event_fields.h"
#include "parsers/formats/perfetto/generic_events.h"
#include "parsers/formats/perfetto/markers.h"

#include <inttypes.h>

/* The fields of the typed sched_switch and sched_waking, which compact ones are made to look like. */
enum { PREV_COMM = 1, PREV_PID, PREV_PRIO, PREV_STATE, NEXT_COMM, NEXT_PID, NEXT_PRIO };
enum { WOKEN_COMM = 1, WOKEN_PID, WOKEN_PRIO, WOKEN_CPU = 5 };

enum { PREFETCHED = 6 };

#define LIST_END INT64_MAX

struct bundle {
    struct perfetto_reader *reader;
    struct perfetto_file *file;
    struct batch *batch;
    const struct note *note;
    int64_t first_kept, next_gap;
    bool has_switches;
    struct running_task task;
    struct span task_name;

    /* What is left of each list, and its next member. */
    struct wire events;
    struct bundled_event event;
    struct compact compact;
    int64_t switch_ts, waking_ts;
};

static bool set_label(struct bundle *bundle, struct event *event, const struct bound_field *bound,
                      uint64_t number)
{
    struct recent_label *recent = &bundle->reader->labels[hash_mix((uintptr_t)bound, number) % RECENT_LABELS];
    if (recent->field != bound || recent->number != number || recent->present != event->present) {
        uint16_t present = event->present;
        if (!event_set_label(event, bound->field, (int64_t)number, bundle->file->release,
                             &bundle->batch->scratch))
            return false;
        *recent =
            (struct recent_label){bound, number, present, event->dialect, event_text(event, bound->field)};
    }
    event->dialect = recent->dialect;
    set_text(event, bound->field, recent->text);
    return true;
}

/* Such as need more than copying. */
static bool convert(struct bundle *bundle, struct event *event, const struct bound_field *bound,
                    uint64_t number)
{
    switch (bound->transfer) {
    case TRANSFER_LABEL:
        return set_label(bundle, event, bound, number);
    case TRANSFER_DEVICE:
        set_number(event, bound->field, kernel_device(number));
        return true;
    case TRANSFER_FUNCTION:
        set_text(
            event, bound->field,
            interned_text(&bundle->file->interned, bundle->note->generation, INTERNED_KERNEL_SYMBOL, number));
        return true;
    default:
        buffer_clear(&bundle->reader->text);
        buffer_printf(&bundle->reader->text, "0x%" PRIx64, number);
        return set_built_text(bundle->reader, event, bound->field);
    }
}

/* A field that the file lacks is absent, and reads as no text or as no valid id. */
static inline __attribute__((always_inline)) bool set_fields(struct bundle *bundle, struct event *event,
                                                             const struct event_kind *kind,
                                                             const struct message *fields)
{
    for (const struct bound_field *bound = kind->bound; bound < kind->bound + kind->bound_count; bound++) {
        bool is_text = bound->transfer == TRANSFER_TEXT;
        if (!((is_text ? fields->texts : fields->numbers) >> bound->number & 1))
            continue;
        uint64_t value = fields->fields[bound->number].value;
        if (bound->transfer == TRANSFER_NUMBER) {
            set_number(event, bound->field, (int64_t)value);
        } else if (is_text) {
            event->fields[bound->field].text = (struct span){fields->fields[bound->number].at, (size_t)value};
            event->present |= (uint16_t)(1U << bound->field);
        } else if (!convert(bundle, event, bound, value)) {
            return false;
        }
    }
    for (unsigned absent = ~event->present & ((1U << kind->type->field_count) - 1); absent;
         absent &= absent - 1) {
        int field = __builtin_ctz(absent);
        if (field_is_number(kind->type->layout->fields[field].type))
            event->fields[field].number = -1;
        else
            event->fields[field].text = SPAN("");
    }
    return true;
}

static bool set_marker(struct bundle *bundle, struct event *event, const struct event_kind *kind,
                       const struct message *fields)
{
    struct span text = marker_text(kind, fields, &bundle->reader->text);
    event->present = 1;
    event->fields[0].text = text;
    return kind->role == ROLE_MARKER || set_built_text(bundle->reader, event, 0);
}

/* `body` is the fields as the file has them, if it has them together. */
static bool set_payload(struct bundle *bundle, struct event *event, const struct event_kind *kind,
                        const struct message *fields, struct span body)
{
    struct payload_head head = {kind, bundle->note->generation};
    struct buffer *written = &bundle->reader->text;
    if (!body.at) {
        buffer_clear(written);
        message_write(fields, written);
        body = buffer_span(written);
    }
    char *payload = arena_alloc(&bundle->batch->scratch, sizeof head + body.size);
    if (!payload || written->failed)
        return false;
    memcpy(platform_copy(payload, (const char *)&head, sizeof head), body.at, body.size);
    event->payload = (struct span){payload, sizeof head + body.size};
    return true;
}

static inline __attribute__((always_inline)) enum outcome
add_event(struct bundle *bundle, const struct event_kind *kind, const struct bundled_event *head,
          enum irq_context context, const struct message *fields)
{
    int64_t ts = wrapping_sum(head->ts, bundle->note->bundle.shift);
    if (ts < bundle->first_kept)
        return READ_WHOLE;
    if (ts >= TIME_LIMIT)
        return READ_DAMAGED;
    struct event *event = kind ? batch_add(bundle->batch, RECORD_EVENT, ts, bundle->note->bundle.cpu) : NULL;
    if (!event)
        return READ_NO_MEMORY;
    /* A batch is used again only after many others, so its memory has left the nearest caches. */
    if (bundle->batch->events.capacity - bundle->batch->events.count > PREFETCHED) {
        __builtin_prefetch(event + PREFETCHED, 1);
        __builtin_prefetch(&event[PREFETCHED].stack, 1);
    }
    event->schema = kind->schema;
    event->tid = head->tid;
    event->context = (uint8_t)context;
    struct wanted wanted = bundle->reader->wanted;
    bool ok = !wanted.payloads || set_payload(bundle, event, kind, fields, head->body);
    if (ok && wanted.fields && kind->type)
        ok = batch_set_type(bundle->batch, event, kind->type) &&
             (kind->role == ROLE_ORDINARY ? set_fields(bundle, event, kind, fields)
                                          : set_marker(bundle, event, kind, fields));
    return ok ? READ_WHOLE : READ_NO_MEMORY;
}

static inline bool next_event(struct bundle *bundle)
{
    for (struct wire_field field; wire_take(&bundle->events, &field);) {
        if (field.tag == BYTES_TAG(BUNDLE_EVENT))
            return bundled_event_read(&bundle->event, field_bytes(field));
    }
    bundle->event.ts = LIST_END;
    return true;
}

/* Each time counts from the one before. */
static inline bool next_time(struct wire *times, int64_t *ts)
{
    uint64_t step;
    if (!wire_take_varint(times, &step)) {
        *ts = LIST_END;
        return wire_ended(*times);
    }
    *ts = wrapping_sum(*ts, (int64_t)step);
    return is_valid_time(*ts);
}

static inline enum outcome take_event(struct bundle *bundle)
{
    struct perfetto_reader *reader = bundle->reader;
    struct bundled_event *event = &bundle->event;
    const struct event_kind *kind = NULL;
    struct message fields;
    enum outcome outcome = READ_WHOLE;
    if (event->number < TYPED_EVENT_LIMIT && typed_event_signatures[event->number]) {
        kind = typed_kind(&bundle->file->kinds, &reader->kinds, event->number);
        outcome = message_read(&fields, event->body) ? READ_WHOLE : READ_DAMAGED;
    } else if (event->number) {
        outcome = read_generic_event(reader, event, &kind, &fields);
        event->body.at = NULL;
    }
    if (event->tid != bundle->task.tid && bundle->has_switches)
        running_task_see(&bundle->task, event->tid, event->ts);
    if (outcome == READ_WHOLE && event->number)
        outcome = add_event(bundle, kind, event, CONTEXT_UNKNOWN, &fields);
    return outcome == READ_WHOLE && !next_event(bundle) ? READ_DAMAGED : outcome;
}

static inline bool take_number(struct bundle *bundle, unsigned column, struct message *fields, unsigned field)
{
    uint64_t number = 0;
    bool taken = wire_take_short_varint(&bundle->compact.columns[column], &number);
    message_set_number(fields, field, number);
    return taken;
}

static inline bool take_name(struct bundle *bundle, unsigned column, struct message *fields, unsigned field)
{
    uint64_t position;
    if (!wire_take_varint(&bundle->compact.columns[column], &position) ||
        position >= bundle->reader->task_names.count)
        return false;
    message_set_bytes(fields, field, bundle->reader->task_names.items[position]);
    return true;
}

/* The name that the running task was switched in with, unless it has been renamed since, perhaps from another
 * CPU. Empty if unknown. */
static struct span running_name(const struct bundle *bundle, int64_t ts)
{
    const struct rename *renames = bundle->file->renames.items;
    int32_t tid = bundle->task.tid;
    size_t low = 0;
    for (size_t high = bundle->file->renames.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (renames[middle].tid < tid || (renames[middle].tid == tid && renames[middle].ts <= ts))
            low = middle + 1;
        else
            high = middle;
    }
    if (low && renames[low - 1].tid == tid && renames[low - 1].ts >= bundle->task.since)
        return kept_text(bundle->file, renames[low - 1].name);
    return bundle->task.priority == NO_PRIORITY ? SPAN("") : bundle->task_name;
}

static inline enum outcome take_switch(struct bundle *bundle)
{
    struct running_task *task = &bundle->task;
    struct bundled_event head = {bundle->switch_ts, task->tid};
    struct message fields;
    fields.numbers = fields.texts = 0;
    if (!take_number(bundle, SWITCH_STATES, &fields, PREV_STATE) ||
        !take_number(bundle, SWITCH_TIDS, &fields, NEXT_PID) ||
        !take_number(bundle, SWITCH_PRIORITIES, &fields, NEXT_PRIO) ||
        !take_name(bundle, SWITCH_NAMES, &fields, NEXT_COMM) ||
        !next_time(&bundle->compact.columns[SWITCH_TIMES], &bundle->switch_ts))
        return READ_DAMAGED;
    if (task->tid != NO_TASK)
        message_set_number(&fields, PREV_PID, (uint64_t)task->tid);
    if (task->priority != NO_PRIORITY)
        message_set_number(&fields, PREV_PRIO, (uint64_t)task->priority);
    /* The model has seen every name and every renaming for itself. */
    struct span name = bundle->reader->wanted.payloads ? running_name(bundle, head.ts) : SPAN("");
    if (name.size)
        message_set_bytes(&fields, PREV_COMM, name);
    *task = (struct running_task){head.ts, task_in(&fields, NEXT_PID), task->tid,
                                  (int32_t)message_number(&fields, NEXT_PRIO)};
    bundle->task_name = message_bytes(&fields, NEXT_COMM);
    return add_event(bundle, typed_kind(&bundle->file->kinds, &bundle->reader->kinds, SWITCH_EVENT), &head,
                     CONTEXT_UNKNOWN, &fields);
}

static inline enum outcome take_waking(struct bundle *bundle)
{
    struct bundled_event head = {bundle->waking_ts, bundle->has_switches ? bundle->task.tid : NO_TASK};
    struct message fields;
    fields.numbers = fields.texts = 0;
    if (!take_number(bundle, WAKING_TIDS, &fields, WOKEN_PID) ||
        !take_number(bundle, WAKING_CPUS, &fields, WOKEN_CPU) ||
        !take_number(bundle, WAKING_PRIORITIES, &fields, WOKEN_PRIO) ||
        !take_name(bundle, WAKING_NAMES, &fields, WOKEN_COMM) ||
        !next_time(&bundle->compact.columns[WAKING_TIMES], &bundle->waking_ts))
        return READ_DAMAGED;
    struct wire *flags = &bundle->compact.columns[WAKING_FLAGS];
    uint64_t bits;
    enum irq_context context =
        !wire_ended(*flags) && wire_take_varint(flags, &bits) ? context_of_bits(bits) : CONTEXT_UNKNOWN;
    return add_event(bundle, typed_kind(&bundle->file->kinds, &bundle->reader->kinds, WAKING_EVENT), &head,
                     context, &fields);
}

/* The file has lost the order of the lists at equal times. An event of the task that a switch brings in
 * follows that switch; otherwise a waking comes first, and a switch last. */
static bool event_follows_switch(const struct bundle *bundle)
{
    struct wire tids = bundle->compact.columns[SWITCH_TIDS];
    uint64_t next;
    return wire_take_varint(&tids, &next) && next == (uint64_t)bundle->event.tid;
}

static bool add_gap(struct bundle *bundle, int64_t own_ts)
{
    int64_t ts = wrapping_sum(own_ts, bundle->note->bundle.shift);
    bundle->task = UNKNOWN_TASK;
    return !is_valid_time(ts) || batch_add_loss(bundle->batch, ts, bundle->note->bundle.cpu, 0);
}

static enum outcome merge_lists(struct bundle *bundle)
{
    if (!next_event(bundle) || !next_time(&bundle->compact.columns[SWITCH_TIMES], &bundle->switch_ts) ||
        !next_time(&bundle->compact.columns[WAKING_TIMES], &bundle->waking_ts))
        return READ_DAMAGED;
    enum outcome outcome = READ_WHOLE;
    while (outcome == READ_WHOLE) {
        int64_t compact_ts = bundle->waking_ts < bundle->switch_ts ? bundle->waking_ts : bundle->switch_ts;
        int64_t ts = bundle->event.ts < compact_ts ? bundle->event.ts : compact_ts;
        if (ts >= bundle->next_gap) {
            if (ts == LIST_END)
                break;
            bundle->next_gap =
                bundle->note->bundle.inner_gap > ts ? bundle->note->bundle.inner_gap : LIST_END;
            if (!add_gap(bundle, ts))
                return READ_NO_MEMORY;
        }
        if (ts == bundle->waking_ts)
            outcome = take_waking(bundle);
        else if (ts != bundle->switch_ts || (ts == bundle->event.ts && !event_follows_switch(bundle)))
            outcome = take_event(bundle);
        else
            outcome = take_switch(bundle);
    }
    return outcome;
}

/* What the events need comes after them. */
static enum outcome read_ahead(struct bundle *bundle, struct span after_events)
{
    struct perfetto_reader *reader = bundle->reader;
    struct span compact = SPAN("");
    struct wire wire = wire_of(after_events);
    enum outcome outcome = READ_WHOLE;
    reader->described.count = reader->task_names.count = 0;
    for (struct wire_field field; outcome == READ_WHOLE && wire_take(&wire, &field);) {
        if (field.tag == BYTES_TAG(BUNDLE_COMPACT))
            compact = field_bytes(field);
        else if (field.tag == BYTES_TAG(BUNDLE_DESCRIPTOR))
            outcome = describe_event(reader, field_bytes(field));
    }
    if (!compact_read(&bundle->compact, compact, &reader->spare))
        return reader->spare.failed ? READ_NO_MEMORY : READ_DAMAGED;
    wire = wire_of(compact);
    for (struct span name; wire_take_bytes(&wire, COMPACT_NAME, &name);) {
        if (!VEC_PUSH(&reader->task_names, name))
            return READ_NO_MEMORY;
    }
    return outcome;
}

enum outcome read_bundle(struct perfetto_reader *reader, const struct note *note, struct span payload)
{
    struct perfetto_file *file = file_of(reader);
    const struct sequence *sequence = &file->sequences.items[note->sequence];
    const struct capture *capture = &file->captures.items[sequence->capture];
    struct bundle bundle = {
        .reader = reader,
        .file = file,
        .batch = reader->batch,
        .note = note,
        .first_kept = capture->keeps_leftovers || !note->is_on_boot_time ? 0 : capture->started,
        .next_gap = note->follows_gap ? 0 : note->bundle.inner_gap,
        .has_switches = sequence->has_switches,
        .task = note->bundle.task,
        .task_name = kept_text(file, note->bundle.task.name),
        .events = wire_of(payload),
    };
    size_t first = reader->batch->events.count;
    enum outcome outcome = read_ahead(&bundle, span_skip(payload, note->bundle.after_events));
    if (outcome == READ_WHOLE)
        outcome = merge_lists(&bundle);
    if (outcome == READ_NO_MEMORY || (outcome == READ_WHOLE && !note->precedes_gap))
        return outcome;
    struct batch *batch = reader->batch;
    int64_t last = batch->events.count > first ? batch->events.items[batch->events.count - 1].ts : note->ts;
    return batch_add_loss(batch, last, note->bundle.cpu, 0) ? outcome : READ_NO_MEMORY;
}
