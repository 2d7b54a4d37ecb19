/* Follows each CPU from bundle to bundle: who is running on it, and where its events are missing. */
#include "parsers/formats/perfetto/scan.h"

#include <inttypes.h>

/* A bundle that says where the one before it ended settles the matter. Otherwise any of the writer's lost
 * packets may have been this CPU's. */
static bool follows_missing_bundle(const struct sequence *sequence, const struct stream *stream,
                                   const struct bundle_outline *bundle)
{
    if (bundle->has_previous_end || (bundle->has_last_read && !stream->has_events))
        return bundle->previous_end > stream->latest;
    return stream->losses_seen != sequence->losses;
}

static bool clock_of(struct scan *scan, const struct bundle_outline *bundle, uint32_t *clock)
{
    enum { FTRACE_RAW_CLOCK = 4 };
    *clock = !bundle->clock                      ? BOOT_CLOCK
             : bundle->clock == FTRACE_RAW_CLOCK ? RAW_CLOCK
                                                 : FTRACE_CLOCKS + bundle->clock;
    return !bundle->clock || !bundle->has_clock_reading ||
           clocks_add_reading(&scan->file->clocks, (struct clock_time){bundle->clock_reading, *clock},
                              bundle->boot_time);
}

static bool follow_task(struct scan *scan, struct running_task *task, const struct bundle_outline *bundle)
{
    if (bundle->switches) {
        int32_t previous = bundle->switches > 1 ? bundle->last_switched_in.previous_tid : task->tid;
        *task = bundle->last_switched_in;
        task->previous_tid = previous;
        if (!interned_keep(&scan->file->interned, bundle->last_name, &task->name))
            return false;
    }
    if (bundle->last_event_ts > task->since)
        running_task_see(task, bundle->last_event_tid, bundle->last_event_ts);
    return true;
}

static bool skip_bundle(struct scan *scan, const struct outline *outline, struct sequence *sequence,
                        const struct bundle_outline *bundle)
{
    if (bundle->state == BUNDLE_OF_TOO_HIGH_CPU)
        return scan_report(scan, PROBLEM_LIMIT_EXCEEDED, "a CPU's number is above %d", CPU_LIMIT - 1);
    sequence->losses++;
    return scan_report(scan, PROBLEM_CORRUPT_DATA,
                       "some ftrace events between bytes %" PRIu64 " and %" PRIu64 " are damaged",
                       outline->block.offset, outline->block.offset + outline->block.size);
}

bool scan_bundle(struct scan *scan, const struct outline *outline, struct sequence *sequence,
                 const struct packet *packet, const struct bundle_outline *bundle)
{
    if (bundle->state != BUNDLE_WHOLE)
        return skip_bundle(scan, outline, sequence, bundle);
    struct stream *stream = scan_stream(scan, sequence, bundle->cpu);
    struct clock_time time = {bundle->earliest};
    if (!stream || !clock_of(scan, bundle, &time.clock))
        return false;
    /* A hole that the kernel did not make may last for seconds, in which the CPU's task moves on elsewhere.
     * So it cuts where it starts as well. */
    bool follows_hole = !bundle->follows_loss && follows_missing_bundle(sequence, stream, bundle);
    if (follows_hole && stream->has_events)
        scan->file->notes.items[stream->last_note].precedes_gap = true;
    /* The missing bundles ended where this one says, however long the CPU was quiet after that. */
    if (follows_hole && !stream->gap_pending && bundle->previous_end > stream->latest &&
        bundle->previous_end < time.ns)
        time.ns = bundle->previous_end;
    stream->gap_pending |= bundle->follows_loss || follows_hole;
    stream->losses_seen = sequence->losses;
    if (bundle->latest < bundle->earliest) {
        stream->gap_pending |= bundle->bad_pages > 0;
        return true;
    }
    struct note *note = scan_add_note(scan, outline, sequence, packet, time);
    if (!note)
        return false;
    if (stream->gap_pending)
        stream->task = UNKNOWN_TASK;
    note->follows_gap = stream->gap_pending;
    note->starts_cpu = !stream->has_events && !bundle->has_previous_end && !bundle->has_last_read;
    note->bundle.task = stream->task;
    note->bundle.after_events = bundle->after_events;
    note->bundle.cpu = bundle->cpu;

    bool gap_is_inside = bundle->bad_page_ts > 0 && bundle->bad_page_ts <= bundle->latest;
    note->bundle.inner_gap = gap_is_inside ? bundle->bad_page_ts : INT64_MAX;
    stream->gap_pending = bundle->bad_pages > gap_is_inside;
    stream->has_events = true;
    stream->latest = bundle->latest;
    stream->last_note = scan->file->notes.count - 1;
    sequence->has_bundles = true;
    sequence->has_switches |= bundle->switches > 0;
    event_numbers_join(&sequence->events, &bundle->events);
    if (!follow_task(scan, &stream->task, bundle))
        return false;
    if (gap_is_inside && stream->task.since < bundle->bad_page_ts)
        stream->task = UNKNOWN_TASK;
    return true;
}

bool scan_renames(struct scan *scan, const struct outline *outline)
{
    for (size_t i = 0; i < outline->renames.count; i++) {
        const struct outlined_rename *seen = &outline->renames.items[i];
        struct rename rename = {seen->ts, seen->tid};
        if (!interned_keep(&scan->file->interned, seen->name, &rename.name) ||
            !VEC_PUSH(&scan->file->renames, rename))
            return false;
    }
    return true;
}

bool scan_ftrace_stats(struct scan *scan, const struct sequence *sequence, struct span stats)
{
    enum { STATS_CPU = 2, STATS_KEEPS_LEFTOVERS = 8 };
    enum { CPU_NUMBER = 1, CPU_OVERRUN = 3, CPU_COMMIT_OVERRUN, CPU_DROPPED = 8 };
    struct message message;
    message_read(&message, stats);
    current_capture(scan)->keeps_leftovers |= message_number(&message, STATS_KEEPS_LEFTOVERS) != 0;
    struct wire wire = wire_of(stats);
    for (struct span bytes; wire_take_bytes(&wire, STATS_CPU, &bytes);) {
        if (!message_read(&message, bytes) || message_number(&message, CPU_NUMBER) >= CPU_LIMIT)
            continue;
        struct stream *stream = scan_stream(scan, sequence, (uint16_t)message_number(&message, CPU_NUMBER));
        if (!stream)
            return false;
        stream->last_lost = message_number(&message, CPU_OVERRUN) +
                            message_number(&message, CPU_COMMIT_OVERRUN) +
                            message_number(&message, CPU_DROPPED);
        if (!stream->has_stats)
            stream->first_lost = stream->last_lost;
        stream->has_stats = true;
    }
    return true;
}

/* The sources of one capture read the same buffers, so a CPU's loss is the most that any of them saw. */
static bool count_lost_events(const struct scan *scan, uint64_t *total)
{
    struct map most = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < scan->streams.count; i++) {
        const struct stream *stream = &scan->streams.items[i];
        struct map_key key = {scan->file->sequences.items[stream->sequence].capture, stream->cpu};
        uint64_t lost = stream->last_lost > stream->first_lost ? stream->last_lost - stream->first_lost : 0;
        const struct stream *rival =
            map_get(&most, key) ? &scan->streams.items[map_get(&most, key) - 1] : NULL;
        uint64_t counted = rival ? rival->last_lost - rival->first_lost : 0;
        if (lost > counted) {
            *total += lost - counted;
            ok = map_put(&most, key, (uint32_t)i + 1);
        }
    }
    map_free(&most);
    return ok;
}

bool scan_report_losses(struct scan *scan)
{
    struct batch *notices = &scan->file->notices;
    for (size_t i = 0; i < scan->streams.count; i++) {
        const struct stream *stream = &scan->streams.items[i];
        if (stream->has_events && stream->losses_seen != scan->file->sequences.items[stream->sequence].losses)
            scan->file->notes.items[stream->last_note].precedes_gap = true;
        else if (stream->gap_pending && !batch_add_loss(notices, AFTER_ALL_EVENTS, stream->cpu, 0))
            return false;
    }
    uint64_t lost = 0;
    return count_lost_events(scan, &lost) &&
           (!lost || batch_add_loss(notices, AFTER_ALL_EVENTS, NO_CPU, lost));
}
