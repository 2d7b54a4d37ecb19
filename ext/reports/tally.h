/* Counts and durations, added up by a key of two numbers. A zeroed tally is empty. */
#ifndef FTRACE_EXT_REPORTS_TALLY_H
#define FTRACE_EXT_REPORTS_TALLY_H

#include "ext/reports/sweep.h"

struct total {
    int64_t group, value;
    int64_t count, dur;
};

struct tally {
    VEC(struct total) totals;
    struct map by_key;
};

void tally_add(struct tally *tally, int64_t group, int64_t value, int64_t dur, struct job *job);

/* Orders the totals by group, then by value. Nothing can be added after that. */
void tally_sort(struct tally *tally);
void tally_free(struct tally *tally);

#endif
