/* What the scan takes from packets other than bundles. */
#include "parsers/events/labels.h"
#include "parsers/formats/perfetto/messages.h"
#include "parsers/formats/perfetto/scan.h"

static bool keep_fact(struct perfetto_file *file, struct span text, struct span *fact)
{
    string_id id;
    if (fact->size || !text.size)
        return true;
    bool kept = interned_keep(&file->interned, text, &id);
    *fact = kept_text(file, id);
    return kept;
}

static bool take_system_info(struct perfetto_file *file, struct span payload)
{
    enum { INFO_UNAME = 1, INFO_CPUS = 8, UNAME_RELEASE = 3, UNAME_MACHINE };
    struct file_facts *facts = &file->base.facts;
    struct message info, uname;
    message_read(&info, payload);
    message_read(&uname, message_bytes(&info, INFO_UNAME));
    if (!facts->cpus && message_number(&info, INFO_CPUS) <= CPU_LIMIT)
        facts->cpus = (uint32_t)message_number(&info, INFO_CPUS);
    if (!keep_fact(file, message_bytes(&uname, UNAME_RELEASE), &facts->kernel) ||
        !keep_fact(file, message_bytes(&uname, UNAME_MACHINE), &facts->machine))
        return false;
    struct span release = facts->kernel;
    uint64_t major, minor;
    if (take_decimal(&release, &major) && span_take_char(&release, '.') && take_decimal(&release, &minor) &&
        major < 256 && minor < 256)
        file->release = KERNEL_RELEASE(major, minor);
    return true;
}

static void take_service_event(struct scan *scan, struct span payload, struct clock_time time)
{
    enum { TRACING_STARTED = 2 };
    struct capture *capture = current_capture(scan);
    struct message event;
    message_read(&event, payload);
    if (message_number(&event, TRACING_STARTED) && !capture->started && time.clock == BOOT_CLOCK &&
        is_valid_time(time.ns))
        capture->started = time.ns;
}

static void take_buffer_stats(struct scan *scan, struct span payload)
{
    enum { STATS_BUFFER = 1, CHUNKS_OVERWRITTEN = 3, CHUNKS_DISCARDED = 18 };
    struct wire wire = wire_of(payload);
    struct message buffer;
    for (struct span bytes; wire_take_bytes(&wire, STATS_BUFFER, &bytes);) {
        message_read(&buffer, bytes);
        current_capture(scan)->overwrote_packets |= message_number(&buffer, CHUNKS_OVERWRITTEN) != 0;
        scan->discarded_packets |= message_number(&buffer, CHUNKS_DISCARDED) != 0;
    }
}

bool scan_defaults(struct scan *scan, struct sequence *sequence, struct span defaults)
{
    enum { FOR_TRACK_EVENTS = 11, FOR_SAMPLES, CLOCK = 58, TIMEBASE = 1 };
    struct message all, some;
    message_read(&all, defaults);
    uint32_t clock = (uint32_t)message_number(&all, CLOCK);
    sequence->default_clock = clock ? clock : BOOT_CLOCK;
    message_read(&some, message_bytes(&all, FOR_TRACK_EVENTS));
    sequence->default_track = message_number(&some, EVENT_TRACK);
    message_read(&some, message_bytes(&all, FOR_SAMPLES));
    return !message_has_bytes(&all, FOR_SAMPLES) ||
           scan_timebase(scan, sequence, message_bytes(&some, TIMEBASE));
}

static bool take_track_event(struct scan *scan, const struct outline *outline, struct sequence *sequence,
                             const struct packet *packet, struct clock_time time)
{
    struct message event;
    uint64_t type = message_read(&event, packet->payload) ? message_number(&event, EVENT_TYPE) : TYPE_BEGIN;
    if (type > TYPE_STATE)
        return scan_not_read(scan, "track events of newer types");
    if (!type) {
        scan->oddities[ODDITY_LEGACY_TRACK_EVENT]++;
        return scan_not_read(scan, "track events in Chrome's legacy form");
    }
    struct note *note = scan_add_note(scan, outline, sequence, packet, time);
    if (note)
        note->default_track = sequence->default_track ? sequence->default_track : sequence->thread_track;
    sequence->last_track_event = time;
    return note != NULL;
}

static bool take_track_descriptor(struct scan *scan, const struct outline *outline, struct sequence *sequence,
                                  const struct packet *packet, struct clock_time time)
{
    struct track_owner owner = track_owner_of(packet->payload);
    sequence->thread_track = owner.tid > 0 ? owner.track : sequence->thread_track;
    return tracks_describe(&scan->file->tracks, &scan->file->interned, packet->payload, sequence->pid) &&
           scan_add_note(scan, outline, sequence, packet, time);
}

static bool take_power_rails(struct scan *scan, const struct outline *outline,
                             const struct sequence *sequence, const struct packet *packet,
                             struct clock_time time)
{
    struct perfetto_file *file = scan->file;
    struct note *note = NULL;
    struct wire wire = wire_of(packet->payload);
    struct message rail;
    for (struct wire_field field; wire_take(&wire, &field);) {
        if (field.tag == BYTES_TAG(RAIL_DESCRIPTOR) && message_read(&rail, field_bytes(field))) {
            struct map_key key = {message_number(&rail, RAIL_NUMBER), sequence->capture};
            string_id name;
            if (!interned_keep(&file->interned, message_bytes(&rail, RAIL_NAME), &name) ||
                (name && !map_put(&file->rail_names, key, name)))
                return false;
        } else if (field.tag == BYTES_TAG(RAIL_READING)) {
            message_read(&rail, field_bytes(field));
            bool is_first = !note;
            if (is_first && !(note = scan_add_note(scan, outline, sequence, packet, time)))
                return false;
            if (is_first || rail_time(&rail) < note->earliest_rail_time)
                note->earliest_rail_time = rail_time(&rail);
        }
    }
    return true;
}

/* The packet's own time is when the log was read. */
static struct clock_time earliest_log_time(struct span payload)
{
    uint64_t earliest = UINT64_MAX;
    struct wire wire = wire_of(payload);
    struct message entry;
    for (struct span bytes; wire_take_bytes(&wire, LOGCAT_ENTRY, &bytes);) {
        message_read(&entry, bytes);
        if (message_has_number(&entry, ENTRY_TIME) && message_number(&entry, ENTRY_TIME) < earliest)
            earliest = message_number(&entry, ENTRY_TIME);
    }
    return (struct clock_time){(int64_t)earliest, REALTIME_CLOCK};
}

bool scan_payload(struct scan *scan, const struct outline *outline, struct sequence *sequence,
                  const struct packet *packet, struct clock_time time)
{
    struct perfetto_file *file = scan->file;
    switch (packet->kind) {
    case PAYLOAD_CLOCK_SNAPSHOT:
        return clocks_add_snapshot(&file->clocks, sequence_number(scan, sequence), packet->payload);
    case PAYLOAD_SYSTEM_INFO:
        return take_system_info(file, packet->payload);
    case PAYLOAD_SERVICE_EVENT:
        take_service_event(scan, packet->payload, time);
        return true;
    case PAYLOAD_BUFFER_STATS:
        take_buffer_stats(scan, packet->payload);
        return true;
    case PAYLOAD_FTRACE_STATS:
        return scan_ftrace_stats(scan, sequence, packet->payload);
    case PAYLOAD_SAMPLE:
        return scan_sample(scan, outline, sequence, packet, time);
    case PAYLOAD_TRACK_EVENT:
        return take_track_event(scan, outline, sequence, packet, time);
    case PAYLOAD_LOGCAT:
        time = earliest_log_time(packet->payload);
        return time.ns == -1 || scan_add_note(scan, outline, sequence, packet, time);
    case PAYLOAD_TRACK_DESCRIPTOR:
        return take_track_descriptor(scan, outline, sequence, packet, time);
    case PAYLOAD_POWER_RAILS:
        return take_power_rails(scan, outline, sequence, packet, time);
    case PAYLOAD_BATTERY:
    case PAYLOAD_PROCESS_TREE:
    case PAYLOAD_SYSTEM_STATS:
    case PAYLOAD_PROCESS_STATS:
    case PAYLOAD_FRAME:
        return scan_add_note(scan, outline, sequence, packet, time);
    default:
        return true;
    }
}
