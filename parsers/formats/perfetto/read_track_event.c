/* Turns into a record what a program wrote straight to Perfetto. */
#include "parsers/events/data_records.h"
#include "parsers/formats/perfetto/messages.h"
#include "parsers/formats/perfetto/read_args.h"
#include "parsers/formats/perfetto/stacks.h"

static void set_value(struct event *record, const struct message *event, int64_t multiplier)
{
    if (!message_has_number(event, EVENT_REAL)) {
        set_number(record, TRACK_INTEGER,
                   (int64_t)(message_number(event, EVENT_INTEGER) * (uint64_t)multiplier));
        return;
    }
    double real = real_of_bits((int64_t)message_number(event, EVENT_REAL));
    set_number(record, TRACK_REAL, bits_of_real(real * (double)multiplier));
}

static bool set_args(struct perfetto_reader *reader, struct event *record, const struct note *note,
                     struct span payload)
{
    buffer_clear(&reader->text);
    append_track_args(&reader->text, &file_of(reader)->interned, note->generation, payload);
    if (!set_built_text(reader, record, TRACK_ARGS))
        return false;
    struct span object = event_text(record, TRACK_ARGS);
    record->present &= (uint16_t) ~(1U << TRACK_ARGS);
    set_text(record, TRACK_ARGS, (struct span){object.at + 1, object.size - 2});
    return true;
}

static bool set_stack(struct event *record, const struct note *note, const struct message *event,
                      struct arena *arena)
{
    enum { EVENT_STACK = 55, EVENT_STACK_NUMBER };
    return message_has_number(event, EVENT_STACK_NUMBER)
               ? set_interned_stack(record, note->generation, message_number(event, EVENT_STACK_NUMBER),
                                    arena)
               : set_inline_stack(record, message_bytes(event, EVENT_STACK), arena);
}

static void set_owner(struct event *record, struct track_owner owner)
{
    record->tid = owner.tid;
    record->pid = owner.pid;
    if (owner.tid_is_inner)
        set_number(record, TRACK_TID_IS_INNER, 1);
}

enum outcome read_track_owner(struct perfetto_reader *reader, const struct note *note, struct span payload)
{
    const struct perfetto_file *file = file_of(reader);
    struct message descriptor;
    if (!message_read(&descriptor, payload))
        return READ_DAMAGED;
    struct track_owner owner = tracks_leave_namespace(&file->tracks, track_owner_of(payload),
                                                      file->sequences.items[note->sequence].pid);
    struct event *record = add_named_data(reader, TRACK_OWNER_RECORD, note->ts);
    if (!record)
        return READ_NO_MEMORY;
    record->untimed = true;
    set_owner(record, owner);
    set_text(record, TRACK_THREAD_NAME, owner.thread_name);
    set_text(record, TRACK_PROCESS_NAME, owner.process_name);
    return READ_WHOLE;
}

enum outcome read_track_event(struct perfetto_reader *reader, const struct note *note, struct span payload)
{
    static const char *const names[] = {TRACK_LOSS_RECORD,    TRACK_BEGIN_RECORD,   TRACK_END_RECORD,
                                        TRACK_INSTANT_RECORD, TRACK_COUNTER_RECORD, TRACK_STATE_RECORD};
    const struct perfetto_file *file = file_of(reader);
    struct message event;
    if (!message_read(&event, payload) || message_number(&event, EVENT_TYPE) > TYPE_STATE)
        return READ_DAMAGED;
    uint64_t type = message_number(&event, EVENT_TYPE);
    struct event *record = add_named_data(reader, names[type], note->ts);
    if (!record)
        return READ_NO_MEMORY;
    set_number(record, TRACK_WRITER, note->sequence);
    if (!type)
        return READ_WHOLE;

    uint64_t id =
        message_has_number(&event, EVENT_TRACK) ? message_number(&event, EVENT_TRACK) : note->default_track;
    struct track track = tracks_find(&file->tracks, id);
    set_owner(record, track.owner);
    set_number(record, TRACK_ID, (int64_t)id);
    struct span name = message_has_bytes(&event, EVENT_NAME)
                           ? message_bytes(&event, EVENT_NAME)
                           : interned_text(&file->interned, note->generation, INTERNED_EVENT_NAME,
                                           message_number(&event, EVENT_NAME_NUMBER));
    set_text(record, TRACK_SLICE_NAME, name);
    set_text(record, TRACK_NAME, kept_text(file, track.name));
    if (track.is_thread && !track.is_separate && type != TYPE_STATE)
        set_number(record, TRACK_IS_THREAD, 1);
    if (type != TYPE_COUNTER)
        return !reader->wanted.fields || (set_args(reader, record, note, payload) &&
                                          set_stack(record, note, &event, &reader->batch->scratch))
                   ? READ_WHOLE
                   : READ_NO_MEMORY;
    set_value(record, &event, track.multiplier);
    if (track.holds_deltas)
        set_number(record, TRACK_SUM_NUMBER, note->generation);
    return READ_WHOLE;
}
