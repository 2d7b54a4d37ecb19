/* The report `time_lost`: what `why` says of every thread over the whole trace, added up. SQL would take
 * several times the import for that, and would follow every thread that only waits for work. */
#include "ext/primitives/causes.h"
#include "ext/query/row_sources.h"
#include "ext/tables/common.h"

/* A loss is one of the causes from CAUSE_CPU on, or one of these. */
enum { LOSS_LOCK = CAUSE_COUNT, LOSS_INVERSION, LOSS_BLOCKED, LOSS_COUNT, NO_LOSS = 0 };

static const char *const loss_labels[] = {"cpu",   "throttled", "interrupt", "reclaim", "compaction", "disk",
                                          "fence", "lock",      "inversion", "blocked", NULL};

/* What is told of a loss by the value that had most of its time. */
enum facet { DETAIL, CULPRIT, HOLDER, HOLDER_CAUSE, FACET_COUNT };

struct loss {
    struct interval worst;
    row_id utid;
    int kind;
    int64_t total_dur, max_dur, inferred_dur, count;
    struct {
        uint64_t value;
        int64_t dur;
    } top[FACET_COUNT];

    int64_t running_dur, sleeps, priority; /* of the thread */

    const void *instance; /* the state or stall that is being added up */
    int64_t instance_ts, instance_dur;
};

struct losses {
    VEC(struct loss) rows;
};

/* How far one thread's time has been added up. */
struct account {
    int64_t now, running_dur, sleeps;
    size_t wait_parts;
    const struct state_row *last_state;
    row_id losses[LOSS_COUNT - CAUSE_CPU];
    int priority; /* with which it last ran */
};

struct tally {
    struct explainer explainer;
    struct history *history;
    struct losses *losses;
    VEC(struct account) accounts; /* by utid */
    VEC(int64_t) durs;
    struct map dur_ids; /* by value, loss and facet */
    size_t steps;
};

/* The waker of a thread that sleeps on its own account only brings it work. Without futex events a lock looks
 * the same, but for one sign: the waker had been preempted before the sleep began. */
static bool is_held_up(struct history *history, const struct step *step, enum call call)
{
    if (step->state->state == STATE_UNINTERRUPTIBLE || (call != CALL_FUTEX && call != CALL_COUNT))
        return true;
    if (history->has_futexes)
        return false;
    int64_t end = INT64_MAX;
    const struct state_row *waker =
        lane_at(&history->threads.items[step->waker].states, step->state->time.ts, &end);
    return waker && waker->reason == REASON_PREEMPTED && waker->time.ts < step->state->time.ts;
}

static bool waits_for_weaker(const struct tally *tally, const struct part *part, int priority)
{
    const struct step *step = &tally->explainer.step;
    return part->depth && (part->cause == CAUSE_INTERRUPT || (part->cause == CAUSE_CPU && part->culprit)) &&
           part->state->state == STATE_RUNNABLE && priority != UNKNOWN_PRIORITY &&
           priority_near(tally->history, step->thread, step->place) > priority;
}

/* `own` and `priority` are those of the asked thread. */
static int loss_of(const struct tally *tally, const struct part *part, const struct state_row *own,
                   int priority)
{
    if (waits_for_weaker(tally, part, priority))
        return LOSS_INVERSION;
    bool server_waits_for_lock =
        part->call == CALL_BINDER && part->depth > 1 && tally->explainer.lock_depth > 1;
    if (is_lock(part->call) || server_waits_for_lock)
        return LOSS_LOCK;
    bool is_blocked = own && own->state == STATE_UNINTERRUPTIBLE;
    if (part->depth && part->cause >= CAUSE_RECLAIM)
        return is_blocked || part->call == CALL_BINDER ? part->cause : NO_LOSS;
    if (part->depth || part->cause == CAUSE_BLOCKED)
        return is_blocked && part->call != CALL_SYNC ? LOSS_BLOCKED : NO_LOSS;
    return part->cause > CAUSE_CPU || (part->cause == CAUSE_CPU && part->culprit) ? part->cause : NO_LOSS;
}

/* False if memory ran out. */
static bool add_to_facet(struct tally *tally, struct loss *loss, enum facet facet, uint64_t value,
                         int64_t dur)
{
    struct map_key key = {value, (uint64_t)(loss - tally->losses->rows.items), facet};
    row_id id = value ? map_get(&tally->dur_ids, key) : 0;
    if (value && !id &&
        !(VEC_PUSH(&tally->durs, 0) && map_put(&tally->dur_ids, key, id = (row_id)tally->durs.count)))
        return false;
    if (id && (*ROW(tally->durs, id) += dur) > loss->top[facet].dur) {
        loss->top[facet].value = value;
        loss->top[facet].dur = *ROW(tally->durs, id);
    }
    return true;
}

static bool add_part(struct tally *tally, row_id utid, int kind, const struct part *part,
                     const void *instance)
{
    row_id *id = &tally->accounts.items[utid].losses[kind - CAUSE_CPU];
    if (!*id && !VEC_PUSH(&tally->losses->rows, (struct loss){.utid = utid, .kind = kind}))
        return false;
    *id = *id ? *id : (row_id)tally->losses->rows.count;
    struct loss *loss = ROW(tally->losses->rows, *id);
    int64_t dur = part->time.end - part->time.ts;
    if (loss->instance != instance) {
        loss->instance = instance;
        loss->instance_ts = part->time.ts;
        loss->instance_dur = 0;
        loss->count++;
    }
    loss->total_dur += dur;
    if ((loss->instance_dur += dur) > loss->max_dur) {
        loss->max_dur = loss->instance_dur;
        loss->worst = (struct interval){loss->instance_ts, part->time.end};
    }
    if (kind < LOSS_LOCK) {
        loss->inferred_dur += part->inferred ? dur : 0;
        return add_to_facet(tally, loss, DETAIL, (uintptr_t)part->detail, dur) &&
               add_to_facet(tally, loss, CULPRIT, part->culprit, dur);
    }
    const struct explainer *explainer = &tally->explainer;
    if (kind == LOSS_BLOCKED)
        return part->depth ? add_to_facet(tally, loss, CULPRIT, explainer->chain.links[1].utid, dur)
                           : add_to_facet(tally, loss, DETAIL, (uintptr_t)part->detail, dur);
    const char *detail = is_lock(part->call)         ? lock_labels[part->call]
                         : part->call == CALL_BINDER ? "binder"
                                                     : NULL;
    row_id holder = kind == LOSS_INVERSION ? part->utid
                    : part->depth && part->depth >= explainer->lock_depth
                        ? explainer->chain.links[explainer->lock_depth].utid
                        : 0;
    loss->inferred_dur += detail ? 0 : dur;
    return add_to_facet(tally, loss, DETAIL, (uintptr_t)detail, dur) &&
           add_to_facet(tally, loss, CULPRIT, kind == LOSS_LOCK ? holder : part->culprit, dur) &&
           add_to_facet(tally, loss, HOLDER, holder, dur) &&
           add_to_facet(tally, loss, HOLDER_CAUSE, part->depth ? part->cause : 0, dur);
}

/* A thread that waits for a spinlock runs meanwhile, and a trace of locks alone has no sleeps. Returns the
 * call that the part is in, if there is one. */
static const void *find_lock_wait(struct thread_history *thread, struct part *part)
{
    enum call last = thread->states.rows.count ? CALL_KERNEL_LOCK : CALL_MUTEX;
    for (enum call call = 0; call <= last; call++) {
        const void *wait = lane_at(&thread->calls[call], part->time.ts, &part->time.end);
        if (wait) {
            part->call = call;
            return wait;
        }
    }
    return NULL;
}

/* Makes the part stand for the rest of its share of the wait. */
static void take_as_sample(struct part *part, const struct state_row *wait)
{
    enum { SAMPLES = 8 };
    int64_t share = (wait->time.end - wait->time.ts) / SAMPLES + 1;
    int64_t rest = share - 1 - (part->time.end - 1 - wait->time.ts) % share;
    part->time.end = rest < wait->time.end - part->time.end ? part->time.end + rest : wait->time.end;
}

/* In a long queue every waiter has a part for every other's turn. So that the work stays in proportion to the
 * trace, a thread's waits are only sampled once they have had many parts each. */
static bool add_until(struct tally *tally, row_id utid, int64_t end, struct job *job)
{
    enum { MAX_DEPTH = 32, SPARE_PARTS = 1 << 19, PARTS_OF_STATE = 8 };
    struct account *account = &tally->accounts.items[utid];
    struct thread_history *thread = &tally->history->threads.items[utid];
    struct waker_chain *chain = &tally->explainer.chain;
    wakers_start(chain, tally->history, utid, end);
    chain->max_depth = MAX_DEPTH;
    size_t most_parts = SPARE_PARTS / tally->accounts.count + PARTS_OF_STATE * thread->states.rows.count;
    while (account->now < end && job_continues_at(job, tally->steps++)) {
        struct part part = explain(&tally->explainer, account->now);
        const struct state_row *own = part.depth ? chain->links[1].sleep : part.state;
        if (own && own != account->last_state && own->state > STATE_RUNNABLE) {
            account->sleeps++;
            if (part.depth || part.cause != CAUSE_SLEEP)
                account->priority =
                    priority_near(tally->history, thread, lane_seek(&thread->states, part.time.ts));
        }
        account->last_state = own;
        if (own && own->state != STATE_RUNNING && !part.stall && ++account->wait_parts > most_parts)
            take_as_sample(&part, own);
        const void *instance = part.stall && !part.depth ? (const void *)part.stall : own;
        if (!part.depth && part.cause <= CAUSE_RUNNING)
            instance = find_lock_wait(thread, &part);
        int kind = loss_of(tally, &part, own, account->priority);
        if (kind && !add_part(tally, utid, kind, &part, instance))
            return job_no_memory(job);
        if (!kind && !part.depth && part.cause == CAUSE_RUNNING)
            account->running_dur += part.time.end - part.time.ts;
        account->now = part.time.end;
    }
    return job->status == JOB_OK;
}

/* Gives the thread's losses what is known of it as a whole. */
static void close_account(struct tally *tally, row_id utid)
{
    const struct account *account = &tally->accounts.items[utid];
    const struct thread_history *thread = &tally->history->threads.items[utid];
    int priority = UNKNOWN_PRIORITY;
    for (size_t place = thread->states.rows.count; place && priority == UNKNOWN_PRIORITY; place--)
        priority = priority_near(tally->history, thread, place);
    for (size_t i = 0; i < COUNT_OF(account->losses); i++) {
        if (!account->losses[i])
            continue;
        struct loss *loss = ROW(tally->losses->rows, account->losses[i]);
        loss->running_dur = thread->states.rows.count ? account->running_dur : NULL_KEY;
        loss->sleeps = thread->states.rows.count ? account->sleeps : NULL_KEY;
        loss->priority = priority == UNKNOWN_PRIORITY ? NULL_KEY : priority;
    }
}

/* All threads move through the trace together, so that the rows which they look at are in the cache. */
static bool make_losses(struct request *request, void *made, size_t *bytes)
{
    const struct trace *trace = request->contents.trace;
    struct tally tally = {{.follows = is_held_up}, history_of(request), made};
    bool ok = tally.history &&
              (VEC_EXTEND(&tally.accounts, tally.history->threads.count) || job_no_memory(&request->job));
    for (size_t utid = 0; utid < tally.accounts.count; utid++)
        tally.accounts.items[utid] = (struct account){trace->complete_ts, .priority = UNKNOWN_PRIORITY};
    for (size_t i = 0; ok && i < trace->sched.states.count; i++) {
        const struct state_row *state = &trace->sched.states.items[i];
        ok = add_until(&tally, state->utid, state->time.end, &request->job);
    }
    for (row_id utid = 1; ok && utid < tally.accounts.count; utid++) {
        ok = add_until(&tally, utid, trace->now, &request->job);
        close_account(&tally, utid);
    }
    VEC_FREE(&tally.accounts);
    VEC_FREE(&tally.durs);
    map_free(&tally.dur_ids);
    *bytes = VEC_BYTES(&tally.losses->rows);
    return ok;
}

static void release_losses(void *made)
{
    VEC_FREE(&((struct losses *)made)->rows);
}

static bool start(struct request *request)
{
    static const struct recipe recipe = {sizeof(struct losses), make_losses, release_losses};
    const struct losses *losses = made_from_trace(request, &recipe);
    if (!losses)
        return false;
    SELECT_ROWS(&request->contents, losses->rows, false);
    return request_search(request);
}

static const struct row_source source = {start, request_advance};

#define TOP_THREAD(facet) ((row_id)row->top[facet].value)

GETTER(get_loss, const struct loss *row, row->kind - CAUSE_CPU)
GETTER(get_total_dur, const struct loss *row, row->total_dur)
GETTER(get_count, const struct loss *row, row->count)
GETTER(get_max_dur, const struct loss *row, row->max_dur)
GETTER(get_inferred, const struct loss *row, row->inferred_dur > row->total_dur / 2)
GETTER(get_culprit_utid, const struct loss *row, id_key(TOP_THREAD(CULPRIT)))
GETTER(get_culprit_name, const struct loss *row, thread_name_key(thread_of(contents, TOP_THREAD(CULPRIT))))
GETTER(get_culprit_dur, const struct loss *row, TOP_THREAD(CULPRIT) ? row->top[CULPRIT].dur : NULL_KEY)
GETTER(get_holder_utid, const struct loss *row, id_key(TOP_THREAD(HOLDER)))
GETTER(get_holder_name, const struct loss *row, thread_name_key(thread_of(contents, TOP_THREAD(HOLDER))))
GETTER(get_holder_cause, const struct loss *row,
       row->top[HOLDER_CAUSE].dur > row->total_dur / 2 ? (int64_t)row->top[HOLDER_CAUSE].value : NULL_KEY)
GETTER(get_running_dur, const struct loss *row, row->running_dur)
GETTER(get_sleeps, const struct loss *row, row->sleeps)
GETTER(get_priority, const struct loss *row, row->priority)

static bool compute_detail(const struct cell *cell)
{
    const struct loss *loss = cell->row;
    if (loss->top[DETAIL].value) /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
        sqlite3_result_text(cell->result, (const char *)(uintptr_t)loss->top[DETAIL].value, -1,
                            SQLITE_TRANSIENT);
    return true;
}

static const struct column columns[] = {
    THREAD_COLUMNS,
    {"loss", "cpu, throttled, interrupt, reclaim, compaction, disk, fence, lock, inversion or blocked.",
     COLUMN_LABEL, get_loss, .labels = loss_labels},
    {"total_dur", "Nanoseconds lost in all.", COLUMN_INTEGER, get_total_dur},
    {"count", "In how many waits, stalls or stays on a CPU.", COLUMN_INTEGER, get_count},
    {"max_dur", "The most that was lost in one of them.", COLUMN_INTEGER, get_max_dur},
    {"ts", "When that one began.", COLUMN_TIME, get_ts, .never_null = true},
    {"end_ts", "When it ended.", COLUMN_TIME, get_end_ts, .never_null = true},
    {"detail",
     "The detail of why that had most of the time. For a lock or an inversion: futex, kernel, monitor "
     "or binder.",
     COLUMN_COMPUTED_VALUE, .compute = compute_detail},
    {"inferred", "1 if most of the loss is concluded, and no event states it.", COLUMN_INTEGER, get_inferred},
    {"culprit_utid", "The thread that caused most of it: it had the CPU, held the lock or filled the disk.",
     COLUMN_INTEGER, get_culprit_utid},
    {"culprit_name", "That thread's name.", COLUMN_STRING, get_culprit_name},
    {"culprit_dur", "How much it caused.", COLUMN_INTEGER, get_culprit_dur},
    {"holder_utid", "For a lock or an inversion, the thread that was waited for most.", COLUMN_INTEGER,
     get_holder_utid},
    {"holder_name", "That thread's name.", COLUMN_STRING, get_holder_name},
    {"holder_cause", "The cause of why in which the holders spent over half of that time, if there is one.",
     COLUMN_LABEL, get_holder_cause, .labels = cause_labels},
    {"running_dur", "For comparison, the time in which the thread ran and lost nothing.", COLUMN_INTEGER,
     get_running_dur},
    {"sleeps", "How often the thread went to sleep, for any reason.", COLUMN_INTEGER, get_sleeps},
    {"priority", "The priority with which it last ran, as in cpu_slices.priority.", COLUMN_INTEGER,
     get_priority},
};

const struct table time_lost_table = {
    .name = "time_lost",
    .description = "How much time did each thread lose to each kind of trouble? A wait for work is no loss.",
    .columns = columns,
    .column_count = COUNT_OF(columns),
    .relative_size = 1e-4,
    .source = &source,
    .is_report = true,
    .needs = {"sched_switch|mm_vmscan_direct_reclaim_begin|mm_vmscan_memcg_reclaim_begin|mm_compaction_begin|"
              "dma_fence_wait_start|contention_begin|sys_enter_futex",
              "sched_switch sched_waking|sched_wakeup"},
};
