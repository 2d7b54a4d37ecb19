#include "parsers/formats/perfetto/packet.h"

enum { TIME = 8, SEQUENCE = 10, INTERNED = 12, FLAGS = 13, OLD_CLEAR = 41, LOSS = 42, CLOCK = 58 };
enum { DEFAULTS = 59, WRITER_PID = 79, FIRST = 87, MACHINE = 98 };
enum { FLAG_CLEARS_STATE = 1, FLAG_NEEDS_STATE = 2 };

static bool is_payload(unsigned number)
{
    switch (number) {
    case PAYLOAD_BUNDLE:
    case PAYLOAD_PROCESS_TREE:
    case PAYLOAD_CLOCK_SNAPSHOT:
    case PAYLOAD_SYSTEM_STATS:
    case PAYLOAD_PROCESS_STATS:
    case PAYLOAD_TRACK_EVENT:
    case PAYLOAD_CONFIG:
    case PAYLOAD_FTRACE_STATS:
    case PAYLOAD_BUFFER_STATS:
    case PAYLOAD_BATTERY:
    case PAYLOAD_LOGCAT:
    case PAYLOAD_POWER_RAILS:
    case PAYLOAD_SYSTEM_INFO:
    case PAYLOAD_DEFLATED:
    case PAYLOAD_TRACK_DESCRIPTOR:
    case PAYLOAD_SYMBOLS:
    case PAYLOAD_DEOBFUSCATION:
    case PAYLOAD_SAMPLE:
    case PAYLOAD_SERVICE_EVENT:
    case PAYLOAD_FRAME:
    case PAYLOAD_ZSTD:
        return true;
    default:
        return false;
    }
}

static bool take_field(struct packet *packet, struct wire_field field)
{
    switch (field.tag) {
    case NUMBER_TAG(TIME):
        packet->ts = field.value;
        packet->has_ts = true;
        break;
    case NUMBER_TAG(CLOCK):
        packet->clock = (uint32_t)field.value;
        break;
    case NUMBER_TAG(SEQUENCE):
        packet->sequence = (uint32_t)field.value;
        break;
    case NUMBER_TAG(WRITER_PID):
        packet->writer_pid = (int32_t)field.value;
        break;
    case NUMBER_TAG(FLAGS):
        packet->clears_state |= (field.value & FLAG_CLEARS_STATE) != 0;
        packet->needs_state = field.value & FLAG_NEEDS_STATE;
        break;
    case NUMBER_TAG(OLD_CLEAR):
        packet->clears_state |= field.value != 0;
        break;
    case NUMBER_TAG(LOSS):
        packet->follows_loss = field.value;
        break;
    case NUMBER_TAG(FIRST):
        packet->is_first = field.value;
        break;
    case NUMBER_TAG(MACHINE):
        packet->is_foreign = field.value;
        break;
    case BYTES_TAG(INTERNED):
        packet->interned = field_bytes(field);
        break;
    case BYTES_TAG(DEFAULTS):
        packet->defaults = field_bytes(field);
        break;
    default:
        if (!is_payload(field.tag >> 3)) {
            packet->other_field = field.at ? field.tag >> 3 : packet->other_field;
            break;
        }
        packet->kind = field.tag >> 3;
        packet->payload = field_bytes(field);
        return field.at != NULL;
    }
    return true;
}

bool packet_read(struct packet *packet, struct span bytes)
{
    *packet = (struct packet){PAYLOAD_OTHER};
    struct wire wire = wire_of(bytes);
    for (struct wire_field field; wire_take(&wire, &field);) {
        if (!take_field(packet, field))
            return false;
    }
    return wire_ended(wire);
}
