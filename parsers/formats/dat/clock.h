/* Turns a ring buffer's timestamps into the times that trace-cmd reports. */
#ifndef FTRACE_DAT_CLOCK_H
#define FTRACE_DAT_CLOCK_H

#include "parsers/base/job.h"
#include "parsers/base/vec.h"
#include "parsers/tracefmt/bytes.h"

/* A measurement of a guest's clock against its host's. */
struct clock_sample {
    uint64_t time, offset, scale, fraction_bits;
};

struct sample_range {
    size_t first, count;
};

/* A zeroed clock changes nothing. Its arithmetic wraps, so offsets may be negative. */
struct clock {
    bool ticks; /* the top instance's clock has no unit */
    uint64_t offset;
    uint32_t multiplier, shift; /* from TSC cycles to nanoseconds */
    bool interpolate;
    VEC(struct clock_sample) samples;
    VEC(struct sample_range) cpus;
};

/* Takes a clock's name, or the content of the trace_clock file. */
bool clock_counts_ticks(struct span name);

/* These read the data of an option, and ignore it if it makes no sense. */
void clock_read_offset(struct clock *clock, struct span text, uint64_t unit);
void clock_read_tsc_scale(struct clock *clock, struct binary option);
bool clock_read_guest_shift(struct clock *clock, struct binary option, struct job *job);

uint64_t clock_rescale(const struct clock *clock, unsigned cpu, uint64_t stamp);
void clock_free(struct clock *clock);

static inline uint64_t clock_time(const struct clock *clock, unsigned cpu, uint64_t stamp)
{
    return (clock->multiplier || clock->cpus.count ? clock_rescale(clock, cpu, stamp) : stamp) +
           clock->offset;
}

#endif
