#include "parsers/formats/perfetto/framing.h"

enum { BLOCK_SIZE = 32 << 10, READ_SIZE = 256 << 10, MAX_HEADER_SIZE = 2 * MAX_VARINT_SIZE };

/* The file may have other fields than packets, but so many in a row are taken for damage. */
enum { MAX_OTHER_FIELDS = 16 };

/* The end of a packet that Perfetto writes every so often, for readers to find their place by. */
#define SYNC_MARKER SPAN("\x82\x47\x7a\x76\xb2\x8d\x42\xba\x81\xdc\x33\x32\x6d\x57\xa0\x79")

/* Whether a message that goes on past `bytes` could be a packet. */
static bool may_start_packet(struct span bytes, uint64_t size)
{
    struct wire wire = wire_of(bytes);
    uint64_t tag, length;
    for (struct wire_field field; wire_take(&wire, &field);)
        continue;
    if (wire.end - wire.at < MAX_HEADER_SIZE)
        return true;
    return wire_take_varint(&wire, &tag) && tag % 8 == WIRE_BYTES && tag > 8 &&
           wire_take_varint(&wire, &length) && length <= size - (uint64_t)(wire.at - bytes.at);
}

static bool has_control_byte(struct span bytes)
{
    for (size_t i = 0; i < bytes.size; i++) {
        uint8_t byte = (uint8_t)bytes.at[i];
        if (byte < ' ' && byte != '\t' && byte != '\n' && byte != '\r' && byte != '\033')
            return true;
    }
    return false;
}

/* The format has no signature, and its first byte is a line feed. So a file is ours if its first packets are
 * well formed, and hold a byte that text would not. Perfetto's bundles keep symbols in files of packets too,
 * and those are no traces. */
enum recognition recognise_packets(struct span head, bool ended)
{
    enum { ENOUGH = 64 << 10 };
    struct wire wire = wire_of(head);
    bool is_binary = false;
    ended |= head.size >= ENOUGH;
    while (!wire_ended(wire)) {
        struct wire_field field;
        struct packet packet;
        uint64_t size;
        if (*wire.at != PACKET_TAG)
            return is_binary && wire_take(&wire, &field) ? RECOGNISED : NOT_RECOGNISED;
        if (is_binary)
            return RECOGNISED;
        const char *start = wire.at;
        if (wire_take(&wire, &field)) {
            if (!packet_read(&packet, field_bytes(field)) || packet.kind == PAYLOAD_SYMBOLS ||
                packet.kind == PAYLOAD_DEOBFUSCATION)
                return NOT_RECOGNISED;
            is_binary = field.value && has_control_byte(span_between(start, wire.at));
            continue;
        }
        if (!ended)
            return UNDECIDED;
        wire.at++;
        is_binary = wire_take_varint(&wire, &size) && size <= MAX_PACKET_SIZE &&
                    may_start_packet(span_between(wire.at, wire.end), size) &&
                    has_control_byte(span_front(span_between(start, wire.end), 64));
        break;
    }
    return !ended ? UNDECIDED : is_binary ? RECOGNISED : NOT_RECOGNISED;
}

/* The file from `offset` on: at least `wanted` bytes, unless it ends first. */
static bool look(struct framer *framer, uint64_t offset, size_t wanted, struct span *bytes, struct job *job)
{
    struct buffer *window = &framer->window;
    uint64_t left = framer->size - offset, skipped = offset - framer->window_offset;
    wanted = wanted < left ? wanted : (size_t)left;
    if (offset < framer->window_offset || skipped + wanted > window->size) {
        size_t size = wanted > READ_SIZE ? wanted : READ_SIZE;
        buffer_clear(window);
        framer->window_offset = offset;
        skipped = 0;
        if (!buffer_reserve(window, size))
            return job_no_memory(job);
        if (!job_continues(job) ||
            !source_read(framer->source, offset, window->bytes, size, &window->size, job))
            return false;
        if (window->size < wanted)
            return job_fail(job, "the file changed while it was being read");
    }
    *bytes = span_skip(buffer_span(window), (size_t)skipped);
    return true;
}

/* A field of the file. */
struct frame {
    enum { FRAME_PACKET, FRAME_OTHER, FRAME_CUT, FRAME_HUGE, FRAME_DAMAGED } kind;
    uint64_t size;
    struct span bytes; /* of a packet, with its tag and length */
    bool is_compressed;
};

static bool read_packet(struct framer *framer, uint64_t offset, struct frame *frame, struct job *job)
{
    struct span bytes = SPAN("");
    if (!look(framer, offset, (size_t)frame->size, &bytes, job))
        return false;
    frame->bytes = span_front(bytes, (size_t)frame->size);
    struct wire wire = wire_of(frame->bytes);
    struct wire_field field;
    struct packet packet;
    if (wire_take(&wire, &field) && packet_read(&packet, field_bytes(field))) {
        frame->kind = FRAME_PACKET;
        frame->is_compressed = packet_is_compressed(&packet);
    }
    return true;
}

/* A damaged frame has a size if at least its length can be believed. */
static bool read_frame(struct framer *framer, uint64_t offset, struct frame *frame, struct job *job)
{
    struct span bytes = SPAN("");
    *frame = (struct frame){FRAME_DAMAGED};
    if (!look(framer, offset, MAX_HEADER_SIZE, &bytes, job))
        return false;
    struct wire wire = wire_of(bytes);
    struct wire_field field;
    uint64_t tag, length;
    if (!wire_take_varint(&wire, &tag) || (tag < NUMBER_TAG(2) && tag != PACKET_TAG) || tag > UINT32_MAX)
        return true;
    if (tag % 8 != WIRE_BYTES) {
        wire = wire_of(bytes);
        if (wire_take(&wire, &field))
            *frame = (struct frame){FRAME_OTHER, (uint64_t)(wire.at - bytes.at)};
        return true;
    }
    bool has_length = wire_take_varint(&wire, &length);
    uint64_t header = (uint64_t)(wire.at - bytes.at), left = framer->size - offset - header;
    if (!has_length || length > left) {
        if (tag == PACKET_TAG && (has_length || left < MAX_VARINT_SIZE))
            frame->kind = FRAME_CUT;
        return true;
    }
    frame->size = header + length;
    if (tag == PACKET_TAG && length <= MAX_PACKET_SIZE)
        return read_packet(framer, offset, frame, job);
    frame->kind = tag == PACKET_TAG ? FRAME_HUGE : FRAME_OTHER;
    return true;
}

/* Whether the file ends at `offset`, or has a packet there, perhaps after a few other fields. */
static bool goes_on_at(struct framer *framer, uint64_t offset, bool *goes_on, struct job *job)
{
    struct frame frame = {FRAME_OTHER};
    for (int i = 0; i < MAX_OTHER_FIELDS && frame.kind == FRAME_OTHER; i++, offset += frame.size) {
        if (offset == framer->size)
            frame.kind = FRAME_PACKET;
        else if (!read_frame(framer, offset, &frame, job))
            return false;
    }
    *goes_on = frame.kind == FRAME_PACKET;
    return true;
}

/* Moves past the next sync marker, or else to the end. */
static bool resynchronise(struct framer *framer, bool *found, struct job *job)
{
    for (struct span bytes = SPAN("");; framer->offset += bytes.size - (SYNC_MARKER.size - 1)) {
        if (!look(framer, framer->offset, 2 * SYNC_MARKER.size, &bytes, job))
            return false;
        const char *marker = span_find(bytes, SYNC_MARKER);
        *found = marker != NULL;
        if (marker || bytes.size >= framer->size - framer->offset) {
            framer->offset =
                marker ? framer->offset + (uint64_t)(marker - bytes.at) + SYNC_MARKER.size : framer->size;
            return true;
        }
    }
}

/* Moves past a frame that is no packet. Its length is believed only if a packet follows. */
static bool skip_frame(struct framer *framer, struct frame frame, enum block_end *end, struct job *job)
{
    bool goes_on = false, found;
    if (frame.size && !goes_on_at(framer, framer->offset + frame.size, &goes_on, job))
        return false;
    if (goes_on) {
        framer->offset += frame.size;
        *end = frame.kind == FRAME_OTHER  ? END_OF_BLOCK
               : frame.kind == FRAME_HUGE ? END_AT_HUGE_PACKET
                                          : END_AT_DAMAGE;
        return true;
    }
    if (!resynchronise(framer, &found, job))
        return false;
    *end = frame.kind == FRAME_CUT && !found ? END_IN_PACKET : END_AT_DAMAGE;
    return true;
}

bool framer_next(struct framer *framer, struct framed_block *block, struct buffer *bytes, struct job *job)
{
    *block = (struct framed_block){framer->offset};
    struct frame frame = {FRAME_PACKET};
    while (frame.kind == FRAME_PACKET && !frame.is_compressed && block->size < BLOCK_SIZE) {
        if (framer->offset == framer->size) {
            block->end = END_OF_FILE;
            break;
        }
        if (!read_frame(framer, framer->offset, &frame, job))
            return false;
        if (frame.kind == FRAME_PACKET) {
            buffer_append(bytes, frame.bytes);
            block->size += frame.size;
            framer->offset += frame.size;
        } else if (!skip_frame(framer, frame, &block->end, job)) {
            return false;
        }
    }
    block->next_offset = framer->offset;
    return !bytes->failed || job_no_memory(job);
}

void framer_free(struct framer *framer)
{
    buffer_free(&framer->window);
}

enum decompressed block_expand(struct decompressor *decompressor, struct buffer *bytes, size_t *plain_size,
                               struct buffer *spare, struct job *job)
{
    struct wire wire = wire_of(buffer_span(bytes));
    struct span last = SPAN("");
    const char *start = wire.at;
    struct packet packet;
    while (wire_take_bytes(&wire, PACKET_TAG >> 3, &last) && !wire_ended(wire))
        start = wire.at;
    *plain_size = bytes->size;
    if (!packet_read(&packet, last) || !packet_is_compressed(&packet))
        return DECOMPRESSED_WHOLE;
    *plain_size = (size_t)(start - bytes->bytes);

    /* The bytes may move as they grow. */
    buffer_clear(spare);
    buffer_append(spare, packet.payload);
    if (spare->failed) {
        job_no_memory(job);
        return DECOMPRESSED_FAILED;
    }
    enum codec codec = packet.kind == PAYLOAD_ZSTD ? CODEC_ZSTD : CODEC_ZLIB;
    return decompress(decompressor, codec, buffer_span(spare), MAX_PACKET_SIZE, bytes, job);
}
