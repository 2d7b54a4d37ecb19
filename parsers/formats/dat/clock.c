#include "parsers/formats/dat/clock.h"

#include "parsers/base/number.h"
#include "parsers/model/context.h"

#include <stdlib.h>

enum { FLAG_INTERPOLATE = 1 };

bool clock_counts_ticks(struct span name)
{
    if (span_find_char(name, '[')) {
        span_take_until(&name, '[');
        name = span_take_until(&name, ']');
    }
    return is_one_of(name, "counter uptime x86-tsc ppc-tb");
}

void clock_read_offset(struct clock *clock, struct span text, uint64_t unit)
{
    int64_t value;
    text = until_nul(text);
    if (take_integer(&text, &value) && !text.size)
        clock->offset += (uint64_t)value * unit;
}

void clock_read_tsc_scale(struct clock *clock, struct binary option)
{
    uint32_t multiplier = (uint32_t)binary_number(&option, 4), shift = (uint32_t)binary_number(&option, 4);
    binary_number(&option, 8); /* an offset, which trace-cmd does not apply */
    if (!option.overrun && !option.rest.size && shift <= 32) {
        clock->multiplier = multiplier;
        clock->shift = shift;
    }
}

static int compare_samples(const void *a, const void *b)
{
    const struct clock_sample *first = a, *second = b;
    if (first->time != second->time)
        return first->time < second->time ? -1 : 1;
    return memcmp(first, second, sizeof *first);
}

static void sort_samples(struct clock *clock, struct sample_range *range)
{
    if (!range->count)
        return;
    struct clock_sample *samples = &clock->samples.items[range->first];
    qsort(samples, range->count, sizeof *samples, compare_samples);
    size_t kept = 1;
    for (size_t i = 1; i < range->count; i++)
        if (samples[i].time != samples[kept - 1].time)
            samples[kept++] = samples[i];
    range->count = kept;
}

bool clock_read_guest_shift(struct clock *clock, struct binary option, struct job *job)
{
    clock->samples.count = clock->cpus.count = 0;
    binary_number(&option, 8); /* the host's trace id */
    clock->interpolate = binary_number(&option, 4) & FLAG_INTERPOLATE;
    uint64_t cpus = binary_number(&option, 4);
    for (uint64_t cpu = 0; cpu < cpus && cpu < CPU_LIMIT && !option.overrun; cpu++) {
        struct sample_range range = {clock->samples.count, (size_t)binary_number(&option, 4)};
        const char *columns = binary_bytes(&option, (uint64_t)range.count * 3 * 8).at;
        if (option.overrun)
            break;
        if (!VEC_PUSH(&clock->cpus, range) || !VEC_EXTEND(&clock->samples, range.first + range.count))
            return job_no_memory(job);
        for (size_t i = 0; i < range.count; i++) {
            struct clock_sample *sample = &clock->samples.items[range.first + i];
            sample->time = load_number(columns + 8 * i, 8, option.big_endian);
            sample->offset = load_number(columns + 8 * (range.count + i), 8, option.big_endian);
            sample->scale = load_number(columns + 8 * (2 * range.count + i), 8, option.big_endian);
        }
    }
    /* Later versions of trace-cmd append a fourth column. */
    if (option.rest.size)
        for (size_t i = 0; i < clock->samples.count; i++)
            clock->samples.items[i].fraction_bits = binary_number(&option, 8) % 64;
    if (option.overrun)
        clock->cpus.count = 0;
    for (size_t cpu = 0; cpu < clock->cpus.count; cpu++)
        sort_samples(clock, &clock->cpus.items[cpu]);
    return true;
}

static uint64_t host_time(const struct clock *clock, struct sample_range range, uint64_t stamp)
{
    const struct clock_sample *sample = &clock->samples.items[range.first];
    if (range.count == 1)
        return stamp + sample->offset;
    /* Finds the pair of samples around the stamp, or the nearest pair. */
    for (size_t pairs = range.count - 1; pairs > 1; pairs -= pairs / 2)
        if (sample[pairs / 2].time <= stamp)
            sample += pairs / 2;
    uint64_t offset = sample->offset;
    int64_t interval = (int64_t)(sample[1].time - sample->time);
    if (clock->interpolate && interval > 0) {
        uint64_t drift = (stamp - sample->time) * (sample[1].offset - sample->offset);
        offset += (uint64_t)((int64_t)(drift + (uint64_t)interval / 2) / interval);
    }
    return (stamp * sample->scale >> sample->fraction_bits) + offset;
}

uint64_t clock_rescale(const struct clock *clock, unsigned cpu, uint64_t stamp)
{
    if (cpu < clock->cpus.count && clock->cpus.items[cpu].count)
        stamp = host_time(clock, clock->cpus.items[cpu], stamp);
    if (!clock->multiplier)
        return stamp;
    /* In halves, since the product needs 96 bits. */
    uint64_t low = (stamp & UINT32_MAX) * clock->multiplier, high = (stamp >> 32) * clock->multiplier;
    return (low >> clock->shift) + (high << (32 - clock->shift));
}

void clock_free(struct clock *clock)
{
    VEC_FREE(&clock->samples);
    VEC_FREE(&clock->cpus);
}
