#include "parsers/formats/perfetto/clocks.h"

#include "parsers/base/bisect.h"
#include "parsers/base/number.h"
#include "parsers/formats/perfetto/wire.h"

enum { SNAPSHOT_CLOCK = 1 };
enum { CLOCK_NUMBER = 1, CLOCK_READING, CLOCK_IS_INCREMENTAL, CLOCK_UNIT };

/* Real chains have two or three snapshots. */
enum { LONGEST_CHAIN = 16 };

struct clock_reading {
    struct clock_time time;
    struct clock_time nearer; /* the same instant on a clock that is nearer to BOOTTIME; else no clock */
    uint64_t unit;
    uint32_t snapshot;
};

struct private_clock {
    uint64_t last; /* if it is incremental, what it read at the last packet */
    bool is_defined, is_incremental;
};

static bool is_of_sequence(uint32_t clock)
{
    return clock >= 64 && clock < 128;
}

/* Gives the clock our number for it. Each snapshot defines such a clock anew, except that the first also
 * serves the packets before it. Those that count from an unknown start are beyond help. NULL if memory ran
 * out. */
static struct private_clock *find_private(struct clocks *clocks, uint32_t sequence, uint32_t *clock,
                                          const struct message *definition)
{
    struct map_key key = {sequence, *clock};
    uint32_t number = map_get(&clocks->private_numbers, key);
    if (!number || (definition && (clocks->private_clocks.items[number - 1].is_defined ||
                                   message_number(definition, CLOCK_IS_INCREMENTAL)))) {
        number = (uint32_t)clocks->private_clocks.count + 1;
        if (!is_private_clock(PRIVATE_CLOCKS + number) || !VEC_EXTEND(&clocks->private_clocks, number) ||
            !map_put(&clocks->private_numbers, key, number))
            return NULL;
    }
    *clock = PRIVATE_CLOCKS + number;
    return &clocks->private_clocks.items[number - 1];
}

static bool add_to_snapshot(struct clocks *clocks, uint32_t clock, uint64_t value, uint64_t unit)
{
    struct clock_reading reading = {{(int64_t)(value * unit), clock}, .unit = unit, clocks->snapshots};
    return value * unit >= TIME_LIMIT || VEC_PUSH(&clocks->readings, reading);
}

bool clocks_add_reading(struct clocks *clocks, struct clock_time reading, int64_t boot_time)
{
    clocks->snapshots++;
    return add_to_snapshot(clocks, reading.clock, (uint64_t)reading.ns, 1) &&
           add_to_snapshot(clocks, BOOT_CLOCK, (uint64_t)boot_time, 1);
}

bool clocks_add_snapshot(struct clocks *clocks, uint32_t sequence, struct span snapshot)
{
    struct wire wire = wire_of(snapshot);
    struct message reading;
    clocks->snapshots++;
    for (struct span bytes; wire_take_bytes(&wire, SNAPSHOT_CLOCK, &bytes);) {
        if (!message_read(&reading, bytes) || !message_has_number(&reading, CLOCK_READING))
            continue;
        uint32_t clock = (uint32_t)message_number(&reading, CLOCK_NUMBER);
        uint64_t value = message_number(&reading, CLOCK_READING), unit = message_number(&reading, CLOCK_UNIT);
        if (is_of_sequence(clock)) {
            struct private_clock *own = find_private(clocks, sequence, &clock, &reading);
            if (!own)
                return false;
            *own = (struct private_clock){value, true, message_number(&reading, CLOCK_IS_INCREMENTAL)};
        }
        if (clock && !add_to_snapshot(clocks, clock, value, unit ? unit : 1))
            return false;
    }
    return true;
}

bool clocks_advance(struct clocks *clocks, uint32_t sequence, struct clock_time *time)
{
    if (!is_of_sequence(time->clock))
        return true;
    struct private_clock *own = find_private(clocks, sequence, &time->clock, NULL);
    if (own && own->is_incremental)
        time->ns = (int64_t)(own->last += (uint64_t)time->ns);
    return own != NULL;
}

/* `steps` counts for each clock that has been reached, from 1, how many snapshots that took. This relates to
 * the clocks of one step those that share a snapshot with them. False if memory ran out. */
static bool take_step(struct clocks *clocks, struct map *steps, uint32_t step, bool *reached_more)
{
    struct clock_reading *readings = clocks->readings.items;
    for (size_t first = 0, end = 0; first < clocks->readings.count; first = end) {
        const struct clock_reading *nearer = NULL;
        for (; end < clocks->readings.count && readings[end].snapshot == readings[first].snapshot; end++) {
            if (map_get(steps, (struct map_key){readings[end].time.clock}) == step)
                nearer = &readings[end];
        }
        for (size_t i = first; nearer && i < end; i++) {
            struct map_key clock = {readings[i].time.clock};
            uint32_t its_step = map_get(steps, clock);
            if (its_step && its_step <= step)
                continue;
            readings[i].nearer = nearer->time;
            *reached_more = true;
            if (!map_put(steps, clock, step + 1))
                return false;
        }
    }
    return true;
}

/* Clocks that BOOTTIME does not reach are at least related to each other. */
static bool relate_clocks(struct clocks *clocks)
{
    static const uint32_t roots[] = {BOOT_CLOCK, MONOTONIC_CLOCK, RAW_CLOCK, REALTIME_CLOCK};
    struct map steps = {0};
    bool ok = true;
    for (uint32_t i = 0, step = 1; ok && i < COUNT_OF(roots); i++, step++) {
        bool goes_on = !map_get(&steps, (struct map_key){roots[i]});
        ok = !goes_on || map_put(&steps, (struct map_key){roots[i]}, step);
        for (int length = 0; ok && goes_on && length < LONGEST_CHAIN; length++, step++) {
            goes_on = false;
            ok = take_step(clocks, &steps, step, &goes_on);
        }
    }
    map_free(&steps);
    return ok;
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
    return order ? order : compare_times(a->nearer, b->nearer);
}

bool clocks_finish(struct clocks *clocks)
{
    if (!relate_clocks(clocks))
        return false;
    size_t kept = 0;
    for (size_t i = 0; i < clocks->readings.count; i++) {
        if (clocks->readings.items[i].nearer.clock)
            clocks->readings.items[kept++] = clocks->readings.items[i];
    }
    clocks->readings.count = kept;
    if (kept)
        platform_sort(clocks->readings.items, kept, sizeof(struct clock_reading), compare_readings, NULL);
    return true;
}

/* The clock's latest reading that is not after the time, or else its first. NULL if it has none. */
static const struct clock_reading *reading_for(const struct clocks *clocks, struct clock_time time)
{
    const struct clock_reading *readings = clocks->readings.items;
    size_t at = BISECT(i, 0, clocks->readings.count, compare_times(readings[i].time, time) <= 0);
    at -= at && readings[at - 1].time.clock == time.clock;
    return at < clocks->readings.count && readings[at].time.clock == time.clock ? &readings[at] : NULL;
}

static struct clock_time follow_chain(const struct clocks *clocks, struct clock_time time)
{
    for (const struct clock_reading *at; time.clock != BOOT_CLOCK && (at = reading_for(clocks, time));)
        time = (struct clock_time){wrapping_sum(time.ns, at->nearer.ns - at->time.ns), at->nearer.clock};
    return time;
}

struct clock_time clocks_convert(const struct clocks *clocks, struct clock_time time)
{
    const struct clock_reading *any = time.clock == BOOT_CLOCK ? NULL : reading_for(clocks, time);
    if (any)
        time.ns = (int64_t)((uint64_t)time.ns * any->unit);
    return follow_chain(clocks, time);
}

bool clocks_offset(const struct clocks *clocks, uint32_t clock, int64_t boot_time, int64_t *offset)
{
    bool found = false;
    for (size_t i = 0; i < clocks->readings.count; i++) {
        const struct clock_reading *reading = &clocks->readings.items[i];
        if (reading->time.clock != clock)
            continue;
        struct clock_time then = follow_chain(clocks, reading->nearer);
        if (then.clock == BOOT_CLOCK && (uint64_t)then.ns < TIME_LIMIT && (!found || then.ns <= boot_time)) {
            *offset = reading->time.ns - then.ns;
            found = true;
        }
    }
    return found;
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
