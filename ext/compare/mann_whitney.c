#include "ext/compare/mann_whitney.h"

#include <math.h>

enum { FEWEST_VALUES = 8 };

/* Moves `place` past the values that equal `value`, and returns how many there were. */
static double take_equal(struct sorted_values values, size_t *place, int64_t value)
{
    size_t first = *place;
    while (*place < values.count && values.at[*place] == value)
        ++*place;
    return (double)(*place - first);
}

double mann_whitney_p(struct sorted_values a, struct sorted_values b, struct job *job)
{
    if (a.count < FEWEST_VALUES || b.count < FEWEST_VALUES)
        return NAN;
    double pairs = (double)a.count * (double)b.count, n = (double)(a.count + b.count);
    double u = 0;      /* the pairs in which a's value is the larger; a tie counts as half */
    double spread = 0; /* n^3 less the cube of each run of ties, summed so that nothing cancels */
    for (size_t i = 0, j = 0, steps = 1; (i < a.count || j < b.count) && job_continues_at(job, steps);
         steps++) {
        int64_t value = j == b.count || (i < a.count && a.at[i] < b.at[j]) ? a.at[i] : b.at[j];
        double smaller = (double)(i + j), smaller_in_b = (double)j;
        double in_a = take_equal(a, &i, value), in_b = take_equal(b, &j, value), tied = in_a + in_b;
        u += in_a * (smaller_in_b + in_b / 2);
        spread += 3 * smaller * tied * (smaller + tied);
    }
    double distance = fabs(u - pairs / 2) - 0.5;
    if (distance <= 0)
        return 1;
    double variance = pairs * spread / (12 * n * (n - 1));
    return erfc(distance / sqrt(2 * variance));
}
