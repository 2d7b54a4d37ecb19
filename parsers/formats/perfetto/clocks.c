#include "parsers/formats/perfetto/clocks.h"

#include "parsers/base/bisect.h"
#include "parsers/base/number.h"
#include "parsers/formats/perfetto/wire.h"

enum { SNAPSHOT_CLOCK = 1 };
enum { CLOCK_NUMBER = 1, CLOCK_READING, CLOCK_IS_INCREMENTAL, CLOCK_UNIT };

struct clock_reading {
    struct clock_time time;
    int64_t boot_time;
};

struct private_clock {
    struct clock_time origin; /* when it read 0, or if it is incremental, when it was last used */
    uint64_t unit;
    bool is_incremental;
};

static bool is_private(uint64_t clock)
{
    return clock >= 64 && clock < 128;
}

static uint64_t unit_of(const struct message *clock)
{
    return message_number(clock, CLOCK_UNIT) ? message_number(clock, CLOCK_UNIT) : 1;
}

static struct clock_time reading_of(const struct message *clock)
{
    return (struct clock_time){(int64_t)(message_number(clock, CLOCK_READING) * unit_of(clock)),
                               (uint32_t)message_number(clock, CLOCK_NUMBER)};
}

static bool take_clock(struct wire *snapshot, struct message *clock)
{
    for (struct span bytes; wire_take_bytes(snapshot, SNAPSHOT_CLOCK, &bytes);) {
        if (message_read(clock, bytes) && message_has_number(clock, CLOCK_READING))
            return true;
    }
    return false;
}

static bool define_private(struct clocks *clocks, uint32_t sequence, const struct message *clock,
                           struct clock_time shared)
{
    struct clock_time reading = reading_of(clock);
    struct map_key key = {sequence, reading.clock};
    uint32_t number = map_get(&clocks->private_numbers, key);
    if (!number) {
        number = (uint32_t)clocks->private_clocks.count + 1;
        if (!VEC_EXTEND(&clocks->private_clocks, number) || !map_put(&clocks->private_numbers, key, number))
            return false;
    }
    bool is_incremental = message_number(clock, CLOCK_IS_INCREMENTAL);
    if (!is_incremental)
        shared.ns = wrapping_difference(shared.ns, reading.ns);
    clocks->private_clocks.items[number - 1] = (struct private_clock){shared, unit_of(clock), is_incremental};
    return true;
}

bool clocks_add_reading(struct clocks *clocks, struct clock_time reading, int64_t boot_time)
{
    if ((uint64_t)reading.ns >= TIME_LIMIT || (uint64_t)boot_time >= TIME_LIMIT)
        return true;
    return VEC_PUSH(&clocks->readings, (struct clock_reading){reading, boot_time});
}

bool clocks_add_snapshot(struct clocks *clocks, uint32_t sequence, struct span snapshot)
{
    struct clock_time shared = {0};
    struct message clock;
    for (struct wire wire = wire_of(snapshot); take_clock(&wire, &clock);) {
        struct clock_time reading = reading_of(&clock);
        if (reading.clock == BOOT_CLOCK || (!shared.clock && !is_private(reading.clock)))
            shared = reading;
    }
    bool ok = true;
    for (struct wire wire = wire_of(snapshot); ok && take_clock(&wire, &clock);) {
        struct clock_time reading = reading_of(&clock);
        if (is_private(reading.clock))
            ok = define_private(clocks, sequence, &clock, shared.clock ? shared : reading);
        else if (shared.clock == BOOT_CLOCK && reading.clock != BOOT_CLOCK)
            ok = clocks_add_reading(clocks, reading, shared.ns);
    }
    return ok;
}

struct clock_time clocks_advance(struct clocks *clocks, uint32_t sequence, struct clock_time time)
{
    uint32_t number = is_private(time.clock)
                          ? map_get(&clocks->private_numbers, (struct map_key){sequence, time.clock})
                          : 0;
    if (!number)
        return time;
    struct private_clock *clock = &clocks->private_clocks.items[number - 1];
    struct clock_time shared = clock->origin;
    shared.ns = wrapping_sum(shared.ns, (int64_t)((uint64_t)time.ns * clock->unit));
    if (clock->is_incremental)
        clock->origin = shared;
    return shared;
}

static int compare_times(struct clock_time a, struct clock_time b)
{
    return a.clock != b.clock ? (a.clock > b.clock) - (a.clock < b.clock) : (a.ns > b.ns) - (a.ns < b.ns);
}

static int compare_readings(const void *first, const void *second, void *context)
{
    const struct clock_reading *a = first, *b = second;
    int order = compare_times(a->time, b->time);
    (void)context;
    return order ? order : (a->boot_time > b->boot_time) - (a->boot_time < b->boot_time);
}

void clocks_finish(struct clocks *clocks)
{
    if (clocks->readings.count)
        platform_sort(clocks->readings.items, clocks->readings.count, sizeof(struct clock_reading),
                      compare_readings, NULL);
}

bool clocks_to_boot_time(const struct clocks *clocks, struct clock_time time, int64_t *boot_time)
{
    *boot_time = time.ns;
    if (time.clock == BOOT_CLOCK)
        return true;
    const struct clock_reading *readings = clocks->readings.items;
    size_t low = BISECT(i, 0, clocks->readings.count, compare_times(readings[i].time, time) <= 0);
    /* The latest reading that is not after the time, or else the first. */
    if (low && readings[low - 1].time.clock == time.clock)
        low--;
    if (low == clocks->readings.count || readings[low].time.clock != time.clock)
        return false;
    *boot_time = wrapping_sum(time.ns, readings[low].boot_time - readings[low].time.ns);
    return true;
}

bool clocks_offset(const struct clocks *clocks, uint32_t clock, int64_t boot_time, int64_t *offset)
{
    const struct clock_reading *best = NULL;
    for (size_t i = 0; i < clocks->readings.count; i++) {
        const struct clock_reading *reading = &clocks->readings.items[i];
        if (reading->time.clock == clock && (!best || reading->boot_time <= boot_time))
            best = reading;
    }
    if (best)
        *offset = best->time.ns - best->boot_time;
    return best != NULL;
}

size_t clocks_bytes(const struct clocks *clocks)
{
    return VEC_BYTES(&clocks->readings) + VEC_BYTES(&clocks->private_clocks) +
           map_bytes(&clocks->private_numbers);
}

void clocks_free(struct clocks *clocks)
{
    VEC_FREE(&clocks->readings);
    VEC_FREE(&clocks->private_clocks);
    map_free(&clocks->private_numbers);
}
