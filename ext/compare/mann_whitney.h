/* Whether one sample's values tend to be larger than another's. */
#ifndef FTRACE_EXT_COMPARE_MANN_WHITNEY_H
#define FTRACE_EXT_COMPARE_MANN_WHITNEY_H

#include "parsers/base/job.h"

#include <stddef.h>
#include <stdint.h>

struct sorted_values {
    const int64_t *at;
    size_t count;
};

/* The two-sided p-value by the normal approximation, corrected for ties and continuity.
 * NaN if a sample is too small for that. It means nothing once the job has failed. */
double mann_whitney_p(struct sorted_values a, struct sorted_values b, struct job *job);

#endif
