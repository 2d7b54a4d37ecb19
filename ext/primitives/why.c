/* The table function `why`. */
#include "ext/primitives/causes.h"
#include "ext/tables/common.h"

/* A cursor's rows. */
struct answer {
    VEC(struct part) parts;
    struct history *history;
    struct explainer explainer;
};

enum { VIA_FUTEX, VIA_LOCK, VIA_BINDER, VIA_WAKEUP };
static const char *const via_labels[] = {"futex", "lock", "binder", "wakeup", NULL};

static const uint8_t via_of_call[CALL_COUNT + 1] = {
    [CALL_KERNEL_LOCK] = VIA_LOCK, [CALL_MONITOR] = VIA_FUTEX, [CALL_MUTEX] = VIA_FUTEX,
    [CALL_FUTEX] = VIA_FUTEX,      [CALL_SYNC] = VIA_WAKEUP,   [CALL_BINDER] = VIA_BINDER,
    [CALL_COUNT] = VIA_WAKEUP,
};

static stack_id stack_of(const struct trace *trace, const struct part *part)
{
    if (part->stall)
        return stack_at(&trace->stacks.of_slices, (size_t)(part->stall - trace->slices.rows.items));
    return part->state ? stack_at(&trace->stacks.of_states, (size_t)(part->state - trace->sched.states.items))
                       : NO_STRING;
}

GETTER(get_cause, const struct part *row, row->cause)
GETTER(get_via, const struct part *row, row->depth ? via_of_call[row->call] : NULL_KEY)
GETTER(get_depth, const struct part *row, row->depth)
GETTER(get_culprit_utid, const struct part *row, id_key(row->culprit))
GETTER(get_culprit_name, const struct part *row, thread_name_key(thread_of(contents, row->culprit)))
GETTER(get_inferred, const struct part *row, row->inferred)
GETTER(get_stack, const struct part *row, stack_key(contents, stack_of(contents->trace, row)))
GETTER(get_lock, const struct part *row, is_lock(row->call) ? row->call : NULL_KEY)

static bool compute_detail(const struct cell *cell)
{
    const struct part *part = cell->row;
    if (part->detail)
        sqlite3_result_text(cell->result, part->detail, -1, SQLITE_TRANSIENT);
    return true;
}

static const struct column columns[] = {
    {"ts", "When this part began.", COLUMN_TIME, get_ts, .never_null = true},
    {"dur", "How long it lasted. The parts add up to the interval.", COLUMN_INTEGER, get_dur},
    {"end_ts", "ts + dur.", COLUMN_TIME, get_end_ts, .never_null = true},
    {"cause",
     "What the thread at the chain's end was doing: running, interrupt, cpu, throttled, reclaim, compaction, "
     "disk, fence, blocked, sleep, stopped or unknown.",
     COLUMN_LABEL, get_cause, .labels = cause_labels},
    {"detail", "The handler, cgroup, kind of reclaim, device, timeline or function, if it is known.",
     COLUMN_COMPUTED_VALUE, .compute = compute_detail},
    {"via", "How the asked thread waited for another: futex, lock, binder or wakeup. NULL at depth 0.",
     COLUMN_LABEL, get_via, .labels = via_labels},
    {"depth", "0 for the asked thread, 1 for its waker, and so on.", COLUMN_INTEGER, get_depth},
    THREAD_COLUMNS,
    {"culprit_utid", "The thread that had the CPU, or that filled the disk.", COLUMN_INTEGER,
     get_culprit_utid},
    {"culprit_name", "That thread's name.", COLUMN_STRING, get_culprit_name},
    {"inferred", "1 if the cause is concluded, and no event states it.", COLUMN_INTEGER, get_inferred},
    {"stack", "The call stack where the stall or the wait began, outermost frame first.", COLUMN_STRING,
     get_stack, .reads_stacks = true},
    {"lock", "The kind of lock that the asked thread waited for, if it did: kernel, monitor or futex.",
     COLUMN_LABEL, get_lock, .labels = lock_labels, .hidden = true},
};

/* A stall is one row, whichever states it went through. */
static bool continues(const struct part *part, const struct part *last)
{
    return part->stall && part->stall == last->stall && part->depth == last->depth &&
           part->call == last->call;
}

static bool add_parts(struct answer *answer, row_id utid, struct interval time, struct job *job)
{
    wakers_start(&answer->explainer.chain, answer->history, utid, time.end);
    for (size_t steps = 0; time.ts < time.end && job_continues_at(job, steps); steps++) {
        struct part part = explain(&answer->explainer, time.ts);
        struct part *last = answer->parts.count ? &answer->parts.items[answer->parts.count - 1] : NULL;
        if (last && continues(&part, last))
            last->time.end = part.time.end;
        else if (!VEC_PUSH(&answer->parts, part))
            return job_no_memory(job);
        time.ts = part.time.end;
    }
    return job->status == JOB_OK;
}

static bool read_interval(struct request *request, struct interval *time)
{
    int64_t shift = request->contents.shift, dur;
    if (!request_integer(request, 1, &time->ts) || !request_integer(request, 2, &time->end))
        return request_refuse(request, "from_ts and to_ts must be whole nanoseconds");
    if (time->end < time->ts)
        return request_refuse(request, "to_ts is before from_ts");
    return (time->ts != NULL_KEY && !__builtin_sub_overflow(time->end, time->ts, &dur) &&
            !__builtin_sub_overflow(time->ts, shift, &time->ts) &&
            !__builtin_sub_overflow(time->end, shift, &time->end)) ||
           request_refuse(request, "the interval is too long for an INTEGER");
}

static bool start(struct request *request)
{
    struct answer *answer = request->state;
    struct interval time;
    int64_t utid;
    search_drop_index(&request->search);
    answer->parts.count = 0;
    if (!(answer->history = history_of(request)) || !read_interval(request, &time))
        return false;
    if (request_integer(request, 0, &utid) && utid > 0 && (uint64_t)utid < answer->history->threads.count &&
        !add_parts(answer, (row_id)utid, time, &request->job))
        return false;
    SELECT_ROWS(&request->contents, answer->parts, true);
    request->contents.is_cursors_own = request->contents.never_indexed = true;
    return request_search(request);
}

static void leave(struct request *request)
{
    VEC_FREE(&((struct answer *)request->state)->parts);
}

static const struct row_source source = {start, request_advance, leave, sizeof(struct answer)};

const struct table why_table = {
    .name = "why",
    .description = "Where did a thread's time go in an interval, and whose fault was it? While it waits for "
                   "another thread, the time goes to that one.",
    .columns = columns,
    .column_count = COUNT_OF(columns),
    .relative_size = 1e-7,
    .source = &source,
    .arguments = {{"of_utid", "INTEGER"}, {"from_ts", "INTEGER"}, {"to_ts", "INTEGER"}},
    .example = "utid, ts, end_ts",
    .needs = {"sched_switch sched_waking|sched_wakeup"},
};
