#include "parsers/model/reclaim_steps.h"

#include "ext/tables/common.h"

static const char *const kind_labels[RECLAIM_STEP_KIND_COUNT + 1] = {[RECLAIM_EXAMINE] = "examine",
                                                                     [RECLAIM_SCAN] = "scan",
                                                                     [RECLAIM_WRITE] = "write",
                                                                     [RECLAIM_THROTTLE] = "throttle"};

GETTER(get_step_ts, const struct reclaim_step *row, row->ts)
GETTER(get_step_utid, const struct reclaim_step *row, id_key(row->utid))
GETTER(get_kind, const struct reclaim_step *row, row->kind)
GETTER(get_amount, const struct reclaim_step *row, row->amount)
GETTER(get_reclaimed, const struct reclaim_step *row, row->kind == RECLAIM_SCAN ? row->reclaimed : NULL_KEY)

static const struct column columns[] = {
    ID_COLUMN,
    {"ts", "When the step was done, in nanoseconds.", COLUMN_TIME, get_step_ts, .never_null = true},
    {"utid", "The thread, as in threads.utid.", COLUMN_INTEGER, get_step_utid, SPREAD_NARROW},
    {"kind", "examine, scan, write or throttle.", COLUMN_LABEL, get_kind, .labels = kind_labels},
    {"amount", "The inactive pages examined or scanned, 1 for a write, or the nanoseconds throttled.",
     COLUMN_INTEGER, get_amount, SPREAD_MEDIUM},
    {"nr_reclaimed", "The pages that a scan freed.", COLUMN_INTEGER, get_reclaimed, SPREAD_MEDIUM},
};

static void select_steps(struct contents *contents)
{
    select_row_set(contents, &reclaim_steps);
}

const struct table reclaim_steps_table = {
    .name = "reclaim_steps",
    .description = "What reclaiming threads did, step by step. reclaims adds these up.",
    .columns = columns,
    .column_count = COUNT_OF(columns),
    .relative_size = 0.1,
    .select_rows = select_steps,
};
