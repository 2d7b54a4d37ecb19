/* A file is a run of packets. Each has an envelope, which says who wrote it and when, and one payload. */
#ifndef FTRACE_PERFETTO_PACKET_H
#define FTRACE_PERFETTO_PACKET_H

#include "parsers/formats/perfetto/wire.h"

#define PACKET_TAG BYTES_TAG(1)

/* The payloads that we know, by their field in the packet. */
enum payload {
    PAYLOAD_OTHER = 0,
    PAYLOAD_BUNDLE = 1, /* some of one CPU's ftrace events */
    PAYLOAD_PROCESS_TREE = 2,
    PAYLOAD_CLOCK_SNAPSHOT = 6,
    PAYLOAD_SYSTEM_STATS = 7,
    PAYLOAD_PROCESS_STATS = 9,
    PAYLOAD_TRACK_EVENT = 11,
    PAYLOAD_CONFIG = 33,
    PAYLOAD_FTRACE_STATS = 34,
    PAYLOAD_BUFFER_STATS = 35,
    PAYLOAD_BATTERY = 38,
    PAYLOAD_LOGCAT = 39,
    PAYLOAD_POWER_RAILS = 40,
    PAYLOAD_SYSTEM_INFO = 45,
    PAYLOAD_DEFLATED = 50,
    PAYLOAD_TRACK_DESCRIPTOR = 60,
    PAYLOAD_SYMBOLS = 61,
    PAYLOAD_DEOBFUSCATION = 64,
    PAYLOAD_SAMPLE = 66,
    PAYLOAD_SERVICE_EVENT = 69,
    PAYLOAD_FRAME = 76,
    PAYLOAD_ZSTD = 133,
    PAYLOAD_TRACK_LOSS = 255, /* our own: the writer lost track events here */
};

struct packet {
    enum payload kind;
    struct span payload;
    struct span interned, defaults; /* `at` is NULL if there are none */
    uint64_t ts;
    uint32_t clock; /* 0 if it names none */
    uint32_t sequence;
    uint32_t other_field; /* the number of a payload that we do not know; else 0 */
    int32_t writer_pid;   /* as the kernel numbers it; 0 if it is not given */
    bool has_ts;
    bool clears_state, needs_state;
    bool follows_loss; /* also set on a sequence's first packet */
    bool is_first;     /* of its sequence; writers before version 29 never say so */
    bool is_foreign;   /* from another machine */
};

/* False if it is damaged. */
bool packet_read(struct packet *packet, struct span bytes);

static inline bool packet_is_compressed(const struct packet *packet)
{
    return packet->kind == PAYLOAD_DEFLATED || packet->kind == PAYLOAD_ZSTD;
}

#endif
