#include "parsers/formats/perfetto/scan.h"

#include "parsers/formats/perfetto/stacks.h"
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

/* Finding the packets again may mean reading far ahead, so it is not tried for ever. */
enum { MAX_DAMAGE = 1000, MAX_SEQUENCES = 1000000, MAX_NOTICES = 100000 };

bool scan_report(struct scan *scan, enum problem_kind kind, const char *format, ...)
{
    if (scan->file->notices.events.count >= MAX_NOTICES)
        return true;
    char message[200];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    return batch_add_problem(&scan->file->notices, AFTER_ALL_EVENTS, kind, message);
}

struct stream *scan_stream(struct scan *scan, const struct sequence *sequence, uint16_t cpu)
{
    struct map_key key = {sequence_number(scan, sequence), cpu};
    uint32_t number = map_get(&scan->stream_numbers, key);
    if (!number) {
        struct stream stream = {sequence_number(scan, sequence), cpu, .task = UNKNOWN_TASK};
        number = (uint32_t)scan->streams.count + 1;
        if (!VEC_PUSH(&scan->streams, stream) || !map_put(&scan->stream_numbers, key, number))
            return NULL;
    }
    return &scan->streams.items[number - 1];
}

struct note *scan_add_note(struct scan *scan, const struct outline *outline, const struct sequence *sequence,
                           const struct packet *packet, struct clock_time time)
{
    struct note *note = VEC_ADD(&scan->file->notes);
    if (note)
        *note = (struct note){
            .ts = time.ns,
            .at = packet->payload.at ? (uint32_t)(packet->payload.at - outline->bytes.bytes) : 0,
            .size = (uint32_t)packet->payload.size,
            .clock = time.clock,
            .sequence = sequence_number(scan, sequence),
            .generation = sequence->generation,
            .kind = (uint8_t)packet->kind,
        };
    return note;
}

static void forget_state(struct scan *scan, struct sequence *sequence, bool lost)
{
    sequence->generation = ++scan->generations;
    sequence->lost_state = lost;
    sequence->default_clock = BOOT_CLOCK;
    sequence->default_track = 0;
}

static bool start_capture(struct scan *scan)
{
    scan->has_config = false;
    return VEC_PUSH(&scan->file->captures, (struct capture){0});
}

static bool add_sequence(struct scan *scan, const struct packet *packet)
{
    struct perfetto_file *file = scan->file;
    struct sequence sequence = {
        .id = packet->sequence,
        .capture = (uint32_t)file->captures.count - 1,
        .began_after_loss = packet->follows_loss && !packet->is_first,
        .losses = scan->damage && !packet->is_first,
        .damage_seen = scan->damage,
    };
    forget_state(scan, &sequence, sequence.began_after_loss || sequence.losses);
    return VEC_PUSH(&file->sequences, sequence) &&
           map_put(&scan->sequence_numbers, (struct map_key){packet->sequence},
                   (uint32_t)file->sequences.count);
}

static bool note_loss(struct scan *scan, const struct outline *outline, struct sequence *sequence)
{
    struct clock_time last = sequence->last_track_event;
    sequence->losses++;
    sequence->damage_seen = scan->damage;
    sequence->last_track_event.clock = 0;
    forget_state(scan, sequence, true);
    return !last.clock || scan_add_note(scan, outline, sequence, &(struct packet){PAYLOAD_TRACK_LOSS}, last);
}

/* The packet's sequence, with its state brought up to the packet. NULL if memory ran out. */
static struct sequence *enter_sequence(struct scan *scan, const struct outline *outline,
                                       const struct packet *packet)
{
    struct perfetto_file *file = scan->file;
    /* Sequences of different captures have nothing in common but their ids. */
    bool starts_capture = packet->kind == PAYLOAD_CONFIG && scan->has_config;
    if (starts_capture)
        map_free(&scan->sequence_numbers);
    uint32_t number = map_get(&scan->sequence_numbers, (struct map_key){packet->sequence});
    /* The id of a writer that has ended is used again. One of the kernel's events ends only with its capture.
     */
    if (number && packet->is_first) {
        starts_capture = file->sequences.items[number - 1].has_bundles &&
                         file->sequences.items[number - 1].capture == file->captures.count - 1;
        number = 0;
    }
    if (starts_capture && !start_capture(scan))
        return NULL;
    scan->has_config |= packet->kind == PAYLOAD_CONFIG;
    current_capture(scan)->marks_first_packets |= packet->is_first;
    if (!number && !add_sequence(scan, packet))
        return NULL;
    struct sequence *sequence = &file->sequences.items[(number ? number : file->sequences.count) - 1];
    sequence->pid = packet->writer_pid ? packet->writer_pid : sequence->pid;
    bool dropped = number && packet->follows_loss;
    if (dropped && !scan_report(scan, PROBLEM_LOST_EVENTS,
                                "Perfetto's buffer lost packets of writer %" PRIu32, sequence->id))
        return NULL;
    if ((dropped || sequence->damage_seen != scan->damage) && !note_loss(scan, outline, sequence))
        return NULL;
    if (packet->clears_state)
        forget_state(scan, sequence, false);
    return sequence;
}

static bool take_packet(struct scan *scan, const struct outline *outline, const struct packet *packet,
                        const struct bundle_outline *bundle, struct job *job)
{
    struct perfetto_file *file = scan->file;
    if (packet->is_foreign) {
        scan->oddities[ODDITY_FOREIGN]++;
        return scan_not_read(scan, "other machines' data") || job_no_memory(job);
    }
    struct sequence *sequence = enter_sequence(scan, outline, packet);
    if (!sequence)
        return job_no_memory(job);
    if (file->sequences.count > MAX_SEQUENCES)
        return job_fail(job, "it has more than 1,000,000 writers");
    /* A bundle needs the state only for the names of functions. */
    if (packet->needs_state && sequence->lost_state && !bundle) {
        scan->oddities[ODDITY_NO_STATE]++;
        return true;
    }
    if (packet->kind == PAYLOAD_SYMBOLS)
        return add_module_symbols(&file->interned, packet->payload) || job_no_memory(job);
    if (packet->interned.at && !interned_add(&file->interned, sequence->generation, packet->interned, job))
        return false;
    if (packet->defaults.at && !scan_defaults(scan, sequence, packet->defaults))
        return job_no_memory(job);
    struct clock_time time = {-1, BOOT_CLOCK};
    if (packet->has_ts && packet->kind != PAYLOAD_CLOCK_SNAPSHOT) {
        time =
            (struct clock_time){(int64_t)packet->ts, packet->clock ? packet->clock : sequence->default_clock};
        if (!clocks_advance(&file->clocks, sequence_number(scan, sequence), &time))
            return job_no_memory(job);
    }
    return (bundle ? scan_bundle(scan, outline, sequence, packet, bundle)
                   : scan_not_read_in(scan, packet) && scan_payload(scan, outline, sequence, packet, time)) ||
           job_no_memory(job);
}

static bool take_packets(struct scan *scan, const struct outline *outline, struct job *job)
{
    struct perfetto_file *file = scan->file;
    size_t first_note = file->notes.count, bundles = 0;
    for (size_t i = 0; i < outline->packets.count; i++) {
        const struct packet *packet = &outline->packets.items[i];
        if (!take_packet(scan, outline, packet,
                         packet->kind == PAYLOAD_BUNDLE ? &outline->bundles.items[bundles++] : NULL, job))
            return false;
    }
    for (size_t i = 0; i < outline->inner_tasks.count; i++) {
        if (!tracks_add_inner_task(&file->tracks, outline->inner_tasks.items[i]))
            return job_no_memory(job);
    }
    struct block block = {.offset = outline->block.offset,
                          .size = outline->block.size,
                          .first_item = (uint32_t)first_note,
                          .item_count = (uint32_t)(file->notes.count - first_note)};
    return (scan_renames(scan, outline) && (!block.item_count || VEC_PUSH(&file->base.blocks, block))) ||
           job_no_memory(job);
}

static bool report_expansion(struct scan *scan, const struct outline *outline)
{
    uint64_t end = outline->block.offset + outline->block.size;
    if (outline->expansion == DECOMPRESSED_WHOLE)
        return true;
    scan->damage++;
    if (outline->expansion == DECOMPRESSED_TOO_LARGE)
        return scan_report(scan, PROBLEM_LIMIT_EXCEEDED,
                           "the compressed packet that ends at byte %" PRIu64 " holds more than 32 MiB", end);
    return scan_report(scan, PROBLEM_CORRUPT_DATA,
                       "the compressed packet that ends at byte %" PRIu64 " is damaged", end);
}

static bool report_end(struct scan *scan, struct framed_block block)
{
    uint64_t end = block.offset + block.size;
    if (block.end == END_IN_PACKET)
        return scan_report(scan, PROBLEM_TRUNCATED_INPUT, "the file ends inside the packet at byte %" PRIu64,
                           end);
    if (block.end != END_AT_DAMAGE && block.end != END_AT_HUGE_PACKET)
        return true;
    scan->damage++;
    if (block.end == END_AT_HUGE_PACKET)
        return scan_report(scan, PROBLEM_LIMIT_EXCEEDED,
                           "the packet at byte %" PRIu64 " is larger than 32 MiB", end);
    return scan_report(scan, PROBLEM_CORRUPT_DATA, "%" PRIu64 " bytes from byte %" PRIu64 " on are damaged",
                       block.next_offset - end, end);
}

static bool claim(void *context, unsigned slot, struct job *job)
{
    struct scan *scan = context;
    struct outline *outline = &scan->outlines[slot];
    buffer_clear(&outline->bytes);
    return framer_next(&scan->framer, &outline->block, &outline->bytes, job);
}

static bool prepare(void *context, unsigned slot, size_t step, struct job *job)
{
    (void)step;
    return outline_make(&((struct scan *)context)->outlines[slot], job);
}

static bool commit(void *context, unsigned slot, bool *last, struct job *job)
{
    struct scan *scan = context;
    const struct outline *outline = &scan->outlines[slot];
    scan->expanded_size += outline->expanded_size;
    if (scan->expanded_size > SOURCE_LIMITS.any_ratio_size &&
        scan->expanded_size / SOURCE_LIMITS.ratio > outline->block.next_offset)
        return job_fail(job, "its packets expand more than %" PRIu64 " times, which no real trace does",
                        SOURCE_LIMITS.ratio);
    if (!take_packets(scan, outline, job))
        return false;
    if (!report_expansion(scan, outline) || !report_end(scan, outline->block))
        return job_no_memory(job);
    *last = outline->block.end == END_OF_FILE || scan->damage >= MAX_DAMAGE;
    return scan->damage < MAX_DAMAGE ||
           scan_report(scan, PROBLEM_LIMIT_EXCEEDED,
                       "1,000 parts of the file had to be skipped, so it was not read past byte %" PRIu64,
                       outline->block.next_offset) ||
           job_no_memory(job);
}

bool scan_file(struct perfetto_file *file, struct job *job)
{
    struct scan *scan = calloc(1, sizeof *scan);
    if (!scan)
        return job_no_memory(job);
    scan->file = file;
    scan->framer.source = file->base.source;
    bool ok = source_size(file->base.source, &scan->framer.size, job) &&
              (start_capture(scan) || job_no_memory(job)) &&
              pipeline_run((struct pipeline){scan, prepare, commit, claim}, file->base.threads, job) &&
              (scan_end(scan) || job_no_memory(job));
    framer_free(&scan->framer);
    for (size_t i = 0; i < PIPELINE_SLOTS; i++)
        outline_free(&scan->outlines[i]);
    map_free(&scan->sequence_numbers);
    VEC_FREE(&scan->streams);
    map_free(&scan->stream_numbers);
    map_free(&scan->said_not_read);
    free(scan);
    return ok;
}
