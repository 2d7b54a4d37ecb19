/* Each switch on a CPU makes a row for every thread in its queue, so with long queues the rows far outnumber
 * the events. Then they are not kept, and each search makes only those of the waits that it asks about. */
#include "ext/reports/queue_waits.h"

#include <stdlib.h>

enum { MAX_ROWS_OF_SEARCH = 20000000 };

/* One CPU's rows of cpu_slices. */
struct stays {
    VEC(row_id) ids;
    size_t hint; /* where the latest wait began */
};

struct blame {
    struct row_list rows; /* all the parts; or if there are too many, the waits */
    bool too_many;
    struct stays *cpus;
    size_t cpu_count;
    VEC(int64_t) first_rowids; /* if there are too many: of each wait's parts, and then one past the last */
};

/* What one search made. SQLite merges the branches of an OR by rowid, so a part has the same in every search.
 */
struct wanted_parts {
    struct row_list rows;
    struct rowids {
        int64_t *items;
        size_t count, capacity;
    } rowids;
};

static const struct cpu_slice *stay_at(const struct trace *trace, const struct stays *stays, size_t at)
{
    return ROW(trace->sched.cpu_slices, stays->ids.items[at]);
}

/* Waits come nearly in time order, so the search widens from the previous answer. */
static size_t first_ending_after(const struct trace *trace, struct stays *stays, int64_t ts)
{
    size_t low = stays->hint, high = stays->hint, count = stays->ids.count;
    for (size_t step = 1; low && stay_at(trace, stays, low - 1)->time.end > ts; step *= 2)
        low -= step < low ? step : low;
    for (size_t step = 1; high < count && stay_at(trace, stays, high)->time.end <= ts; step *= 2)
        high += step < count - high ? step : count - high;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (stay_at(trace, stays, middle)->time.end <= ts)
            low = middle + 1;
        else
            high = middle;
    }
    return stays->hint = low;
}

/* Where parts go, and which of them are wanted. */
struct making {
    const struct contents *contents;
    struct row_list *parts;
    struct job *job;
    struct range times;                  /* parts that do not touch these may be left out */
    const struct conditions *conditions; /* if set, so may those whose culprit fails these */
    struct rowids *rowids;               /* if set, it gets those of the parts */
    size_t steps;
};

static bool has_wanted_culprit(const struct making *making, const struct queue_wait *part);

/* Blames the culprit for what is left of the wait, up to `end`. */
static void add_part(struct making *making, struct queue_wait *rest, int64_t end, row_id culprit,
                     int64_t rowid)
{
    struct queue_wait part = *rest;
    part.time.end = earlier_of(end, rest->time.end);
    part.culprit = culprit;
    if (part.time.end <= part.time.ts)
        return;
    rest->time.ts = part.time.end;
    struct queue_wait *added = !making->conditions || has_wanted_culprit(making, &part)
                                   ? row_list_add(making->parts, making->job)
                                   : NULL;
    if (added)
        *added = part;
    if (added && making->rowids)
        sweep_check(making->job, VEC_PUSH(making->rowids, rowid));
}

/* Each stay that the wait meets has two rowids: for the idle time before it, and for itself. */
static void add_parts(struct making *making, struct blame *blame, struct queue_wait rest, int64_t rowid)
{
    const struct trace *trace = making->contents->trace;
    struct stays *stays = rest.cpu < blame->cpu_count ? &blame->cpus[rest.cpu] : NULL;
    size_t at = stays ? first_ending_after(trace, stays, rest.time.ts) : 0;
    size_t first_wanted = stays && making->times.low > rest.time.ts
                              ? first_ending_after(trace, stays, making->times.low - 1)
                              : at;
    if (first_wanted > at) {
        rowid += 2 * (int64_t)(first_wanted - at);
        at = first_wanted;
        rest.time.ts = stay_at(trace, stays, at - 1)->time.end;
    }
    for (; stays && at < stays->ids.count && rest.time.ts < rest.time.end; at++, rowid += 2) {
        if (rest.time.ts > making->times.high || !sweep_continues(making->job, making->steps++))
            return;
        const struct cpu_slice *stay = stay_at(trace, stays, at);
        add_part(making, &rest, stay->time.ts, 0, rowid);
        add_part(making, &rest, stay->time.end, stay->utid, rowid + 1);
    }
    add_part(making, &rest, rest.time.end, 0, rowid);
}

static void free_stays(struct blame *blame)
{
    for (; blame->cpu_count; blame->cpu_count--)
        VEC_FREE(&blame->cpus[blame->cpu_count - 1].ids);
    free(blame->cpus);
    blame->cpus = NULL;
}

static void release_blame(void *made)
{
    struct blame *blame = made;
    row_list_free(&blame->rows);
    VEC_FREE(&blame->first_rowids);
    free_stays(blame);
}

/* Leaves room for a part for each stay that a wait meets, and for the idle time around them. */
static void number_parts(const struct trace *trace, struct blame *blame, struct job *job)
{
    int64_t next = 1;
    for (size_t i = 0; i < blame->rows.count && sweep_continues(job, i); i++) {
        const struct queue_wait *wait = row_list_at(&blame->rows, i);
        sweep_check(job, VEC_PUSH(&blame->first_rowids, next));
        next += 3;
        if (wait->cpu < blame->cpu_count) {
            size_t last = first_ending_after(trace, &blame->cpus[wait->cpu], wait->time.end);
            next += 2 * (int64_t)(last - first_ending_after(trace, &blame->cpus[wait->cpu], wait->time.ts));
        }
    }
    sweep_check(job, VEC_PUSH(&blame->first_rowids, next));
}

static bool make_blame(struct request *request, void *made, size_t *bytes)
{
    const struct trace *trace = request->contents.trace;
    struct job *job = &request->job;
    struct blame *blame = made;
    blame->cpus = calloc(trace->cpus.count + 1, sizeof *blame->cpus);
    if (!sweep_check(job, blame->cpus))
        return false;
    blame->cpu_count = trace->cpus.count;
    for (row_id id = 1; id <= trace->sched.cpu_slices.count && sweep_continues(job, id); id++)
        sweep_check(job, VEC_PUSH(&blame->cpus[ROW(trace->sched.cpu_slices, id)->cpu].ids, id));

    struct row_list waits = {.row_size = sizeof(struct queue_wait)}, parts = waits;
    size_t most_kept = 1000000 + 4 * trace->sched.states.count;
    find_queue_waits(trace, &waits, job);
    struct making making = {&request->contents, &parts, job, EVERYTHING};
    for (size_t i = 0; i < waits.count && parts.count <= most_kept && sweep_continues(job, i); i++)
        add_parts(&making, blame, *(struct queue_wait *)row_list_at(&waits, i), 0);
    blame->too_many = parts.count > most_kept;
    blame->rows = blame->too_many ? waits : parts;
    row_list_free(blame->too_many ? &parts : &waits);
    if (blame->too_many)
        number_parts(trace, blame, job);
    else
        free_stays(blame);
    *bytes = blame->rows.count * blame->rows.row_size;
    return job->status == JOB_OK;
}

GETTER(get_state_id, const struct queue_wait *row, row->state_id)
GETTER(get_cpu, const struct queue_wait *row, row->cpu == NO_CPU ? NULL_KEY : row->cpu)
GETTER(get_culprit_utid, const struct queue_wait *row, id_key(row->culprit))
GETTER(get_culprit_tid, const struct queue_wait *row, tid_key(thread_of(contents, row->culprit)))
GETTER(get_culprit_name, const struct queue_wait *row, thread_name_key(thread_of(contents, row->culprit)))

enum { STATE_ID, TS, DUR, END_TS, FIRST_CULPRIT_COLUMN = 11 };

static const struct column columns[] = {
    {"state_id", "The Runnable row, as in thread_states.id.", COLUMN_INTEGER, get_state_id, SPREAD_NARROW},
    {"ts", "When this part of it began.", COLUMN_TIME, get_ts, .never_null = true},
    {"dur", "How long it lasted. The parts add up to the state's dur.", COLUMN_INTEGER, get_dur,
     SPREAD_MEDIUM},
    {"end_ts", "ts + dur.", COLUMN_TIME, get_end_ts, .never_null = true},
    THREAD_COLUMNS,
    {"cpu", "The CPU that the thread waited for.", COLUMN_INTEGER, get_cpu},
    [FIRST_CULPRIT_COLUMN] = {"culprit_utid",
                              "The thread that had it; NULL while it was idle, or if that is not known.",
                              COLUMN_INTEGER, get_culprit_utid, SPREAD_NARROW},
    {"culprit_tid", "That thread's number.", COLUMN_INTEGER, get_culprit_tid, SPREAD_NARROW},
    {"culprit_name", "That thread's name.", COLUMN_STRING, get_culprit_name, SPREAD_NARROW},
};

static bool has_wanted_culprit(const struct making *making, const struct queue_wait *part)
{
    const struct conditions *wanted = making->conditions;
    for (size_t i = wanted->count; i-- && wanted->each[i].column >= FIRST_CULPRIT_COLUMN;) {
        int column = wanted->each[i].column;
        int64_t key = columns[column].get(making->contents, part);
        if (!range_holds(wanted->each[i].range, key) || !conditions_list_has(wanted, column, key))
            return false;
    }
    return true;
}

static bool may_have_wanted_parts(const struct contents *contents, const struct conditions *wanted,
                                  const struct queue_wait *wait)
{
    for (const struct condition *condition = wanted->each; condition < wanted->each + wanted->count;
         condition++) {
        int column = condition->column;
        if (column == TS || column == END_TS) {
            if (!ranges_overlap(condition->range, (struct range){wait->time.ts, wait->time.end}))
                return false;
        } else if (column != DUR && column < FIRST_CULPRIT_COLUMN) {
            int64_t key = columns[column].get(contents, wait);
            if (!range_holds(condition->range, key) || !conditions_list_has(wanted, column, key))
                return false;
        }
    }
    return true;
}

static size_t first_of_state(const struct row_list *waits, int64_t state_id)
{
    size_t low = 0;
    for (size_t high = waits->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (((const struct queue_wait *)row_list_at(waits, middle))->state_id < state_id)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* About how many parts of the wait touch these times. */
static size_t count_parts(const struct trace *trace, struct blame *blame, const struct queue_wait *wait,
                          struct range times)
{
    if (wait->cpu >= blame->cpu_count)
        return 1;
    struct stays *stays = &blame->cpus[wait->cpu];
    size_t first = first_ending_after(trace, stays, later_of(wait->time.ts, times.low));
    size_t last = first_ending_after(trace, stays, earlier_of(wait->time.end, times.high));
    return 1 + (last > first ? last - first : 0);
}

/* Adds the positions of the waits that the search asks about, and returns about how many parts they have. */
static uint64_t find_wanted_waits(const struct making *making, struct blame *blame, struct positions *waits)
{
    const struct conditions *wanted = making->conditions;
    struct range states = conditions_range(wanted, STATE_ID);
    uint64_t parts = 0;
    for (size_t i = first_of_state(&blame->rows, states.low);
         !wanted->matches_nothing && i < blame->rows.count && sweep_continues(making->job, i); i++) {
        const struct queue_wait *wait = row_list_at(&blame->rows, i);
        if (wait->state_id > states.high)
            break;
        if (may_have_wanted_parts(making->contents, wanted, wait) &&
            sweep_check(making->job, VEC_PUSH(waits, (uint32_t)i)))
            parts += count_parts(making->contents->trace, blame, wait, making->times);
    }
    return parts;
}

/* A part that meets the conditions on its two ends touches these times. */
static struct range wanted_times(const struct conditions *wanted)
{
    struct range starts = conditions_range(wanted, TS), ends = conditions_range(wanted, END_TS);
    return (struct range){later_of(starts.low, ends.low), earlier_of(starts.high, ends.high)};
}

static bool make_wanted_parts(struct request *request, struct blame *blame, struct wanted_parts *made)
{
    struct job *job = &request->job;
    struct positions waits = {0};
    struct conditions wanted = {0};
    made->rows.count = made->rowids.count = 0;
    made->rows.row_size = sizeof(struct queue_wait);
    sweep_check(job, conditions_build(&wanted, &request->contents, &request->plan, request->values));
    struct making making = {&request->contents,    &made->rows, job,
                            wanted_times(&wanted), &wanted,     &made->rowids};
    bool asks_for_culprit = wanted.count && wanted.each[wanted.count - 1].column >= FIRST_CULPRIT_COLUMN;
    bool too_many = find_wanted_waits(&making, blame, &waits) > MAX_ROWS_OF_SEARCH && !asks_for_culprit;
    for (size_t i = 0; !too_many && i < waits.count && sweep_continues(job, i); i++) {
        add_parts(&making, blame, *(struct queue_wait *)row_list_at(&blame->rows, waits.items[i]),
                  blame->first_rowids.items[waits.items[i]]);
        too_many = made->rows.count > MAX_ROWS_OF_SEARCH;
    }
    if (too_many)
        request_refuse(request,
                       "this trace's run queues are so long that the answer has over 20,000,000 rows; "
                       "ask about one thread, or a shorter time");
    VEC_FREE(&waits);
    conditions_free(&wanted);
    return job->status == JOB_OK;
}

static bool give_rowid(struct request *request)
{
    const struct wanted_parts *made = request->state;
    if (request->contents.never_indexed && request->row.exists)
        request->row.id = made->rowids.items[request->row.id - 1];
    return true;
}

static bool start(struct request *request)
{
    static const struct recipe recipe = {sizeof(struct blame), make_blame, release_blame};
    struct wanted_parts *made = request->state;
    struct blame *blame = made_from_trace(request, &recipe);
    if (!blame || (blame->too_many && !make_wanted_parts(request, blame, made)))
        return false;
    row_list_show(blame->too_many ? &made->rows : &blame->rows, &request->contents);
    request->contents.never_indexed = blame->too_many;
    return request_search(request) && give_rowid(request);
}

static bool advance(struct request *request)
{
    return request_advance(request) && give_rowid(request);
}

static void leave(struct request *request)
{
    struct wanted_parts *made = request->state;
    row_list_free(&made->rows);
    VEC_FREE(&made->rowids);
}

static const struct row_source source = {start, advance, leave, sizeof(struct wanted_parts)};

const struct table runqueue_blame_table = {
    .name = "runqueue_blame",
    .description = "Who had the CPU that a runnable thread was waiting for?",
    .columns = columns,
    .column_count = COUNT_OF(columns),
    .relative_size = 2,
    .source = &source,
    .is_report = true,
    .needs = {"sched_switch", "sched_waking|sched_wakeup|sched_wakeup_new sched_migrate_task"},
};
