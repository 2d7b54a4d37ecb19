/* What reclaimers did, one row for each event, in time order. */
#ifndef FTRACE_MODEL_RECLAIM_STEPS_H
#define FTRACE_MODEL_RECLAIM_STEPS_H

#include "parsers/model/row_sets.h"

enum reclaim_step_kind {
    RECLAIM_EXAMINE,
    RECLAIM_SCAN,
    RECLAIM_WRITE,
    RECLAIM_THROTTLE,
    RECLAIM_STEP_KIND_COUNT
};

struct reclaim_step {
    int64_t ts;
    int64_t
        amount; /* pages examined or scanned; 1 for a write; or nanoseconds throttled, which ended at `ts` */
    int64_t reclaimed; /* pages, for a scan */
    row_id utid;
    uint8_t kind;
};

extern const struct row_type reclaim_steps;

#endif
