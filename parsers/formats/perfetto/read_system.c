/* Turns into records what Perfetto gathers beside the kernel's events. */
#include "parsers/events/data_records.h"
#include "parsers/formats/perfetto/counter_names.h"
#include "parsers/formats/perfetto/messages.h"
#include "parsers/formats/perfetto/read_args.h"

/* The lists in the payloads. */
enum { LISTED_PROCESS = 1, LISTED_THREAD };
enum { MEMINFO = 1, VMSTAT, PRESSURE = 14 };
enum { POLLED_PROCESS = 1 };
enum { EXPECTED_FRAME = 3, ACTUAL_FRAME, FRAME_END };

/* One message of a payload, or of a list in it. */
struct item {
    struct perfetto_reader *reader;
    const struct note *note;
    unsigned number; /* of its field */
    struct span bytes;
    struct message fields;
};

static struct event *add_untimed(const struct item *item, const char *name, int64_t ts)
{
    struct event *record = add_named_data(item->reader, name, ts);
    if (record)
        record->untimed = true;
    return record;
}

/* /proc adds a worker's queue to its name, as in "kworker/0:0H-kblockd". A rescuer's is part of its name. */
static struct span as_in_events(struct span name)
{
    if (!span_starts_with(name, SPAN("kworker/")) || span_starts_with(name, SPAN("kworker/R-")))
        return name;
    struct span before_dash = span_take_until(&name, '-');
    return span_take_until(&before_dash, '+');
}

static bool add_task(const struct item *item, struct track_owner task)
{
    struct event *record = add_untimed(item, TASK_RECORD, item->note->ts);
    if (!record)
        return false;
    record->tid = task.tid;
    record->pid = task.pid;
    set_text(record, TASK_THREAD_NAME, as_in_events(task.thread_name));
    set_text(record, TASK_PROCESS_NAME, as_in_events(task.process_name));
    return true;
}

static bool read_listed_task(const struct item *item)
{
    enum { ID = 1, THREAD_NAME, THREAD_PID, ARGUMENT = 3, ARGUMENT_IS_NAME = 9 };
    int32_t id = task_in(&item->fields, ID);
    if (item->number == LISTED_THREAD)
        return add_task(item, (struct track_owner){id, task_in(&item->fields, THREAD_PID),
                                                   message_bytes(&item->fields, THREAD_NAME), SPAN("")});
    struct wire wire = wire_of(item->bytes);
    struct span name = SPAN(""), second;
    wire_take_bytes(&wire, ARGUMENT, &name);
    if (message_number(&item->fields, ARGUMENT_IS_NAME))
        return add_task(item, (struct track_owner){id, id, name, name});
    /* A program that rewrites its command line leaves it in one piece. */
    struct span whole = name;
    if (!wire_take_bytes(&wire, ARGUMENT, &second))
        name = span_take_until(&whole, ' ');
    return add_task(item, (struct track_owner){id, id, SPAN(""), name});
}

static struct event *add_reading(const struct item *item, const char *record_name, const char *name,
                                 uint64_t value)
{
    struct event *record = add_named_data(item->reader, record_name, item->note->ts);
    if (record) {
        set_text(record, READING_NAME, span_of(name));
        set_number(record, READING_VALUE, (int64_t)value);
    }
    return record;
}

static bool read_system_counter(const struct item *item)
{
    enum { KEY = 1, VALUE };
    static const char *const pressures[] = {NULL,      "cpu some",    "cpu full",   "io some",
                                            "io full", "memory some", "memory full"};
    uint64_t key = message_number(&item->fields, KEY), value = message_number(&item->fields, VALUE);
    if (!message_has_number(&item->fields, VALUE))
        return true;
    if (item->number == MEMINFO && meminfo_name(key))
        return add_reading(item, MEMINFO_RECORD, meminfo_name(key), value * 1024);
    if (item->number == VMSTAT && vmstat_name(key))
        return add_reading(item, VMSTAT_RECORD, vmstat_name(key), value);
    if (item->number == PRESSURE && key && key < COUNT_OF(pressures))
        return add_reading(item, PRESSURE_RECORD, pressures[key], value);
    return true;
}

static bool read_process_counters(const struct item *item)
{
    enum { PID = 1 };
    static const struct {
        unsigned field;
        const char *name;
        uint64_t unit;
    } counters[] = {{4, "rss_anon", 1024},
                    {5, "rss_file", 1024},
                    {6, "rss_shmem", 1024},
                    {7, "swap", 1024},
                    {10, "oom_score_adj", 1}};
    for (size_t i = 0; i < COUNT_OF(counters); i++) {
        if (!message_has_number(&item->fields, counters[i].field))
            continue;
        struct event *record =
            add_reading(item, PROCESS_STAT_RECORD, counters[i].name,
                        message_number(&item->fields, counters[i].field) * counters[i].unit);
        if (!record)
            return false;
        record->pid = task_in(&item->fields, PID);
    }
    return true;
}

static bool set_label(const struct item *item, struct event *record, int field, unsigned from)
{
    return !message_has_number(&item->fields, from) ||
           event_set_label(record, field, (int64_t)message_number(&item->fields, from), UNKNOWN_RELEASE,
                           &item->reader->batch->scratch);
}

static bool read_log_entry(const struct item *item)
{
    const struct message *entry = &item->fields;
    struct clock_time time = {(int64_t)message_number(entry, ENTRY_TIME), REALTIME_CLOCK};
    int64_t ts;
    clocks_to_boot_time(&file_of(item->reader)->clocks, time, &ts);
    if (!message_has_number(entry, ENTRY_TIME))
        return true;
    if (!is_valid_time(ts))
        return batch_add_problem(item->reader->batch, AFTER_ALL_EVENTS, PROBLEM_UNSUPPORTED_VALUE,
                                 "a log entry was skipped because its time is before the boot, or absurd");
    struct event *record = add_untimed(item, LOG_RECORD, ts);
    if (!record || !set_label(item, record, LOG_PRIORITY, ENTRY_PRIORITY) ||
        !set_label(item, record, LOG_BUFFER, ENTRY_BUFFER))
        return false;
    record->tid = task_in(entry, ENTRY_TID);
    record->pid = task_in(entry, ENTRY_PID);
    set_text(record, LOG_TAG, message_bytes(entry, ENTRY_TAG));
    if (!message_has_bytes(entry, ENTRY_ARG)) {
        set_text(record, LOG_MESSAGE, message_bytes(entry, ENTRY_MESSAGE));
        return true;
    }
    buffer_clear(&item->reader->text);
    append_log_args(&item->reader->text, item->bytes);
    return set_built_text(item->reader, record, LOG_MESSAGE);
}

static bool read_frame(const struct item *item)
{
    enum { COOKIE = 1, TOKEN, PID = 4, LAYER, PRESENT, JANK = 9, NO_JANK = 1 };
    const struct message *frame = &item->fields;
    const char *name = item->number == EXPECTED_FRAME ? EXPECTED_FRAME_RECORD
                       : item->number == ACTUAL_FRAME ? ACTUAL_FRAME_RECORD
                                                      : FRAME_END_RECORD;
    struct event *record = add_untimed(item, name, item->note->ts);
    if (!record)
        return false;
    set_number(record, FRAME_COOKIE, (int64_t)message_number(frame, COOKIE));
    if (message_has_number(frame, TOKEN))
        set_number(record, FRAME_TOKEN, (int64_t)message_number(frame, TOKEN));
    record->pid = task_in(frame, PID);
    set_text(record, FRAME_LAYER, message_bytes(frame, LAYER));
    uint32_t jank = (uint32_t)message_number(frame, JANK) & ~(uint32_t)NO_JANK;
    return (!message_number(frame, PRESENT) || set_label(item, record, FRAME_PRESENT, PRESENT)) &&
           (!jank ||
            event_set_label(record, FRAME_JANK, jank, UNKNOWN_RELEASE, &item->reader->batch->scratch));
}

static bool read_sample(const struct item *item)
{
    const struct perfetto_file *file = file_of(item->reader);
    const struct note *note = item->note;
    const struct message *sample = &item->fields;
    struct event *record = add_named_data(item->reader, SAMPLE_RECORD, note->ts);
    if (!record)
        return false;
    if (message_has_number(sample, PERF_CPU) && message_number(sample, PERF_CPU) < CPU_LIMIT)
        record->cpu = (uint16_t)message_number(sample, PERF_CPU);
    record->tid = task_in(sample, PERF_TID);
    record->pid = task_in(sample, PERF_PID);
    struct span stack =
        interned_text(&file->interned, note->generation, INTERNED_STACK, message_number(sample, PERF_STACK));
    record->stack = stack.size && message_has_number(sample, PERF_STACK) ? stack.at : NULL;
    set_text(record, SAMPLE_NAME, kept_text(file, note->sample.name));
    if (note->sample.period > 0)
        set_number(record, SAMPLE_PERIOD, note->sample.period);
    return true;
}

static bool read_track_owner(const struct item *item)
{
    struct track_owner owner = track_owner_of(item->bytes);
    return (owner.tid <= 0 && owner.pid <= 0) || add_task(item, owner);
}

static enum outcome read_item(struct item *item, bool (*read)(const struct item *item))
{
    return !message_read(&item->fields, item->bytes) ? READ_DAMAGED
           : read(item)                              ? READ_WHOLE
                                                     : READ_NO_MEMORY;
}

/* `lists` has a bit for each field that holds messages. */
static enum outcome read_items(struct item *item, uint64_t lists, bool (*read)(const struct item *item))
{
    struct wire wire = wire_of(item->bytes);
    enum outcome outcome = READ_WHOLE;
    for (struct wire_field field; outcome == READ_WHOLE && wire_take(&wire, &field);) {
        item->number = field.tag >> 3;
        item->bytes = field_bytes(field);
        if (field.at && item->number < MESSAGE_FIELDS && lists >> item->number & 1)
            outcome = read_item(item, read);
    }
    return outcome == READ_WHOLE && !wire_ended(wire) ? READ_DAMAGED : outcome;
}

enum outcome read_system_packet(struct perfetto_reader *reader, const struct note *note, struct span payload)
{
    struct item item = {reader, note, 0, payload};
    switch (note->kind) {
    case PAYLOAD_PROCESS_TREE:
        return read_items(&item, 1 << LISTED_PROCESS | 1 << LISTED_THREAD, read_listed_task);
    case PAYLOAD_SYSTEM_STATS:
        return read_items(&item, 1 << MEMINFO | 1 << VMSTAT | 1 << PRESSURE, read_system_counter);
    case PAYLOAD_PROCESS_STATS:
        return read_items(&item, 1 << POLLED_PROCESS, read_process_counters);
    case PAYLOAD_LOGCAT:
        return read_items(&item, 1 << LOGCAT_ENTRY, read_log_entry);
    case PAYLOAD_FRAME:
        return read_items(&item, 1 << EXPECTED_FRAME | 1 << ACTUAL_FRAME | 1 << FRAME_END, read_frame);
    case PAYLOAD_SAMPLE:
        return read_item(&item, read_sample);
    case PAYLOAD_TRACK_DESCRIPTOR:
        return read_item(&item, read_track_owner);
    default:
        return READ_WHOLE;
    }
}
