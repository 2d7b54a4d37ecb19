/* The one definition of a percentile: linear interpolation between the two nearest of the sorted values. */
#ifndef FTRACE_EXT_FUNCTIONS_QUANTILE_H
#define FTRACE_EXT_FUNCTIONS_QUANTILE_H

#include <stddef.h>
#include <stdint.h>

/* Where p falls among the sorted values: `fraction` of the way from the one at `rank` to the next. */
struct position {
    size_t rank;
    double fraction;
    uint64_t billionths; /* the fraction exactly; 0 if it has no such form */
};

/* `p` is from 0 to 100, and `count` at least 1. */
struct position position_of(double p, size_t count);

struct quantile {
    int64_t whole;
    double rest; /* from 0 up to 1; 0 if the answer is an INTEGER */
};

/* `low` is the value at the position's rank. `high` is the next, or the same if the fraction is 0. */
struct quantile between_integers(int64_t low, int64_t high, struct position at);
double between_reals(double low, double high, struct position at);

#endif
