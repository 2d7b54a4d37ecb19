#ifndef FTRACE_BASE_BISECT_H
#define FTRACE_BASE_BISECT_H

#include <stddef.h>

/* The first position from `low` up to `high` where `is_before` is false, or `high` if there is none. It must
 * be true up to some position and false from there on, and it calls the position `at`:
 *
 *     size_t first = BISECT(i, 0, count, rows[i].ts < ts);
 */
#define BISECT(at, low, high, is_before)                                                                     \
    __extension__({                                                                                          \
        size_t bisect_low = (low), bisect_high = (high);                                                     \
        while (bisect_low < bisect_high) {                                                                   \
            const size_t at = bisect_low + (bisect_high - bisect_low) / 2;                                   \
            if (is_before)                                                                                   \
                bisect_low = (at) + 1;                                                                       \
            else                                                                                             \
                bisect_high = (at);                                                                          \
        }                                                                                                    \
        bisect_low;                                                                                          \
    })

#endif
