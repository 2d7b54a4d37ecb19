/* Turns a reading of any clock into BOOTTIME, through snapshots that read several clocks at one instant.
 * A snapshot need not have BOOTTIME, if another relates one of its clocks to that. */
#ifndef FTRACE_PERFETTO_CLOCKS_H
#define FTRACE_PERFETTO_CLOCKS_H

#include "parsers/base/map.h"
#include "parsers/base/span.h"
#include "parsers/base/vec.h"

enum { REALTIME_CLOCK = 1, MONOTONIC_CLOCK = 3, RAW_CLOCK = 5, BOOT_CLOCK = 6 };

/* Our own numbers: for each definition of a clock that is private to a writer, and for the clocks that only
 * ftrace has, to which a bundle's number for its clock is added. */
#define PRIVATE_CLOCKS UINT32_C(0x80000000)
#define FTRACE_CLOCKS UINT32_C(0xFFFFFF00)

static inline bool is_private_clock(uint32_t clock)
{
    return clock >= PRIVATE_CLOCKS && clock < FTRACE_CLOCKS;
}

struct clock_time {
    int64_t ns; /* as a packet gives it, it is in its clock's unit */
    uint32_t clock;
};

/* A zeroed one is empty. */
struct clocks {
    VEC(struct clock_reading) readings;
    VEC(struct private_clock) private_clocks;
    struct map private_numbers;
    uint32_t snapshots;
};

/* The next four return false if memory ran out. */
bool clocks_add_snapshot(struct clocks *clocks, uint32_t sequence, struct span snapshot);
bool clocks_add_reading(struct clocks *clocks, struct clock_time reading, int64_t boot_time);

/* Makes a packet's time independent of its sequence. Call it once for each packet, in order: some clocks
 * count from the last packet. */
bool clocks_advance(struct clocks *clocks, uint32_t sequence, struct clock_time *time);

/* Call it after the last snapshot, and before any of the following. */
bool clocks_finish(struct clocks *clocks);

/* The time in BOOTTIME, or else in the last clock that the snapshots lead to. It may be out of range. */
struct clock_time clocks_convert(const struct clocks *clocks, struct clock_time time);

/* How far `clock` was ahead of BOOTTIME at that time. False if no snapshot has it. */
bool clocks_offset(const struct clocks *clocks, uint32_t clock, int64_t boot_time, int64_t *offset);

size_t clocks_bytes(const struct clocks *clocks);
void clocks_free(struct clocks *clocks);

/* For times from a file, which may be anything. */
static inline int64_t wrapping_sum(int64_t a, int64_t b)
{
    return (int64_t)((uint64_t)a + (uint64_t)b);
}

static inline int64_t wrapping_difference(int64_t a, int64_t b)
{
    return (int64_t)((uint64_t)a - (uint64_t)b);
}

#endif
