#include "ext/tables/common.h"

static int64_t latency_of(const struct fence *fence)
{
    bool started = fence->stage_ts[FENCE_INIT] != NO_TIME || fence->stage_ts[FENCE_EMIT] != NO_TIME;
    bool signalled = fence->stage_ts[FENCE_SIGNAL] != NO_TIME;
    return started && signalled && !fence->ambiguous ? fence->stage_ts[FENCE_SIGNAL] - fence->ts : NULL_KEY;
}

GETTER(get_first_ts, const struct fence *row, row->ts)
GETTER(get_latency, const struct fence *row, latency_of(row))
GETTER(get_driver, const struct fence *row, id_key(row->driver))
GETTER(get_timeline, const struct fence *row, id_key(row->timeline))
GETTER(get_context, const struct fence *row, row->context)
GETTER(get_seqno, const struct fence *row, row->seqno)
GETTER(get_init_ts, const struct fence *row, natural_key(row->stage_ts[FENCE_INIT]))
GETTER(get_emit_ts, const struct fence *row, natural_key(row->stage_ts[FENCE_EMIT]))
GETTER(get_enable_ts, const struct fence *row, natural_key(row->stage_ts[FENCE_ENABLE]))
GETTER(get_signal_ts, const struct fence *row, natural_key(row->stage_ts[FENCE_SIGNAL]))
GETTER(get_destroy_ts, const struct fence *row, natural_key(row->stage_ts[FENCE_DESTROY]))
GETTER(get_start_utid, const struct fence *row, id_key(row->utid))
GETTER(get_signal_utid, const struct fence *row, id_key(row->signal_utid))

static const struct column columns[] = {
    ID_COLUMN,
    {"ts", "Its first event, in nanoseconds.", COLUMN_TIME, get_first_ts, .never_null = true},
    {"latency", "signal_ts - ts, if its start and its signal were seen. For a GPU job, see gpu_jobs.",
     COLUMN_INTEGER, get_latency, SPREAD_MEDIUM},
    {"driver", "The driver, as of its first event.", COLUMN_STRING, get_driver},
    {"timeline", "The timeline, as of its first event.", COLUMN_STRING, get_timeline},
    {"context", "The kernel's number for the timeline.", COLUMN_INTEGER, get_context, SPREAD_MEDIUM},
    {"seqno", "Its place on the timeline.", COLUMN_INTEGER, get_seqno, SPREAD_NARROW},
    {"init_ts", "When it was made.", COLUMN_TIME, get_init_ts},
    {"emit_ts", "When its work was submitted.", COLUMN_TIME, get_emit_ts},
    {"enable_ts", "When signalling was enabled.", COLUMN_TIME, get_enable_ts},
    {"signal_ts", "When it was signalled.", COLUMN_TIME, get_signal_ts},
    {"destroy_ts", "When it was freed.", COLUMN_TIME, get_destroy_ts},
    {"utid", "The thread that made or submitted it.", COLUMN_INTEGER, get_start_utid, SPREAD_NARROW},
    {"signal_utid", "The thread that signalled it; NULL for an interrupt.", COLUMN_INTEGER, get_signal_utid,
     SPREAD_NARROW},
};

static void select_fences(struct contents *contents)
{
    SELECT_ROWS(contents, contents->trace->fences, true);
}

const struct table fences_table = {
    .name = "fences",
    .description = "One row for each fence's life.",
    .columns = columns,
    .column_count = COUNT_OF(columns),
    .relative_size = 0.1,
    .select_rows = select_fences,
};
