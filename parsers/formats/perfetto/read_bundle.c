/* Turns a bundle into events, merging its three lists. */
#include "parsers/base/bisect.h"
#include "parsers/formats/perfetto/event_fields.h"
#include "parsers/formats/perfetto/filling.h"
#include "parsers/formats/perfetto/generic_events.h"
#include "parsers/formats/perfetto/markers.h"

/* The fields of the typed sched_switch and sched_waking, which compact ones are made to look like. */
enum { PREV_COMM = 1, PREV_PID, PREV_PRIO, PREV_STATE, NEXT_COMM, NEXT_PID, NEXT_PRIO };
enum { WOKEN_COMM = 1, WOKEN_PID, WOKEN_PRIO, WOKEN_CPU = 5 };

enum { PREFETCHED = 6 };

#define LIST_END INT64_MAX

/* The start of a usual event. */
struct peeked_event {
    uint64_t spread_ts;
    struct span rest; /* empty for any other event */
    size_t slot;      /* among the recent ones, if it is short enough */
};

struct bundle {
    struct perfetto_reader *reader;
    struct perfetto_file *file;
    struct batch *batch;
    const struct note *note;
    int64_t shift, first_kept, next_gap;
    struct event blank; /* what all its events share; copying it is quicker than clearing one */
    bool has_switches;
    struct running_task task;
    struct span task_name;

    /* What is left of each list, and its next member. */
    struct wire events;
    struct bundled_event event;
    const struct event *event_original; /* if it repeats a recent one; then it has only a time and a tid */
    size_t event_slot, event_size;      /* else where to keep it among those, unless the size is 0 */
    struct peeked_event after;          /* the one after `event` */
    struct compact compact;
    int64_t switch_ts, waking_ts;
};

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

/* The loop is compiled twice, and `importing` says which it is: an import wants fields and no payloads. Only
 * then can values bypass the message, from which a payload may have to be written. */
ALWAYS_INLINE struct filling start_event(struct bundle *bundle, const struct event_kind *kind,
                                         struct message *rest, bool importing)
{
    return filling_start(importing ? &kind->slots : &no_slots, bundle->batch->spare_fields, rest);
}

/* Returns how many events can then be added with no further check. 0 if memory ran out. */
static size_t make_room(struct batch *batch)
{
    enum { MOST = 64 };
    if (!VEC_RESERVE(&batch->events, batch->events.count + MOST + PREFETCHED) ||
        (batch->spare_fields_end - batch->spare_fields < EVENT_MAX_FIELDS && !batch_reserve_fields(batch)))
        return 0;
    size_t by_fields = (size_t)(batch->spare_fields_end - batch->spare_fields) / EVENT_MAX_FIELDS;
    return by_fields < MOST ? by_fields : MOST;
}

/* Appends a copy of `model` at a time of the bundle's own clock. NULL if that time is not one to keep. */
ALWAYS_INLINE struct event *add_copy(struct bundle *bundle, const struct event *model, int64_t own_ts,
                                     enum outcome *outcome)
{
    int64_t ts = wrapping_sum(own_ts, bundle->shift);
    *outcome = UNLIKELY(ts >= TIME_LIMIT) ? READ_DAMAGED : READ_WHOLE;
    if (UNLIKELY(ts < bundle->first_kept || ts >= TIME_LIMIT))
        return NULL;
    struct event *event = &bundle->batch->events.items[bundle->batch->events.count++];
    /* A batch is used again only after many others, so its memory has left the nearest caches. */
    __builtin_prefetch(event + PREFETCHED, 1);
    __builtin_prefetch(&event[PREFETCHED].stack, 1);
    *event = *model;
    event->ts = ts;
    event->cpu = bundle->blank.cpu;
    return event;
}

ALWAYS_INLINE enum outcome add_event(struct bundle *bundle, const struct event_kind *kind,
                                     const struct bundled_event *head, enum irq_context context,
                                     const struct filling *filling, bool importing)
{
    struct batch *batch = bundle->batch;
    enum outcome outcome;
    struct event *event = add_copy(bundle, &bundle->blank, head->ts, &outcome);
    if (UNLIKELY(!event))
        return outcome;
    event->schema = kind->schema;
    event->regular = kind->is_regular;
    event->tid = head->tid;
    event->context = (uint8_t)context;
    struct wanted wanted = importing ? (struct wanted){.fields = true} : bundle->reader->wanted;
    if (UNLIKELY(wanted.payloads && !set_payload(bundle, event, kind, filling->rest, head->body)))
        return READ_NO_MEMORY;
    if (!wanted.fields || !kind->type)
        return READ_WHOLE;
    event->type = kind->type;
    event->fields = filling->fields;
    batch->spare_fields = filling->fields + kind->type->field_count;
    bool ok = kind->role == ROLE_ORDINARY ? filling_finish(filling, bundle->reader, kind, event, importing)
                                          : set_marker(bundle, event, kind, filling->rest);
    return ok ? READ_WHOLE : READ_NO_MEMORY;
}

/* Done one event early, so that the hash is ready by the time that a branch depends on it. */
ALWAYS_INLINE void peek(struct bundle *bundle, const char *at, bool importing)
{
    struct peeked_event *after = &bundle->after;
    struct span rest;
    if (UNLIKELY(!usual_event_start((struct wire){at, bundle->events.end}, &after->spread_ts, &rest))) {
        after->rest.size = 0;
        return;
    }
    after->rest.at = rest.at;
    after->rest.size = rest.size;
    if (importing) {
        after->slot = recent_events_slot(span_front(rest, LONGEST_RECENT_EVENT));
        __builtin_prefetch(&bundle->reader->recent.slots[after->slot]);
    }
}

NEVER_INLINE bool next_unusual_event(struct bundle *bundle)
{
    struct span bytes;
    bundle->event_size = 0;
    bundle->event.ts = LIST_END;
    bool found = wire_take_bytes(&bundle->events, BUNDLE_EVENT, &bytes);
    peek(bundle, bundle->events.at, true);
    return !found || bundled_event_read(&bundle->event, bytes);
}

ALWAYS_INLINE bool next_event(struct bundle *bundle, bool importing)
{
    struct recent_events *recent = &bundle->reader->recent;
    uint64_t ts = bundle->after.spread_ts;
    struct span rest = {bundle->after.rest.at, bundle->after.rest.size};
    size_t slot = bundle->after.slot;
    bundle->event_original = NULL;
    if (UNLIKELY(!rest.size))
        return next_unusual_event(bundle);
    peek(bundle, span_end(rest), importing);
    bool is_short = importing && rest.size <= LONGEST_RECENT_EVENT;
    if (is_short && recent_events_find(recent, rest, slot)) {
        bundle->event_original = &recent->slots[slot].event;
        bundle->event.tid = recent->slots[slot].event.tid;
    } else if (LIKELY(usual_event_finish(rest, &bundle->event))) {
        bundle->event_slot = slot;
        bundle->event_size = is_short ? rest.size : 0;
    } else {
        return next_unusual_event(bundle);
    }
    bundle->event.ts = (int64_t)squeeze(ts);
    bundle->events.at = span_end(rest);
    return true;
}

/* Each time counts from the one before. */
ALWAYS_INLINE bool next_time(struct wire *times, int64_t *ts)
{
    uint64_t step;
    if (UNLIKELY(!wire_take_middling_varint(times, &step))) {
        *ts = LIST_END;
        return wire_ended(*times);
    }
    *ts = wrapping_sum(*ts, (int64_t)step);
    return is_valid_time(*ts);
}

static enum outcome add_generic_event(struct bundle *bundle)
{
    const struct event_kind *kind = NULL;
    struct message fields;
    struct filling filling = filling_start(&no_slots, bundle->batch->spare_fields, &fields);
    enum outcome outcome = read_generic_event(bundle->reader, &bundle->event, &kind, &fields);
    bundle->event.body.at = NULL;
    return outcome == READ_WHOLE ? add_event(bundle, kind, &bundle->event, CONTEXT_UNKNOWN, &filling, false)
                                 : outcome;
}

ALWAYS_INLINE enum outcome add_typed_event(struct bundle *bundle, const struct event_kind *kind,
                                           bool importing)
{
    struct message rest;
    struct filling filling = start_event(bundle, kind, &rest, importing);
    return LIKELY(fill_from_body(&filling, bundle->event.body, bundle->events.end))
               ? add_event(bundle, kind, &bundle->event, CONTEXT_UNKNOWN, &filling, importing)
               : READ_DAMAGED;
}

/* One that has no body, no type, or a type that this reader has not met yet. */
NEVER_INLINE enum outcome add_unusual_event(struct bundle *bundle)
{
    uint32_t number = bundle->event.number;
    if (number >= TYPED_EVENT_LIMIT || !typed_event_signatures[number])
        return number ? add_generic_event(bundle) : READ_WHOLE;
    const struct event_kind *kind = typed_kind(&bundle->file->kinds, &bundle->reader->kinds, number);
    return kind ? add_typed_event(bundle, kind, false) : READ_NO_MEMORY;
}

ALWAYS_INLINE enum outcome take_event(struct bundle *bundle, bool importing)
{
    const struct bundled_event *event = &bundle->event;
    if (event->tid != bundle->task.tid && bundle->has_switches)
        running_task_see(&bundle->task, event->tid, event->ts);
    enum outcome outcome;
    if (importing && bundle->event_original) {
        add_copy(bundle, bundle->event_original, event->ts, &outcome);
    } else if (LIKELY(event->number < TYPED_EVENT_LIMIT && bundle->reader->kinds.typed[event->number])) {
        size_t position = bundle->batch->events.count;
        outcome = add_typed_event(bundle, bundle->reader->kinds.typed[event->number], importing);
        if (importing && bundle->event_size && outcome == READ_WHOLE &&
            position < bundle->batch->events.count)
            recent_events_keep(&bundle->reader->recent, bundle->event_slot, bundle->event_size,
                               &bundle->batch->events.items[position]);
    } else {
        outcome = add_unusual_event(bundle);
    }
    return outcome == READ_WHOLE && !next_event(bundle, importing) ? READ_DAMAGED : outcome;
}

ALWAYS_INLINE bool take_number(struct bundle *bundle, unsigned column, uint64_t *number)
{
    return wire_take_varint(&bundle->compact.columns[column], number);
}

ALWAYS_INLINE bool take_tid(struct bundle *bundle, unsigned column, uint64_t *tid)
{
    return wire_take_middling_varint(&bundle->compact.columns[column], tid);
}

ALWAYS_INLINE bool take_name(struct bundle *bundle, unsigned column, struct span *name)
{
    uint64_t position;
    if (!take_number(bundle, column, &position) || position >= bundle->reader->task_names.count)
        return false;
    *name = bundle->reader->task_names.items[position];
    return true;
}

/* The name that the running task was switched in with, unless it has been renamed since, perhaps from another
 * CPU. Empty if unknown. */
static struct span running_name(const struct bundle *bundle, int64_t ts)
{
    const struct rename *renames = bundle->file->renames.items;
    int32_t tid = bundle->task.tid;
    size_t low = BISECT(i, 0, bundle->file->renames.count,
                        renames[i].tid < tid || (renames[i].tid == tid && renames[i].ts <= ts));
    if (low && renames[low - 1].tid == tid && renames[low - 1].ts >= bundle->task.since)
        return kept_text(bundle->file, renames[low - 1].name);
    return bundle->task.priority == NO_PRIORITY ? SPAN("") : bundle->task_name;
}

ALWAYS_INLINE enum outcome take_switch(struct bundle *bundle, bool importing)
{
    const struct event_kind *kind = typed_kind(&bundle->file->kinds, &bundle->reader->kinds, SWITCH_EVENT);
    if (UNLIKELY(!kind))
        return READ_NO_MEMORY;
    struct running_task *task = &bundle->task;
    struct bundled_event head = {bundle->switch_ts, task->tid};
    uint64_t state, tid, priority;
    struct span name;
    if (UNLIKELY(!next_time(&bundle->compact.columns[SWITCH_TIMES], &bundle->switch_ts) ||
                 !take_number(bundle, SWITCH_STATES, &state) || !take_tid(bundle, SWITCH_TIDS, &tid) ||
                 !take_number(bundle, SWITCH_PRIORITIES, &priority) ||
                 !take_name(bundle, SWITCH_NAMES, &name)))
        return READ_DAMAGED;
    struct message rest;
    struct filling filling = start_event(bundle, kind, &rest, importing);
    fill_number(&filling, PREV_STATE, state);
    fill_number(&filling, NEXT_PID, tid);
    fill_number(&filling, NEXT_PRIO, priority);
    fill_text(&filling, NEXT_COMM, name);
    if (task->tid != NO_TASK)
        fill_number(&filling, PREV_PID, (uint64_t)task->tid);
    if (task->priority != NO_PRIORITY)
        fill_number(&filling, PREV_PRIO, (uint64_t)task->priority);
    /* The model has seen every name and every renaming for itself. */
    if (!importing && bundle->reader->wanted.payloads) {
        struct span previous_name = running_name(bundle, head.ts);
        if (previous_name.size)
            fill_text(&filling, PREV_COMM, previous_name);
        bundle->task_name = name;
    }
    *task = (struct running_task){head.ts, tid <= INT32_MAX ? (int32_t)tid : NO_TASK, task->tid,
                                  (int32_t)priority};
    return add_event(bundle, kind, &head, CONTEXT_UNKNOWN, &filling, importing);
}

ALWAYS_INLINE enum outcome take_waking(struct bundle *bundle, bool importing)
{
    const struct event_kind *kind = typed_kind(&bundle->file->kinds, &bundle->reader->kinds, WAKING_EVENT);
    if (UNLIKELY(!kind))
        return READ_NO_MEMORY;
    struct bundled_event head = {bundle->waking_ts, bundle->has_switches ? bundle->task.tid : NO_TASK};
    uint64_t tid, cpu, priority, flags;
    struct span name;
    if (UNLIKELY(!next_time(&bundle->compact.columns[WAKING_TIMES], &bundle->waking_ts) ||
                 !take_tid(bundle, WAKING_TIDS, &tid) || !take_number(bundle, WAKING_CPUS, &cpu) ||
                 !take_number(bundle, WAKING_PRIORITIES, &priority) ||
                 !take_name(bundle, WAKING_NAMES, &name)))
        return READ_DAMAGED;
    struct message rest;
    struct filling filling = start_event(bundle, kind, &rest, importing);
    fill_number(&filling, WOKEN_PID, tid);
    fill_number(&filling, WOKEN_CPU, cpu);
    fill_number(&filling, WOKEN_PRIO, priority);
    fill_text(&filling, WOKEN_COMM, name);
    enum irq_context context =
        take_number(bundle, WAKING_FLAGS, &flags) ? context_of_bits(flags) : CONTEXT_UNKNOWN;
    return add_event(bundle, kind, &head, context, &filling, importing);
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

ALWAYS_INLINE enum outcome merge_lists(struct bundle *bundle, bool importing)
{
    if (UNLIKELY(!next_event(bundle, importing) ||
                 !next_time(&bundle->compact.columns[SWITCH_TIMES], &bundle->switch_ts) ||
                 !next_time(&bundle->compact.columns[WAKING_TIMES], &bundle->waking_ts)))
        return READ_DAMAGED;
    enum outcome outcome = READ_WHOLE;
    for (size_t room = 0; LIKELY(outcome == READ_WHOLE); room--) {
        int64_t compact_ts = bundle->waking_ts < bundle->switch_ts ? bundle->waking_ts : bundle->switch_ts;
        int64_t ts = bundle->event.ts < compact_ts ? bundle->event.ts : compact_ts;
        if (UNLIKELY(ts >= bundle->next_gap)) {
            if (ts == LIST_END)
                break;
            bundle->next_gap = LIST_END;
            if (UNLIKELY(!add_gap(bundle, ts)))
                return READ_NO_MEMORY;
            room = 0;
        }
        if (UNLIKELY(!room))
            room = make_room(bundle->batch);
        if (UNLIKELY(!room))
            return READ_NO_MEMORY;
        if (ts == bundle->waking_ts)
            outcome = take_waking(bundle, importing);
        else if (ts != bundle->switch_ts || (ts == bundle->event.ts && !event_follows_switch(bundle)))
            outcome = take_event(bundle, importing);
        else
            outcome = take_switch(bundle, importing);
    }
    return outcome;
}

static __attribute__((noinline, hot)) enum outcome merge_lists_for_import(struct bundle *bundle)
{
    return merge_lists(bundle, true);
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
    for (struct span name; wire_take_bytes(&bundle->compact.names, COMPACT_NAME, &name);) {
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
        .shift = note->bundle.shift,
        .blank = {.pid = NO_TASK, .cpu = note->bundle.cpu, .kind = RECORD_EVENT},
        .first_kept = capture->keeps_leftovers || !note->is_on_boot_time ? 0 : capture->started,
        .next_gap = note->bundle.inner_gap,
        .has_switches = sequence->has_switches,
        .task = note->bundle.task,
        .task_name = kept_text(file, note->bundle.task.name),
        .events = wire_of(payload),
    };
    if (reader->generation != note->generation)
        recent_events_forget(&reader->recent);
    reader->generation = note->generation;
    if (note->follows_gap && !batch_add_loss(reader->batch, note->ts, note->bundle.cpu, 0))
        return READ_NO_MEMORY;
    size_t first = reader->batch->events.count;
    enum outcome outcome = read_ahead(&bundle, span_skip(payload, note->bundle.after_events));
    if (outcome == READ_WHOLE)
        outcome = reader->wanted.fields && !reader->wanted.payloads ? merge_lists_for_import(&bundle)
                                                                    : merge_lists(&bundle, false);
    if (outcome == READ_NO_MEMORY || (outcome == READ_WHOLE && !note->precedes_gap))
        return outcome;
    struct batch *batch = reader->batch;
    int64_t last = batch->events.count > first ? batch->events.items[batch->events.count - 1].ts : note->ts;
    return batch_add_loss(batch, last, note->bundle.cpu, 0) ? outcome : READ_NO_MEMORY;
}
