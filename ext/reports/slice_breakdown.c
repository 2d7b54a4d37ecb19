/* The rows are those of thread_slices, so they are searched as fast. Each is measured when it is first read.
 * Once that has cost as much as one sweep over the whole trace would, or is about to, such a sweep measures
 * the rest.
 */
#include "ext/reports/time_spent.h"

#include <stdlib.h>

struct breakdown {
    struct time_spent spent;
    int64_t children_dur;
    bool measured;
};

struct breakdowns {
    struct breakdown *rows; /* the pages of those that are never measured are never touched */
    size_t singles, cost;   /* how many slices have been measured alone, and what that cost */
    struct activities activities;
    bool all_measured;
};

static void add_child(struct breakdown *parent, const struct slice *child)
{
    parent->children_dur = add_amounts(parent->children_dur, child->time.end - child->time.ts);
}

static bool measure_all(const struct trace *trace, struct breakdowns *all, struct job *job)
{
    const struct slice *slices = trace->slices.rows.items;
    size_t count = trace->slices.rows.count;
    /* The rows that are measured stay whole if the sweep is stopped, since a statement may be reading them.
     */
    struct breakdown *rows = calloc(count + 1, sizeof *rows);
    if (!sweep_check(job, rows))
        return false;
    measure_periods(trace, PERIODS_OF(trace->slices.rows), &rows->spent, sizeof *rows, job);
    for (size_t i = 0; i < count && sweep_continues(job, i); i++) {
        if (slices[i].parent)
            add_child(&rows[slices[i].parent - 1], &slices[i]);
    }
    all->all_measured = job->status == JOB_OK;
    free(all->all_measured ? all->rows : rows);
    all->rows = all->all_measured ? rows : all->rows;
    return all->all_measured;
}

static bool measure_one(const struct trace *trace, struct breakdowns *all, size_t position, struct job *job)
{
    const struct slice *slices = trace->slices.rows.items, *slice = &slices[position];
    struct breakdown *row = &all->rows[position];
    *row = (struct breakdown){0};
    measure_slice(trace, &all->activities, position, &row->spent, &all->cost, job);
    for (size_t i = position + 1; slice->utid && i < trace->slices.rows.count &&
                                  slices[i].time.ts <= slice->time.end && sweep_continues(job, i);
         i++) {
        if (slices[i].parent == position + 1)
            add_child(row, &slices[i]);
    }
    all->singles++;
    return row->measured = job->status == JOB_OK;
}

/* A query most likely reads either a first few of its rows or all. */
static bool sweep_is_cheaper(const struct request *request, const struct breakdowns *all)
{
    const struct trace *trace = request->contents.trace;
    size_t cost_of_sweep = trace->sched.states.count + trace->slices.rows.count;
    if (all->cost <= cost_of_sweep / 32)
        return false;
    return all->cost > cost_of_sweep ||
           request_sure_rows(request) > cost_of_sweep / (all->cost / all->singles + 1);
}

static bool make_column(struct request *request, int column, size_t position)
{
    (void)column;
    const struct trace *trace = request->contents.trace;
    struct breakdowns *all = *(struct breakdowns **)request->state;
    if (all->all_measured || (position != ALL_ROWS && all->rows[position].measured))
        return true;
    if (position == ALL_ROWS || sweep_is_cheaper(request, all))
        return measure_all(trace, all, &request->job);
    return measure_one(trace, all, position, &request->job);
}

static bool make_breakdowns(struct request *request, void *made, size_t *bytes)
{
    struct breakdowns *all = made;
    size_t count = request->contents.trace->slices.rows.count + 1;
    *bytes = count * sizeof *all->rows;
    all->activities = classify_kinds(request->contents.trace);
    all->rows = calloc(count, sizeof *all->rows);
    return sweep_check(&request->job, all->rows);
}

static void release_breakdowns(void *made)
{
    free(((struct breakdowns *)made)->rows);
}

static bool start(struct request *request)
{
    static const struct recipe recipe = {sizeof(struct breakdowns), make_breakdowns, release_breakdowns};
    struct breakdowns **all = request->state;
    request->contents.data = *all = made_from_trace(request, &recipe);
    if (!*all)
        return false;
    SELECT_ROWS(&request->contents, request->contents.trace->slices.rows, true);
    return request_search(request);
}

static const struct row_source source = {start, request_advance, .state_size = sizeof(struct breakdowns *),
                                         .make_column = make_column};

static const struct breakdown *breakdown_of(const struct contents *contents, const struct slice *slice)
{
    return &((const struct breakdowns *)contents->data)->rows[slice - contents->trace->slices.rows.items];
}

static int64_t time_in_state(const struct contents *contents, const struct slice *slice,
                             enum activity activity)
{
    const struct time_spent *spent = &breakdown_of(contents, slice)->spent;
    return spent->touches_known_state ? spent->in[activity] : NULL_KEY;
}

GETTER(get_category, const struct slice *row, category_of(contents->trace, row))
GETTER(get_name, const struct slice *row, id_key(row->name))
GETTER(get_depth, const struct slice *row, row->depth)
GETTER(get_unfinished, const struct slice *row, row->unfinished)
GETTER(get_self, const struct slice *row,
       later_of(get_dur(contents, row) - breakdown_of(contents, row)->children_dur, 0))
GETTER(get_running, const struct slice *row, time_in_state(contents, row, SPENT_RUNNING))
GETTER(get_runnable, const struct slice *row, time_in_state(contents, row, SPENT_RUNNABLE))
GETTER(get_sleeping, const struct slice *row, time_in_state(contents, row, SPENT_SLEEPING))
GETTER(get_blocked, const struct slice *row, time_in_state(contents, row, SPENT_UNINTERRUPTIBLE))
GETTER(get_unknown, const struct slice *row,
       get_dur(contents, row) - time_known(&breakdown_of(contents, row)->spent))
GETTER(get_reclaim, const struct slice *row, breakdown_of(contents, row)->spent.in[SPENT_RECLAIMING])
GETTER(get_fence_wait, const struct slice *row, breakdown_of(contents, row)->spent.in[SPENT_ON_FENCES])

/* clang-format off */
#define MEASURED(name, description, getter) {name, description, COLUMN_INTEGER, getter, SPREAD_MEDIUM, .on_demand = true}
/* clang-format on */

static const struct column columns[] = {
    {"id", "The slice, as in thread_slices.id.", COLUMN_ID},
    REPORT_TIME_COLUMNS,
    {"category", "Its category.", COLUMN_STRING, get_category},
    {"name", "Its name.", COLUMN_STRING, get_name, SPREAD_MEDIUM},
    {"utid", "Its thread, as in threads.utid.", COLUMN_INTEGER, get_utid, SPREAD_NARROW},
    {"tid", "That thread's number.", COLUMN_INTEGER, get_tid, SPREAD_NARROW},
    {"thread_name", "That thread's name.", COLUMN_STRING, get_thread_name, SPREAD_NARROW},
    {"depth", "How many slices it lies within.", COLUMN_INTEGER, get_depth},
    MEASURED("self_dur", "dur, less that of its children.", get_self),
    MEASURED("running_dur", "Time on a CPU. Like the next three, NULL without scheduler events.",
             get_running),
    MEASURED("runnable_dur", "Time waiting for a CPU; runqueue_blame tells behind whom.", get_runnable),
    MEASURED("sleeping_dur", "Time in any sleep but the uninterruptible.", get_sleeping),
    MEASURED("blocked_dur", "Time in uninterruptible sleep.", get_blocked),
    MEASURED("unknown_dur", "What those four leave of dur.", get_unknown),
    MEASURED("reclaim_dur",
             "Time in direct reclaim or as kswapd, in whichever state; reclaims has the other kinds.",
             get_reclaim),
    MEASURED("fence_wait_dur", "Time waiting on fences, in whichever state.", get_fence_wait),
    {"unfinished", "1 if it had no end in the trace.", COLUMN_INTEGER, get_unfinished},
};

const struct table slice_breakdown_table = {
    .name = "slice_breakdown",
    .description = "Where did each slice's time go?",
    .columns = columns,
    .column_count = COUNT_OF(columns),
    .relative_size = 0.3,
    .source = &source,
    .is_report = true,
    .needs = {"tracing_mark_write|thread_slices", "sched_switch sched_waking|sched_wakeup|sched_wakeup_new"},
};
