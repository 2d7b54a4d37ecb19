/* Turns into records Perfetto's lists of tasks, logs, frames and samples. */
#include "parsers/events/data_records.h"
#include "parsers/formats/perfetto/items.h"
#include "parsers/formats/perfetto/messages.h"
#include "parsers/formats/perfetto/read_args.h"
#include "parsers/formats/perfetto/stacks.h"

enum { EXPECTED_DISPLAY_FRAME = 1, DISPLAY_FRAME, EXPECTED_APP_FRAME, APP_FRAME, FRAME_END };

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

static bool read_listed_task(const struct item *item)
{
    enum { THREAD_NAME = 2, PARENT_PID = 2, ARGUMENT, UID = 5, ARGUMENT_IS_NAME = 9 };
    const struct message *task = &item->fields;
    struct event *record = add_untimed(item, TASK_RECORD, item->note->ts);
    if (!record)
        return false;
    record->tid = record->pid = task_in(task, LISTED_ID);
    if (item->number == LISTED_THREAD) {
        record->pid = task_in(task, LISTED_THREAD_PID);
        set_text(record, TASK_THREAD_NAME, as_in_events(message_bytes(task, THREAD_NAME)));
        return true;
    }
    if (message_has_number(task, PARENT_PID))
        set_number(record, TASK_PARENT_PID, task_in(task, PARENT_PID));
    if (message_has_number(task, UID))
        set_number(record, TASK_UID, (int64_t)message_number(task, UID));
    struct wire wire = wire_of(item->bytes);
    struct span name = SPAN("");
    wire_take_bytes(&wire, ARGUMENT, &name);
    struct buffer *cmdline = &item->reader->text;
    buffer_clear(cmdline);
    buffer_append(cmdline, name);
    for (struct span argument; wire_take_bytes(&wire, ARGUMENT, &argument);) {
        buffer_append_char(cmdline, ' ');
        buffer_append(cmdline, argument);
    }
    struct span whole = name;
    if (message_number(task, ARGUMENT_IS_NAME))
        set_text(record, TASK_THREAD_NAME, as_in_events(name));
    else if (cmdline->size == name.size) /* a program that rewrites its command line leaves it in one piece */
        name = span_take_until(&whole, ' ');
    set_text(record, TASK_PROCESS_NAME, as_in_events(name));
    return set_built_text(item->reader, record, TASK_CMDLINE);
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
    int64_t ts = clocks_convert(&file_of(item->reader)->clocks, time).ns;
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

static void copy_number(const struct item *item, struct event *record, int field, unsigned from)
{
    if (message_has_number(&item->fields, from))
        set_number(record, field, (int64_t)message_number(&item->fields, from));
}

static bool read_frame(const struct item *item)
{
    enum { COOKIE = 1, TOKEN, NO_JANK = 1 };
    static const struct frame_fields {
        const char *record;
        unsigned display_token, pid, layer, present, on_time, gpu_composition, jank;
    } fields_of[] = {
        [EXPECTED_DISPLAY_FRAME] = {EXPECTED_FRAME_RECORD, TOKEN, 3},
        [DISPLAY_FRAME] = {DISPLAY_FRAME_RECORD, TOKEN, 3, 0, 4, 5, 6, 7},
        [EXPECTED_APP_FRAME] = {EXPECTED_FRAME_RECORD, 3, 4},
        [APP_FRAME] = {APP_FRAME_RECORD, 3, 4, 5, 6, 7, 8, 9},
        [FRAME_END] = {FRAME_END_RECORD},
    };
    const struct frame_fields *at = &fields_of[item->number];
    const struct message *frame = &item->fields;
    struct event *record = add_untimed(item, at->record, item->note->ts);
    if (!record)
        return false;
    record->pid = task_in(frame, at->pid);
    set_number(record, FRAME_COOKIE, (int64_t)message_number(frame, COOKIE));
    copy_number(item, record, FRAME_TOKEN, TOKEN);
    copy_number(item, record, FRAME_DISPLAY_TOKEN, at->display_token);
    copy_number(item, record, FRAME_ON_TIME, at->on_time);
    copy_number(item, record, FRAME_GPU_COMPOSITION, at->gpu_composition);
    copy_number(item, record, FRAME_JANK_BITS, at->jank);
    set_text(record, FRAME_LAYER, message_bytes(frame, at->layer));
    uint32_t jank = (uint32_t)message_number(frame, at->jank) & ~(uint32_t)NO_JANK;
    return (!message_number(frame, at->present) || set_label(item, record, FRAME_PRESENT, at->present)) &&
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
    if (message_has_number(sample, PERF_STACK) &&
        !set_interned_stack(record, note->generation, message_number(sample, PERF_STACK),
                            &item->reader->batch->scratch))
        return false;
    set_text(record, SAMPLE_NAME, kept_text(file, note->sample.name));
    if (note->sample.period > 0)
        set_number(record, SAMPLE_PERIOD, note->sample.period);
    return true;
}

enum outcome read_system_packet(struct perfetto_reader *reader, const struct note *note, struct span payload)
{
    struct item item = {reader, note, 0, payload};
    switch (note->kind) {
    case PAYLOAD_PROCESS_TREE:
        return read_items(&item, 1 << LISTED_PROCESS | 1 << LISTED_THREAD, read_listed_task);
    case PAYLOAD_LOGCAT:
        return read_items(&item, 1 << LOGCAT_ENTRY, read_log_entry);
    case PAYLOAD_FRAME:
        return read_items(&item, (2 << FRAME_END) - 1, read_frame);
    case PAYLOAD_SAMPLE:
        return read_item(&item, read_sample);
    default:
        return READ_WHOLE;
    }
}
