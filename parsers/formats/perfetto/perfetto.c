/* Perfetto's protobuf traces. `open` scans the file once and leaves a note for each packet that gives
 * records, with all that the packet takes from those before it. A block can then be read on its own. */
#include "parsers/formats/perfetto/event_fields.h"
#include "parsers/formats/perfetto/scan.h"
#include "parsers/formats/perfetto/stacks.h"

#include <inttypes.h>
#include <stdio.h>

/* For recent_events_find. */
static bool add_padding(struct buffer *bytes)
{
    char *padding = buffer_reserve(bytes, LONGEST_RECENT_EVENT);
    return padding && memset(padding, 0, LONGEST_RECENT_EVENT);
}

static bool load_bytes(struct perfetto_reader *reader, const struct block *block, struct job *job)
{
    struct buffer *bytes = &reader->batch->bytes;
    size_t plain_size;
    if (!buffer_reserve(bytes, (size_t)block->size + LONGEST_RECENT_EVENT))
        return job_no_memory(job);
    return source_read(reader->base.file->source, block->offset, bytes->bytes, (size_t)block->size,
                       &bytes->size, job) &&
           block_expand(&reader->decompressor, bytes, &plain_size, &reader->spare, job) !=
               DECOMPRESSED_FAILED &&
           (add_padding(bytes) || job_no_memory(job));
}

static enum outcome read_payload(struct perfetto_reader *reader, const struct note *note, struct span payload)
{
    switch (note->kind) {
    case PAYLOAD_BUNDLE:
        return read_bundle(reader, note, payload);
    case PAYLOAD_TRACK_EVENT:
    case PAYLOAD_TRACK_LOSS:
        return read_track_event(reader, note, payload);
    case PAYLOAD_TRACK_DESCRIPTOR:
        return read_track_owner(reader, note, payload);
    case PAYLOAD_SYSTEM_STATS:
    case PAYLOAD_PROCESS_STATS:
    case PAYLOAD_POWER_RAILS:
    case PAYLOAD_BATTERY:
        return read_counters(reader, note, payload);
    default:
        return read_system_packet(reader, note, payload);
    }
}

static bool read_note(struct perfetto_reader *reader, const struct block *block, const struct note *note,
                      struct job *job)
{
    struct span bytes = buffer_span(&reader->batch->bytes);
    if (note->at > bytes.size || note->size > bytes.size - note->at)
        return job_fail(job, "the file changed while it was being read");
    enum outcome outcome = read_payload(reader, note, (struct span){bytes.at + note->at, note->size});
    if (outcome != READ_DAMAGED)
        return outcome == READ_WHOLE || job_no_memory(job);
    char message[100];
    snprintf(message, sizeof message, "a packet between bytes %" PRIu64 " and %" PRIu64 " is damaged",
             block->offset, block->offset + block->size);
    return batch_add_problem(reader->batch, note->ts, PROBLEM_CORRUPT_DATA, message) || job_no_memory(job);
}

static bool copy_notices(const struct perfetto_file *file, struct batch *batch)
{
    for (size_t i = 0; i < file->notices.events.count; i++) {
        if (!batch_add_copy(batch, &file->notices.events.items[i]))
            return false;
    }
    return true;
}

static bool start_block(struct perfetto_reader *reader, const struct block *block, struct wanted wanted,
                        struct batch *batch, struct job *job)
{
    reader->batch = batch;
    reader->wanted = wanted;
    memset(reader->labels, 0, sizeof reader->labels);
    recent_events_forget(&reader->recent);
    return load_bytes(reader, block, job);
}

static bool read_block(struct reader *base, const struct block *block, struct wanted wanted,
                       struct batch *batch, struct job *job)
{
    struct perfetto_reader *reader = (struct perfetto_reader *)base;
    const struct perfetto_file *file = file_of(reader);
    if (!block->size)
        return copy_notices(file, batch) || job_no_memory(job);
    if (!start_block(reader, block, wanted, batch, job))
        return false;
    for (const struct note *note = notes_of(file, block), *end = note + block->item_count; note < end;
         note++) {
        size_t first = batch->events.count;
        if (!read_note(reader, block, note, job))
            return false;
        if (file->sequences.items[note->sequence].may_repeat)
            repeats_remove(&file->repeats, note->sequence, batch, first);
    }
    return true;
}

/* Lists the events of the sequences before `last`. */
static bool list_originals(struct perfetto_reader *reader, const struct block *block, uint32_t last,
                           struct batch *batch, struct job *job)
{
    struct perfetto_file *file = file_of(reader);
    batch_clear(batch);
    if (!job_continues(job) || !start_block(reader, block, (struct wanted){0}, batch, job))
        return false;
    for (const struct note *note = notes_of(file, block), *end = note + block->item_count; note < end;
         note++) {
        batch->events.count = 0;
        if (note->kind != PAYLOAD_BUNDLE || note->sequence >= last)
            continue;
        if (!read_note(reader, block, note, job))
            return false;
        if (!repeats_add(&file->repeats, note->sequence, batch))
            return job_no_memory(job);
    }
    return true;
}

/* A second pass, which few files need. */
static bool find_repeats(struct perfetto_file *file, struct job *job)
{
    uint32_t last = 0;
    for (uint32_t i = 0; i < file->sequences.count; i++)
        last = file->sequences.items[i].may_repeat ? i : last;
    if (!last)
        return true;
    struct reader *reader = NULL;
    struct batch batch = {0};
    bool ok = reader_open(&reader, &file->base, job);
    for (size_t i = 0; ok && file->base.blocks.items[i].size; i++)
        ok = list_originals((struct perfetto_reader *)reader, &file->base.blocks.items[i], last, &batch, job);
    batch_free(&batch);
    reader_close(reader);
    return ok && repeats_finish(&file->repeats, job);
}

static bool open_file(struct format_file *base, struct job *job)
{
    struct perfetto_file *file = (struct perfetto_file *)base;
    base->facts.format = "perfetto";
    return (event_kinds_start(&file->kinds, base->schemas) || job_no_memory(job)) && scan_file(file, job) &&
           find_repeats(file, job);
}

static void close_file(struct format_file *base)
{
    struct perfetto_file *file = (struct perfetto_file *)base;
    VEC_FREE(&file->notes);
    VEC_FREE(&file->sequences);
    VEC_FREE(&file->captures);
    VEC_FREE(&file->renames);
    interned_free(&file->interned);
    clocks_free(&file->clocks);
    map_free(&file->rail_names);
    tracks_free(&file->tracks);
    repeats_free(&file->repeats);
    batch_free(&file->notices);
    event_kinds_free(&file->kinds);
}

static size_t file_bytes(const struct format_file *base)
{
    const struct perfetto_file *file = (const struct perfetto_file *)base;
    return sizeof *file + VEC_BYTES(&file->notes) + VEC_BYTES(&file->sequences) + VEC_BYTES(&file->renames) +
           strings_bytes(&file->interned.strings) + strings_bytes(&file->interned.messages) +
           map_bytes(&file->interned.ids) + clocks_bytes(&file->clocks) + VEC_BYTES(&file->tracks.all) +
           map_bytes(&file->tracks.by_id) + VEC_BYTES(&file->repeats.times) +
           VEC_BYTES(&file->repeats.origins) + batch_bytes(&file->notices);
}

static void close_reader(struct reader *base)
{
    struct perfetto_reader *reader = (struct perfetto_reader *)base;
    decompressor_free(&reader->decompressor);
    buffer_free(&reader->spare);
    buffer_free(&reader->text);
    values_free(&reader->values);
    VEC_FREE(&reader->task_names);
    VEC_FREE(&reader->described);
    map_free(&reader->described_positions);
}

const struct trace_format perfetto_format = {
    .file_size = sizeof(struct perfetto_file),
    .reader_size = sizeof(struct perfetto_reader),
    .recognise = recognise_packets,
    .open = open_file,
    .close = close_file,
    .bytes = file_bytes,
    .close_reader = close_reader,
    .read_block = read_block,
    .payload = event_payload,
    .raw_fields = event_raw_fields,
    .typed_fields = event_typed_fields,
    .list_frames = list_stack_frames,
};
