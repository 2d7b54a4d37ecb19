/* A row for each fence's life. */
#ifndef FTRACE_MODEL_FENCES_H
#define FTRACE_MODEL_FENCES_H

#include "parsers/base/map.h"
#include "parsers/model/rows.h"

enum fence_stage { FENCE_INIT, FENCE_EMIT, FENCE_ENABLE, FENCE_SIGNAL, FENCE_DESTROY, FENCE_STAGE_COUNT };

struct fence {
    int64_t ts;
    int64_t stage_ts[FENCE_STAGE_COUNT]; /* NO_TIME where it was not seen */
    int64_t context, seqno;
    string_id driver, timeline;
    row_id utid, signal_utid;
    bool ambiguous; /* it could not be told from another, so its signal may be that one's */
};

/* How events name a fence. */
struct fence_number {
    int64_t context, seqno;
    bool known;
};

/* The fence events print only 32 bits of each, so no more are compared. */
static inline struct map_key fence_key(struct fence_number number)
{
    return (struct map_key){(uint32_t)number.context, (uint32_t)number.seqno};
}

#endif
