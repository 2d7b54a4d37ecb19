#include "ext/functions/quantile.h"

#include "ext/functions/call.h"

#include <math.h>

#define BILLION UINT64_C(1000000000)

struct position position_of(double p, size_t count)
{
    /* No double is 99.9, but the decimal that was written can be recovered and used exactly. */
    double scaled = round(p * 1e7);
    if (scaled / 1e7 == p) {
        uint64_t place = (uint64_t)scaled * (count - 1);
        return (struct position){place / BILLION, (double)(place % BILLION) / 1e9, place % BILLION};
    }
    double place = p * (double)(count - 1) / 100;
    return (struct position){(size_t)place, place - floor(place), 0};
}

struct quantile between_integers(int64_t low, int64_t high, struct position at)
{
    uint64_t gap = (uint64_t)high - (uint64_t)low, whole;
    double rest;
    if (at.billionths) {
        uint64_t small_part = gap % BILLION * at.billionths;
        whole = gap / BILLION * at.billionths + small_part / BILLION;
        rest = (double)(small_part % BILLION) / 1e9;
    } else {
        double offset = (double)gap * at.fraction;
        whole = (uint64_t)offset;
        rest = offset - floor(offset);
    }
    int64_t below = (int64_t)((uint64_t)low + whole);
    /* Among Unix times, the nearest INTEGER is closer than the nearest REAL. */
    if (fabs((double)below) >= EXACT_DOUBLE_LIMIT)
        return (struct quantile){below + (rest >= 0.5), 0};
    return (struct quantile){below, rest};
}

double between_reals(double low, double high, struct position at)
{
    return low == high ? low : low * (1 - at.fraction) + high * at.fraction;
}
