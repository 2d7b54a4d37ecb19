/* What can only be settled once the whole file has been seen, since a snapshot or a statistic may come last.
 */
#include "parsers/events/data_records.h"
#include "parsers/formats/perfetto/messages.h"
#include "parsers/formats/perfetto/records.h"
#include "parsers/formats/perfetto/scan.h"
#include "parsers/model/rows.h"

#include <inttypes.h>
#include <stdlib.h>

/* From the time of a first packet to that of a last. It is empty the wrong way round. */
struct stretch {
    int64_t first, last;
};

#define NO_STRETCH ((struct stretch){INT64_MAX, -1})

static void stretch_join(struct stretch *stretch, struct stretch more)
{
    stretch->first = more.first < stretch->first ? more.first : stretch->first;
    stretch->last = more.last > stretch->last ? more.last : stretch->last;
}

static void settle_time(struct scan *scan, struct note *note)
{
    int64_t own = note->ts;
    struct clock_time time = clocks_convert(&scan->file->clocks, (struct clock_time){own, note->clock});
    /* A writer's own clock tells nothing without its snapshot. */
    bool is_private = is_private_clock(time.clock);
    note->ts = is_private ? -1 : time.ns;
    note->is_on_boot_time = time.clock == BOOT_CLOCK;
    scan->oddities[ODDITY_UNRELATED_CLOCK] += !note->is_on_boot_time && !is_private;
    if (note->kind == PAYLOAD_BUNDLE)
        note->bundle.shift = wrapping_difference(note->ts, own);
    if (is_valid_time(note->ts))
        return;
    if (note->kind == PAYLOAD_PROCESS_TREE || note->kind == PAYLOAD_TRACK_DESCRIPTOR) {
        note->ts = TIME_LIMIT - 1;
    } else if (note->kind == PAYLOAD_LOGCAT) {
        note->ts = 0; /* its later entries may be in range */
    } else {
        note->kind = PAYLOAD_OTHER;
        scan->oddities[is_private ? ODDITY_PRIVATE_CLOCK : ODDITY_NO_TIME]++;
    }
}

/* Logs and frames reach back before the trace, and lists of tasks may have no time. */
static bool sets_the_time(const struct note *note)
{
    return note->kind == PAYLOAD_BUNDLE || note->kind == PAYLOAD_SYSTEM_STATS ||
           note->kind == PAYLOAD_PROCESS_STATS || note->kind == PAYLOAD_TRACK_EVENT ||
           note->kind == PAYLOAD_SAMPLE || note->kind == PAYLOAD_POWER_RAILS || note->kind == PAYLOAD_BATTERY;
}

static int64_t earliest_record(const struct note *note)
{
    if (note->kind == PAYLOAD_POWER_RAILS && note->earliest_rail_time < note->ts)
        return later_of(later_of(note->earliest_rail_time, note->ts - MAX_RAIL_DELAY), 0);
    return note->kind == PAYLOAD_OTHER ? AFTER_ALL_EVENTS : note->ts;
}

static void settle_blocks(struct scan *scan, struct stretch *of_sequences)
{
    struct perfetto_file *file = scan->file;
    for (size_t i = 0; i < file->base.blocks.count; i++) {
        struct block *block = &file->base.blocks.items[i];
        block->earliest = AFTER_ALL_EVENTS;
        for (struct note *note = notes_of(file, block); note < notes_of(file, block) + block->item_count;
             note++) {
            settle_time(scan, note);
            if (earliest_record(note) < block->earliest)
                block->earliest = earliest_record(note);
            if (!sets_the_time(note))
                continue;
            note->follows_gap |=
                note->starts_cpu && lost_its_start(file, &file->sequences.items[note->sequence]);
            stretch_join(&of_sequences[note->sequence], (struct stretch){note->ts, note->ts});
        }
    }
}

/* Sources of one capture run together. Those of two may have, if their times overlap. */
static void find_repeating_sequences(struct perfetto_file *file, const struct stretch *of_sequences)
{
    struct event_numbers in_file = {0}, in_capture = {0};
    struct stretch so_far = NO_STRETCH, before_capture = NO_STRETCH;
    for (size_t i = 0; i < file->sequences.count; i++) {
        struct sequence *sequence = &file->sequences.items[i];
        struct stretch own = of_sequences[i];
        if (i && sequence->capture != sequence[-1].capture) {
            in_capture = (struct event_numbers){0};
            before_capture = so_far;
        }
        bool overlaps = own.first <= before_capture.last && own.last >= before_capture.first;
        sequence->may_repeat = event_numbers_join(&in_capture, &sequence->events);
        sequence->may_repeat |= event_numbers_join(&in_file, &sequence->events) && overlaps;
        stretch_join(&so_far, own);
    }
}

static int compare_stretches(const void *first, const void *second, void *context)
{
    const struct stretch *a = first, *b = second;
    (void)context;
    return a->first != b->first ? (a->first > b->first) - (a->first < b->first)
                                : (a->last > b->last) - (a->last < b->last);
}

/* Nothing was recorded between two captures. This uses up the stretches. */
static bool separate_captures(struct perfetto_file *file, struct stretch *stretches)
{
    size_t count = 0;
    for (size_t i = 0; i < file->sequences.count; i++) {
        if (i && file->sequences.items[i].capture == file->sequences.items[i - 1].capture)
            stretch_join(&stretches[count - 1], stretches[i]);
        else
            stretches[count++] = stretches[i];
    }
    platform_sort(stretches, count, sizeof *stretches, compare_stretches, NULL);
    for (size_t i = 1; i < count && stretches[i].last >= 0; i++) {
        if (stretches[i].first > stretches[0].last &&
            !batch_add(&file->notices, RECORD_NEW_CAPTURE, stretches[i].first - 1, NO_CPU))
            return false;
        stretch_join(&stretches[0], stretches[i]);
    }
    return true;
}

/* The model has one offset for each clock. That of the wall clock is the one that held when the trace began.
 * MONOTONIC stands still in a suspend, after which no one offset is right. */
static bool add_clock_offsets(struct perfetto_file *file, int64_t start)
{
    enum { SHORTEST_SUSPEND = 50000000 }; /* a snapshot does not read its clocks at quite one instant */
    const struct schema *schema = schemas_get(file->base.schemas, SPAN(CLOCKS_RECORD));
    struct event *record = schema ? add_data(&file->notices, schema, AFTER_ALL_EVENTS) : NULL;
    if (!record)
        return false;
    record->untimed = true;
    int64_t offset, at_end;
    if (clocks_offset(&file->clocks, REALTIME_CLOCK, start, &offset))
        set_number(record, CLOCKS_REALTIME, offset);
    if (clocks_offset(&file->clocks, MONOTONIC_CLOCK, start, &offset) &&
        clocks_offset(&file->clocks, MONOTONIC_CLOCK, TIME_LIMIT, &at_end) &&
        at_end > offset - SHORTEST_SUSPEND)
        set_number(record, CLOCKS_PARENT, offset);
    return true;
}

static bool report_oddities(struct scan *scan)
{
    static const struct {
        enum problem_kind kind;
        const char *what;
    } oddities[ODDITY_COUNT] = {
        [ODDITY_FOREIGN] = {PROBLEM_UNSUPPORTED_VALUE, "were skipped because they come from another machine"},
        [ODDITY_NO_STATE] = {PROBLEM_LOST_EVENTS,
                             "were skipped because they depend on packets that were lost"},
        [ODDITY_NO_TIME] = {PROBLEM_UNSUPPORTED_VALUE,
                            "were skipped because their time is missing, negative or absurd"},
        [ODDITY_UNRELATED_CLOCK] =
            {PROBLEM_UNSUPPORTED_VALUE,
             "keep their own times, because no snapshot relates their clock to BOOTTIME"},
        [ODDITY_PRIVATE_CLOCK] = {PROBLEM_UNSUPPORTED_VALUE,
                                  "were skipped because no snapshot defines their writer's clock"},
        [ODDITY_LEGACY_TRACK_EVENT] = {PROBLEM_UNSUPPORTED_VALUE,
                                       "were skipped because they hold track events in Chrome's legacy form"},
    };
    bool ok = true;
    for (size_t i = 0; ok && i < ODDITY_COUNT; i++)
        ok = !scan->oddities[i] || scan_report(scan, oddities[i].kind, "%" PRIu64 " packets %s",
                                               scan->oddities[i], oddities[i].what);
    struct source_ending ending = source_ending(scan->file->base.source);
    return ok &&
           (!scan->discarded_packets ||
            scan_report(scan, PROBLEM_LOST_EVENTS, "Perfetto's buffer filled up, so the trace ends early")) &&
           (!ending.truncated || scan_report(scan, PROBLEM_TRUNCATED_INPUT, "%s", ending.truncated)) &&
           (!ending.trailing_data || scan_report(scan, PROBLEM_TRAILING_DATA, "%s", ending.trailing_data));
}

static int compare_renames(const void *first, const void *second, void *context)
{
    const struct rename *a = first, *b = second;
    (void)context;
    if (a->tid != b->tid)
        return (a->tid > b->tid) - (a->tid < b->tid);
    return a->ts != b->ts ? (a->ts > b->ts) - (a->ts < b->ts) : (a->name > b->name) - (a->name < b->name);
}

static bool add_notices_block(struct perfetto_file *file)
{
    struct block block = {AFTER_ALL_EVENTS};
    for (size_t i = 0; i < file->notices.events.count; i++) {
        if (file->notices.events.items[i].ts < block.earliest)
            block.earliest = file->notices.events.items[i].ts;
    }
    return VEC_PUSH(&file->base.blocks, block);
}

static int64_t start_of(const struct perfetto_file *file, const struct stretch *of_sequences)
{
    struct stretch all = NO_STRETCH;
    for (size_t i = 0; i < file->sequences.count; i++)
        stretch_join(&all, of_sequences[i]);
    return all.last < 0 ? 0 : all.first;
}

bool scan_end(struct scan *scan)
{
    struct perfetto_file *file = scan->file;
    struct stretch *stretches = calloc(file->sequences.count + 1, sizeof *stretches);
    if (!stretches || !clocks_finish(&file->clocks)) {
        free(stretches);
        return false;
    }
    for (size_t i = 0; i <= file->sequences.count; i++)
        stretches[i] = NO_STRETCH;
    settle_blocks(scan, stretches);
    find_repeating_sequences(file, stretches);
    if (file->renames.count)
        platform_sort(file->renames.items, file->renames.count, sizeof(struct rename), compare_renames, NULL);
    bool ok = scan_settle_periods(file) && add_clock_offsets(file, start_of(file, stretches)) &&
              separate_captures(file, stretches) && scan_report_losses(scan) && report_oddities(scan) &&
              add_notices_block(file);
    free(stretches);
    return ok;
}
