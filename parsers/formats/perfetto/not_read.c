/* Names the data that no table shows, for trace_info. */
#include "parsers/formats/perfetto/messages.h"
#include "parsers/formats/perfetto/scan.h"

/* Up to the first zero. A list ends with a row of no fields, which names all others. */
struct named_fields {
    const char *name; /* NULL for what is read, or is no data */
    uint8_t fields[16];
};

static const struct named_fields of_packets[] = {
    {NULL, {36, 72, 78, 89, 90, 124, 125, 134}},
    {"file names of inodes", {4}},
    {"Chrome's own data", {5, 43, 44, 48, 51, 73, 82, 109}},
    {"heap profiles", {37, 74, 75}},
    {"triggers", {46, 113}},
    {"installed packages", {47}},
    {"Perfetto's trace of itself", {49}},
    {"GPU counters", {52, 129}},
    {"GPU render stages", {53}},
    {"streamed profiles", {54, 135}},
    {"Java heap graphs", {56}},
    {"graphics buffer events", {57}},
    {"Vulkan events", {62, 65}},
    {"GPU logs", {63}},
    {"hardware descriptions", {67, 128, 130}},
    {"memory maps", {68}},
    {"initial display state", {70}},
    {"initial GPU memory", {71}},
    {"energy by consumer", {77}},
    {"Android's settings", {83, 86, 123, 127}},
    {"statsd atoms", {84}},
    {"network packets", {88, 92}},
    {"power state residency", {91}},
    {"window manager traces", {93, 94, 96, 97, 104, 105, 112}},
    {"Windows events", {95}},
    {"V8 code", {99, 100, 101, 102, 103}},
    {"input events", {106, 121}},
    {"modem events", {110, 111}},
    {"Bluetooth events", {114}},
    {"wakelocks", {115, 116}},
    {"other kernels' events", {117, 118, 120, 122}},
    {"CPU time by uid", {119}},
    {"the systemd journal", {132}},
    {"other packets"},
};

static const struct named_fields of_system_stats[] = {
    {NULL, {1, 2, 9, 14}},        {"/proc/stat", {3, 4, 5, 6, 7, 8}}, {"polled frequencies", {10, 11, 17}},
    {"/proc/buddyinfo", {12}},    {"/proc/diskstats", {13}},          {"polled temperatures", {15}},
    {"polled idle states", {16}}, {"/proc/slabinfo", {18}},           {"other polled counters"},
};

static const struct named_fields of_polled_processes[] = {
    {NULL, {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 12}},
    {"other statistics of processes"},
};

static const struct named_fields of_track_events[] = {
    {NULL, {1, 3, 4, 6, 9, 10, 11, 16, 22, 23, 30, 31, 44, 45, 55, 56}},
    {"counter values on track events", {2, 8, 12, 17, 20, 46}},
    {"flows between track events", {36, 42, 47, 48, 52, 53, 54}},
    {"typed arguments of track events"},
};

static const struct named_fields of_samples[] = {
    {"further counters of samples", {7}},
    {NULL},
};

bool scan_not_read(struct scan *scan, const char *what)
{
    struct map_key key = {(uintptr_t)what};
    return map_get(&scan->said_not_read, key) ||
           (map_put(&scan->said_not_read, key, 1) && scan_report(scan, PROBLEM_NOT_READ, "%s", what));
}

static bool name_field(struct scan *scan, const struct named_fields *row, uint32_t field)
{
    while (row->fields[0] && (field > UINT8_MAX || !memchr(row->fields, (int)field, sizeof row->fields)))
        row++;
    return !row->name || scan_not_read(scan, row->name);
}

static bool name_fields(struct scan *scan, const struct named_fields *names, struct span message)
{
    struct wire wire = wire_of(message);
    uint64_t seen = 0;
    for (struct wire_field field; wire_take(&wire, &field);) {
        uint64_t bit = field.tag >> 3 < 64 ? UINT64_C(1) << (field.tag >> 3) : 1;
        if (!(seen & bit) && !name_field(scan, names, field.tag >> 3))
            return false;
        seen |= bit;
    }
    return true;
}

bool scan_not_read_in(struct scan *scan, const struct packet *packet)
{
    struct wire wire = wire_of(packet->payload);
    struct span first;
    switch (packet->kind) {
    case PAYLOAD_OTHER:
        return !packet->other_field || name_field(scan, of_packets, packet->other_field);
    case PAYLOAD_DEOBFUSCATION:
        return scan_not_read(scan, "Java deobfuscation maps");
    case PAYLOAD_SYSTEM_STATS:
        return name_fields(scan, of_system_stats, packet->payload);
    case PAYLOAD_PROCESS_STATS: /* one config says what is polled for all of them */
        return !wire_take_bytes(&wire, POLLED_PROCESS, &first) ||
               name_fields(scan, of_polled_processes, first);
    case PAYLOAD_TRACK_EVENT:
        return name_fields(scan, of_track_events, packet->payload);
    case PAYLOAD_SAMPLE:
        return name_fields(scan, of_samples, packet->payload);
    default:
        return true;
    }
}
