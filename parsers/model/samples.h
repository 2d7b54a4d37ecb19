/* What a profiler saw running. */
#ifndef FTRACE_MODEL_SAMPLES_H
#define FTRACE_MODEL_SAMPLES_H

#include "parsers/model/row_sets.h"
#include "parsers/model/stacks.h"

struct sample {
    struct interval time; /* of no duration */
    row_id utid;
    string_id name;
    stack_id stack;
    uint16_t cpu;   /* NO_CPU if unknown */
    int64_t period; /* negative if unknown */
};

/* In time order. */
extern const struct row_type profile_samples;

#endif
