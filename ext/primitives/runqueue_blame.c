/* Each switch on a CPU makes a row for every thread in its queue, so the rows can far outnumber the events.
 * Only the waits are kept and searched, and each is split as the cursor moves. */
#include "ext/primitives/history.h"
#include "ext/query/row_sources.h"
#include "ext/tables/common.h"

/* A Runnable state, or its part between migrations. A row is such a wait, cut down to one culprit's turn. */
struct queue_wait {
    struct interval time;
    row_id utid, state_id, culprit;
    uint16_t cpu;
    bool throttled;
};

struct waits {
    struct history *history;
    VEC(struct queue_wait) all;
};

struct blame_cursor {
    struct history *history;
    struct conditions of_rows, of_waits;
    struct range times; /* that a wanted row touches */
    struct queue_wait row;
    int64_t next_ts; /* in the search's current wait; NO_TIME before its first row */
};

static bool make_waits(struct request *request, void *made, size_t *bytes)
{
    struct waits *waits = made;
    struct history *history = waits->history = history_of(request);
    for (row_id id = 1; history && id <= history->trace->sched.states.count; id++) {
        const struct state_row *state = ROW(history->trace->sched.states, id);
        struct thread_history *thread = &history->threads.items[state->utid];
        for (int64_t ts = state->time.ts, end; state->state == STATE_RUNNABLE && ts < state->time.end;
             ts = end) {
            end = state->time.end;
            uint16_t cpu = queue_at(thread, lane_seek(&thread->states, ts), ts, &end);
            struct queue_wait wait = {{ts, end}, state->utid, id, 0, cpu, is_throttled(history, state)};
            if (!VEC_PUSH(&waits->all, wait))
                return job_no_memory(&request->job);
        }
        if (!job_continues_at(&request->job, id))
            return false;
    }
    *bytes = VEC_BYTES(&waits->all);
    return history;
}

static void release_waits(void *made)
{
    VEC_FREE(&((struct waits *)made)->all);
}

static const char *const blame_labels[] = {"cpu", "throttled", NULL};

GETTER(get_state_id, const struct queue_wait *row, row->state_id)
GETTER(get_cpu, const struct queue_wait *row, known_cpu_key(row->cpu))
GETTER(get_culprit_utid, const struct queue_wait *row, id_key(row->culprit))
GETTER(get_culprit_tid, const struct queue_wait *row, tid_key(thread_of(contents, row->culprit)))
GETTER(get_culprit_name, const struct queue_wait *row, thread_name_key(thread_of(contents, row->culprit)))
GETTER(get_cause, const struct queue_wait *row, row->throttled)

enum { TS = 1, DUR, END_TS, CULPRIT_UTID = 11, CAUSE = 14 };

static const struct column columns[] = {
    {"state_id", "The Runnable row, as in thread_states.id.", COLUMN_INTEGER, get_state_id, SPREAD_NARROW},
    [TS] = {"ts", "When this part of it began.", COLUMN_TIME, get_ts, .never_null = true},
    [DUR] = {"dur", "How long it lasted. The parts add up to the state's dur.", COLUMN_INTEGER, get_dur},
    [END_TS] = {"end_ts", "ts + dur.", COLUMN_TIME, get_end_ts, .never_null = true},
    THREAD_COLUMNS,
    {"cpu", "The CPU that the thread waited for.", COLUMN_INTEGER, get_cpu},
    [CULPRIT_UTID] =
        {"culprit_utid",
         "The thread that had it; NULL while it was idle, if that is not known, or if the waiting "
         "thread was throttled.",
         COLUMN_INTEGER, get_culprit_utid},
    {"culprit_tid", "That thread's number.", COLUMN_INTEGER, get_culprit_tid},
    {"culprit_name", "That thread's name.", COLUMN_STRING, get_culprit_name},
    [CAUSE] = {"cause", "cpu, or throttled if a limit such as a cgroup's held the thread.", COLUMN_LABEL,
               get_cause, .labels = blame_labels, .hidden = true},
};

static bool is_same_in_wait(int column)
{
    return column < TS || (column > END_TS && column < CULPRIT_UTID) || column == CAUSE;
}

/* The conditions that a wait meets if any of its rows is wanted. They borrow the rows' lists. */
static void loosen(struct blame_cursor *cursor)
{
    const struct conditions *rows = &cursor->of_rows;
    struct conditions *waits = &cursor->of_waits;
    struct range starts = conditions_range(rows, TS), ends = conditions_range(rows, END_TS);
    cursor->times = (struct range){later_of(starts.low, ends.low), starts.high};
    end_by(&cursor->times.high, ends.high);
    *waits = (struct conditions){.matches_nothing = rows->matches_nothing};
    for (size_t i = 0; i < rows->count; i++) {
        if (is_same_in_wait(rows->each[i].column))
            waits->each[waits->count++] = rows->each[i];
    }
    for (size_t i = 0; i < rows->list_count; i++) {
        if (is_same_in_wait(rows->lists[i].column))
            waits->lists[waits->list_count++] = rows->lists[i];
    }
    if (cursor->times.high < INT64_MAX && waits->count < MAX_CONSTRAINTS)
        waits->each[waits->count++] = (struct condition){TS, false, {NULL_KEY, cursor->times.high}};
    if (cursor->times.low > NULL_KEY && waits->count < MAX_CONSTRAINTS)
        waits->each[waits->count++] = (struct condition){END_TS, false, {cursor->times.low, INT64_MAX}};
}

static bool is_wanted(const struct contents *contents, const struct blame_cursor *cursor)
{
    const struct conditions *wanted = &cursor->of_rows;
    for (size_t i = 0; i < wanted->count; i++) {
        int column = wanted->each[i].column;
        int64_t key = columns[column].get(contents, &cursor->row);
        if (!range_holds(wanted->each[i].range, key) || !conditions_list_has(wanted, column, key))
            return false;
    }
    return true;
}

/* False once the wait has no more rows in the wanted times. */
static bool cut_next_row(struct blame_cursor *cursor, const struct queue_wait *wait)
{
    if (cursor->next_ts == NO_TIME)
        cursor->next_ts = cursor->times.low > wait->time.ts ? cursor->times.low - 1 : wait->time.ts;
    if (cursor->next_ts >= wait->time.end || cursor->next_ts > cursor->times.high)
        return false;
    struct cpu_turn turn =
        cpu_turn_at(cursor->history, wait->throttled ? NO_CPU : wait->cpu, cursor->next_ts);
    cursor->row = *wait;
    cursor->row.time.ts = later_of(wait->time.ts, turn.time.ts);
    end_by(&cursor->row.time.end, turn.time.end);
    cursor->row.culprit = turn.stay ? turn.stay->utid : 0;
    cursor->next_ts = cursor->row.time.end;
    return true;
}

static bool advance(struct request *request)
{
    struct blame_cursor *cursor = request->state;
    struct index_walk *waits = &request->search.walk;
    for (size_t steps = 0; waits->has_row && job_continues_at(&request->job, steps); steps++) {
        if (!cut_next_row(cursor, contents_row(&request->contents, waits->position))) {
            walk_advance(waits);
            cursor->next_ts = NO_TIME;
        } else if (is_wanted(&request->contents, cursor)) {
            /* SQLite merges the branches of an OR by rowid, so a row must have the same in every search. */
            uint64_t rowid = (waits->position + 1) * UINT64_C(0x9E3779B97F4A7C15) + (uint64_t)cursor->next_ts;
            request->row =
                (struct current_row){true, &cursor->row, .rowid = (int64_t)(rowid % (INT64_MAX / 2))};
            return true;
        }
    }
    request->row.exists = false;
    return request->job.status == JOB_OK;
}

static bool start(struct request *request)
{
    static const struct recipe recipe = {sizeof(struct waits), make_waits, release_waits};
    struct blame_cursor *cursor = request->state;
    const struct waits *waits = made_from_trace(request, &recipe);
    if (!waits)
        return false;
    SELECT_ROWS(&request->contents, waits->all, false);
    if (!conditions_build(&cursor->of_rows, &request->contents, &request->plan, request->values))
        return job_no_memory(&request->job);
    loosen(cursor);
    cursor->history = waits->history;
    cursor->next_ts = NO_TIME;
    return search_start(&request->search, &request->contents, &request->plan, &cursor->of_waits,
                        &request->job) &&
           advance(request);
}

static void leave(struct request *request)
{
    conditions_free(&((struct blame_cursor *)request->state)->of_rows);
}

static const struct row_source source = {start, advance, leave, sizeof(struct blame_cursor)};

const struct table runqueue_blame_table = {
    .name = "runqueue_blame",
    .description = "Who had the CPU that a runnable thread was waiting for?",
    .columns = columns,
    .column_count = COUNT_OF(columns),
    .relative_size = 2,
    .source = &source,
    .is_report = true,
    .cannot_sort = true,
    .needs = {"sched_switch", "sched_waking|sched_wakeup|sched_wakeup_new sched_migrate_task"},
};
