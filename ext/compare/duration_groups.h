/* The finished durations of two traces, grouped by kind and name. A zeroed one is empty. */
#ifndef FTRACE_EXT_COMPARE_DURATION_GROUPS_H
#define FTRACE_EXT_COMPARE_DURATION_GROUPS_H

#include "ext/query/table.h"
#include "parsers/base/map.h"

enum side { BEFORE, AFTER, SIDES };

struct duration_group {
    struct span kind, name; /* `at` is NULL if it is not known */
    VEC(int64_t) durations[SIDES];
};

struct duration_groups {
    VEC(struct duration_group) all;
    struct strings texts;
    struct map positions; /* by kind and name in `texts`, from 1 */
};

/* Copies what it needs, so the trace may be released afterwards. */
bool duration_groups_add(struct duration_groups *groups, enum side side, const struct contents *trace,
                         struct job *job);

/* False if memory ran out. */
bool duration_groups_add_one(struct duration_groups *groups, enum side side, struct span kind,
                             struct span name, int64_t dur);

/* Sorts the groups by kind and name, and each one's durations. Nothing can be added after that. */
bool duration_groups_sort(struct duration_groups *groups, struct job *job);

void duration_groups_free(struct duration_groups *groups);

#endif
