/* Times as text, by integer arithmetic alone: exact, and the same in every locale. */
#ifndef FTRACE_EXT_FUNCTIONS_TIME_TEXT_H
#define FTRACE_EXT_FUNCTIONS_TIME_TEXT_H

#include <stdint.h>

/* For decimal_text, to write nanoseconds in a larger unit. */
enum { MICROSECOND_DECIMALS = 3, SECOND_DECIMALS = 9 };

struct time_text {
    char text[32];
};

struct time_unit {
    const char *name;
    uint64_t ns;
};

/* The largest of ns, us, ms and s that is no longer than `ns`. */
struct time_unit time_unit_for(uint64_t ns);

/* Three significant digits and a unit, as "12.3 ms". Never finer than 1 ns nor coarser than 1 s. */
struct time_text duration_text(uint64_t ns);

/* `value` / 10^`decimals` in full. `decimals` is at most 18. */
struct time_text fixed_point_text(int64_t value, int decimals);

/* The same without trailing zeros. */
struct time_text decimal_text(int64_t value, int decimals);

static inline uint64_t magnitude_of(int64_t value)
{
    return value < 0 ? 0 - (uint64_t)value : (uint64_t)value;
}

/* Exact even from the least INTEGER to the greatest. */
static inline uint64_t time_between(int64_t start, int64_t end)
{
    return (uint64_t)end - (uint64_t)start;
}

#endif
