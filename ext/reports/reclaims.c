#include "ext/reports/stalls.h"
#include "parsers/model/reclaim_steps.h"

#include <stdlib.h>

enum kind { DIRECT, MEMCG, NODE, COMPACTION, KSWAPD, KCOMPACTD, NO_RECLAIM };

static const char *const kind_labels[] = {"direct", "memcg",     "node", "compaction",
                                          "kswapd", "kcompactd", NULL};

/* The first are those of enum reclaim_step_kind. */
enum { LRU_RECLAIMED = RECLAIM_STEP_KIND_COUNT, BALANCE_RECLAIMED, AMOUNT_COUNT };

struct reclaim {
    struct measured_stall measured;
    int64_t amounts[AMOUNT_COUNT]; /* NULL_KEY for those that the trace does not tell */
    row_id outer;                  /* the row that it lies within */
    row_id next;                   /* its thread's next row */
    uint8_t kind;
};

struct reclaiming_thread {
    row_id first, last; /* of its rows */
    row_id wake;        /* its latest as kcompactd */
};

struct sweep {
    const struct trace *trace;
    struct row_list *rows;
    struct reclaiming_thread *threads;
    struct job *job;
};

static struct reclaim *reclaim_at(const struct sweep *sweep, row_id id)
{
    return row_list_at(sweep->rows, id - 1);
}

static struct interval time_of(const struct sweep *sweep, row_id id)
{
    return reclaim_at(sweep, id)->measured.stall.time;
}

static enum kind kind_of_category(struct span category)
{
    static const char *const categories[] = {[DIRECT] = "memreclaim",
                                             [MEMCG] = "memcg_reclaim",
                                             [NODE] = "node_reclaim",
                                             [COMPACTION] = "compaction"};
    for (enum kind kind = 0; kind < COUNT_OF(categories); kind++) {
        if (span_equals(category, span_of(categories[kind])))
            return kind;
    }
    return NO_RECLAIM;
}

/* As kswapd0, or kswapd0:1 where a node has several. */
static bool is_daemon(const struct thread *thread, struct span daemon)
{
    struct span name = thread->name_text;
    return name.size > daemon.size && span_starts_with(name, daemon) && is_digit(name.at[daemon.size]);
}

/* A daemon's work is no stall, even if the trace lacks the event that woke it. */
static enum kind kind_of_slice(const struct trace *trace, const struct slice *slice, enum kind by_category)
{
    const struct thread *thread = *ROW(trace->threads.all, slice->utid);
    if (by_category == DIRECT)
        return span_equals(strings_text(&trace->strings, slice->name), SPAN("direct reclaim")) ? DIRECT
                                                                                               : KSWAPD;
    if (is_daemon(thread, SPAN("kswapd")))
        return KSWAPD;
    return by_category == COMPACTION && is_daemon(thread, SPAN("kcompactd")) ? KCOMPACTD : by_category;
}

/* The id of the new row; 0 if there is none. */
static row_id add_reclaim(struct sweep *sweep, struct stall stall, enum kind kind, row_id outer)
{
    struct reclaim *row = row_list_add(sweep->rows, sweep->job);
    if (!row)
        return 0;
    *row = (struct reclaim){{stall}, .outer = outer, .kind = kind};
    struct reclaiming_thread *thread = &sweep->threads[stall.utid];
    row_id id = (row_id)sweep->rows->count;
    *(thread->last ? &reclaim_at(sweep, thread->last)->next : &thread->first) = id;
    thread->last = id;
    if (!stall.slice_id)
        thread->wake = id;
    return id;
}

/* Adds kcompactd's wakes, which are async slices, from position `next` up to a time. Returns where it got to.
 */
static size_t add_wakes(struct sweep *sweep, size_t next, int64_t until, string_id category)
{
    const struct trace *trace = sweep->trace;
    for (; category && next < trace->async.rows.count && sweep_continues(sweep->job, next); next++) {
        const struct slice *wake = &trace->async.rows.items[next];
        if (wake->time.ts > until)
            break;
        if (wake->utid && category_of(trace, wake) == category)
            add_reclaim(sweep, (struct stall){wake->time, wake->utid, .slice = wake}, KCOMPACTD, 0);
    }
    return next;
}

static bool is_background_work(const struct sweep *sweep, const struct slice *slice, row_id outer)
{
    row_id wake = sweep->threads[slice->utid].wake;
    if (outer && reclaim_at(sweep, outer)->kind >= KSWAPD)
        return true;
    return wake && (slice->time.ts < time_of(sweep, wake).end || slice->time.end <= time_of(sweep, wake).end);
}

static void add_reclaims(struct sweep *sweep)
{
    const struct trace *trace = sweep->trace;
    uint8_t by_category[UINT8_MAX + 1];
    for (size_t i = 0; i < trace->kinds.count; i++)
        by_category[i] = kind_of_category(strings_text(&trace->strings, trace->kinds.categories[i]));
    string_id wakes = find_string(trace, "kcompactd");
    struct markers *around = markers_around_slices(trace, sweep->job);
    /* By slice id, the innermost row that the slice is or lies within. */
    row_id *rows = calloc(trace->slices.rows.count + 1, sizeof *rows);
    sweep_check(sweep->job, rows);
    size_t next_async = 0;
    for (row_id id = 1; rows && id <= trace->slices.rows.count && sweep_continues(sweep->job, id); id++) {
        const struct slice *slice = ROW(trace->slices.rows, id);
        rows[id] = rows[slice->parent];
        if (by_category[slice->kind] == NO_RECLAIM || !slice->utid)
            continue;
        next_async = add_wakes(sweep, next_async, slice->time.ts, wakes);
        if (!is_background_work(sweep, slice, rows[id]))
            rows[id] = add_reclaim(sweep, stall_of_slice(trace, id, around),
                                   kind_of_slice(trace, slice, by_category[slice->kind]), rows[id]);
    }
    add_wakes(sweep, next_async, INT64_MAX, wakes);
    free(rows);
    free(around);
}

/* Where a pass in time order has got to among a thread's rows. */
struct place {
    row_id begun, open;
};

/* The innermost row in which a thread did something at `ts`; NULL if there is none. The kernel reports work
 * once it is done, so at a time where one row ends and another begins, it was in the first. */
static struct reclaim *reclaim_around(const struct sweep *sweep, struct place *places, row_id utid,
                                      int64_t ts)
{
    struct place *place = &places[utid];
    row_id next = place->begun ? reclaim_at(sweep, place->begun)->next : sweep->threads[utid].first;
    for (; next && time_of(sweep, next).ts < ts; next = reclaim_at(sweep, next)->next)
        place->open = place->begun = next;
    while (place->open && time_of(sweep, place->open).end < ts)
        place->open = reclaim_at(sweep, place->open)->outer;
    if (place->open)
        return reclaim_at(sweep, place->open);
    return next && time_of(sweep, next).ts == ts ? reclaim_at(sweep, next) : NULL;
}

static void credit(struct reclaim *row, int which, int64_t amount)
{
    if (row)
        row->amounts[which] = add_amounts(row->amounts[which], amount);
}

static void credit_steps(struct sweep *sweep)
{
    struct row_set set = row_set_of(sweep->trace, &reclaim_steps);
    const struct reclaim_step *steps = set.items;
    struct place *places = array_by_utid(sweep->trace, sizeof *places, sweep->job);
    bool told[AMOUNT_COUNT] = {0};
    for (size_t i = 0; i < set.count && sweep_continues(sweep->job, i); i++) {
        struct reclaim *row = reclaim_around(sweep, places, steps[i].utid, steps[i].ts);
        credit(row, steps[i].kind, steps[i].amount);
        credit(row, LRU_RECLAIMED, steps[i].reclaimed);
        told[steps[i].kind] = true;
    }
    free(places);
    told[LRU_RECLAIMED] = told[RECLAIM_SCAN];
    for (row_id id = (row_id)sweep->rows->count; id && sweep_continues(sweep->job, id); id--) {
        struct reclaim *row = reclaim_at(sweep, id);
        for (int which = 0; which < AMOUNT_COUNT; which++) {
            if (!told[which])
                row->amounts[which] = NULL_KEY;
            else if (row->outer)
                credit(reclaim_at(sweep, row->outer), which, row->amounts[which]);
        }
    }
}

static void credit_balances(struct sweep *sweep)
{
    const struct trace *trace = sweep->trace;
    string_id category = find_string(trace, "kswapd_balance");
    struct place *places = array_by_utid(trace, sizeof *places, sweep->job);
    for (size_t i = 0; category && i < trace->async.rows.count && sweep_continues(sweep->job, i); i++) {
        const struct slice *balance = &trace->async.rows.items[i];
        if (category_of(trace, balance) == category && !balance->unfinished)
            credit(reclaim_around(sweep, places, balance->utid, balance->time.end), BALANCE_RECLAIMED,
                   slice_arg_key(trace, balance, "nr_reclaimed"));
    }
    free(places);
}

static void find_reclaims(const struct trace *trace, struct row_list *rows, struct job *job)
{
    struct sweep sweep = {trace, rows, array_by_utid(trace, sizeof *sweep.threads, job), job};
    if (!sweep.threads)
        return;
    add_reclaims(&sweep);
    credit_steps(&sweep);
    credit_balances(&sweep);
    measure_stalls(trace, rows, job);
    free(sweep.threads);
}

static int64_t pages_reclaimed(const struct contents *contents, const struct reclaim *row)
{
    if (row->kind != KSWAPD)
        return slice_arg_key(contents->trace, row->measured.stall.slice, "nr_reclaimed");
    return row->amounts[row->amounts[BALANCE_RECLAIMED] != NULL_KEY ? BALANCE_RECLAIMED : LRU_RECLAIMED];
}

static bool has_shrinkers(const struct trace *trace)
{
    for (size_t i = 0; i < trace->kinds.count; i++) {
        if (strcmp(trace->kinds.kinds[i]->category, "shrinker") == 0)
            return true;
    }
    return false;
}

GETTER(get_kind, const struct reclaim *row, row->kind)
GETTER(get_is_stall, const struct reclaim *row, row->kind < KSWAPD)
GETTER(get_shrinker_dur, const struct reclaim *row,
       has_shrinkers(contents->trace) ? row->measured.spent.in[SPENT_SHRINKING] : NULL_KEY)
GETTER(get_throttled_dur, const struct reclaim *row, row->amounts[RECLAIM_THROTTLE])
GETTER(get_memcg_id, const struct stall *row, slice_arg_key(contents->trace, row->slice, "memcg_id"))
GETTER(get_scanned, const struct reclaim *row, row->amounts[RECLAIM_SCAN])
GETTER(get_reclaimed, const struct reclaim *row, pages_reclaimed(contents, row))
GETTER(get_written, const struct reclaim *row, row->amounts[RECLAIM_WRITE])
GETTER(get_examined, const struct reclaim *row, row->amounts[RECLAIM_EXAMINE])
GETTER(get_lru_reclaimed, const struct reclaim *row, row->amounts[LRU_RECLAIMED])

static const struct column columns[] = {
    {"slice_id", "As in thread_slices.id; NULL for a wake of kcompactd, which is in async_slices.",
     COLUMN_INTEGER, get_slice_id, SPREAD_NARROW},
    REPORT_TIME_COLUMNS,
    {"kind", "direct, memcg, node, compaction, kswapd or kcompactd.", COLUMN_LABEL, get_kind,
     .labels = kind_labels},
    {"stall", "1 if a thread that wanted memory did the work; 0 for kswapd and kcompactd.", COLUMN_INTEGER,
     get_is_stall},
    THREAD_COLUMNS,
    {"outer_slice", "The outermost marker slice that was open, such as the frame.", COLUMN_STRING,
     get_outer_slice, SPREAD_MEDIUM},
    STALL_STATE_COLUMNS,
    {"shrinker_dur", "Time in slab shrinkers, in whichever state. NULL if the trace has none.",
     COLUMN_INTEGER, get_shrinker_dur, SPREAD_MEDIUM},
    {"throttled_dur", "Time that the kernel made it wait. NULL if the trace has no mm_vmscan_throttled.",
     COLUMN_INTEGER, get_throttled_dur, SPREAD_MEDIUM},
    ALLOCATION_COLUMNS,
    {"memcg_id", "The memory cgroup, where the kernel prints it.", COLUMN_INTEGER, get_memcg_id,
     SPREAD_MEDIUM},
    {"nr_scanned", "Inactive pages scanned. NULL if the trace has no mm_vmscan_lru_shrink_inactive.",
     COLUMN_INTEGER, get_scanned, SPREAD_MEDIUM},
    {"nr_reclaimed", "Pages freed. NULL for compaction, which only moves them.", COLUMN_INTEGER,
     get_reclaimed, SPREAD_MEDIUM},
    {"nr_written", "Pages written out. NULL if the trace has no mm_vmscan_write_folio or _writepage.",
     COLUMN_INTEGER, get_written, SPREAD_MEDIUM},
    STALL_STACK_COLUMN(false),
    {"unfinished", "1 if it had no end in the trace.", COLUMN_INTEGER, get_stall_unfinished},
    {"nr_examined", "Inactive pages that mm_vmscan_lru_isolate looked at, even where it took none.",
     COLUMN_INTEGER, get_examined, SPREAD_MEDIUM},
    {"nr_stolen", "Those of the scanned pages that it freed, as pgsteal counts them: without slab.",
     COLUMN_INTEGER, get_lru_reclaimed, SPREAD_MEDIUM},
};

static const struct sweeper sweeper = SWEEPER(struct reclaim, find_reclaims);

const struct table reclaims_table = {
    .name = "reclaims",
    .description = "Who reclaimed or compacted memory, in any way, and what did it achieve?",
    .columns = columns,
    .column_count = COUNT_OF(columns),
    .relative_size = 0.01,
    .source = &swept_rows,
    .data = &sweeper,
    .is_report = true,
    .needs = {"mm_vmscan_direct_reclaim_begin mm_vmscan_direct_reclaim_end;"
              "mm_vmscan_memcg_reclaim_begin mm_vmscan_memcg_reclaim_end;"
              "mm_vmscan_node_reclaim_begin mm_vmscan_node_reclaim_end;mm_compaction_begin "
              "mm_compaction_end;mm_vmscan_kswapd_wake mm_vmscan_kswapd_sleep;"
              "mm_compaction_kcompactd_wake mm_compaction_kcompactd_sleep;"
              "mm_vmscan_memcg_softlimit_reclaim_begin mm_vmscan_memcg_softlimit_reclaim_end",
              "mm_vmscan_direct_reclaim_begin mm_vmscan_direct_reclaim_end "
              "mm_vmscan_memcg_reclaim_begin mm_vmscan_memcg_reclaim_end "
              "mm_vmscan_node_reclaim_begin mm_vmscan_node_reclaim_end mm_compaction_begin "
              "mm_compaction_end mm_vmscan_kswapd_wake mm_vmscan_kswapd_sleep "
              "mm_compaction_kcompactd_wake mm_compaction_kcompactd_sleep mm_vmscan_lru_isolate "
              "mm_vmscan_lru_shrink_inactive mm_vmscan_write_folio|mm_vmscan_writepage "
              "mm_vmscan_throttled mm_shrink_slab_start mm_shrink_slab_end sched_switch "
              "sched_waking|sched_wakeup|sched_wakeup_new"},
};
