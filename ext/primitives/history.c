#include "ext/primitives/history.h"

#include "ext/query/row_sources.h"
#include "parsers/base/sort.h"
#include "parsers/families/block.h"

#include <stdlib.h>

const char *const cause_labels[CAUSE_COUNT + 1] = {
    [CAUSE_UNKNOWN] = "unknown",       [CAUSE_RUNNING] = "running",     [CAUSE_SLEEP] = "sleep",
    [CAUSE_BLOCKED] = "blocked",       [CAUSE_STOPPED] = "stopped",     [CAUSE_CPU] = "cpu",
    [CAUSE_THROTTLED] = "throttled",   [CAUSE_INTERRUPT] = "interrupt", [CAUSE_RECLAIM] = "reclaim",
    [CAUSE_COMPACTION] = "compaction", [CAUSE_DISK] = "disk",           [CAUSE_FENCE] = "fence",
};

/* Adds a copy of a row that the trace does not have. */
static bool add_copy(struct history *history, struct lane *lane, const void *row, size_t size,
                     struct job *job)
{
    void *copy = arena_alloc(&history->rows, size);
    return copy ? lane_add(lane, memcpy(copy, row, size), job) : job_no_memory(job);
}

/* Kernels before 4.14 have no Idle state, and the threads that serve interrupts never use it. */
static bool rests_asleep(const struct thread *thread)
{
    static const char *const names[] = {"kworker/", "ksoftirqd/", "ktimers/", "irq/"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (span_starts_with(thread->name_text, span_of(names[i])))
            return true;
    }
    return false;
}

static bool add_scheduling(struct history *history, struct job *job)
{
    const struct trace *trace = history->trace;
    bool ok = true;
    for (row_id utid = 1; utid < history->threads.count; utid++) {
        const struct thread *thread = *ROW(trace->threads.all, utid);
        history->threads.items[utid].rests_asleep = rests_asleep(thread);
        history->threads.items[utid].is_journal = span_starts_with(thread->name_text, SPAN("jbd2/"));
    }
    for (size_t i = 0; ok && i < trace->sched.states.count; i++) {
        const struct state_row *state = &trace->sched.states.items[i];
        struct thread_history *thread = &history->threads.items[state->utid];
        bool rests = state->state == STATE_IDLE || (state->state == STATE_SLEEPING && thread->rests_asleep);
        ok = lane_add(&thread->states, &state->time, job) &&
             (!rests || lane_add(&thread->rests, &state->time, job)) && job_continues_at(job, i);
    }
    for (size_t i = 0; ok && i < trace->sched.cpu_slices.count; i++) {
        const struct cpu_slice *stay = &trace->sched.cpu_slices.items[i];
        ok = lane_add(&history->cpus.items[stay->cpu].stays, &stay->time, job) && job_continues_at(job, i);
    }
    for (size_t i = 0; ok && i < trace->interrupts.rows.count; i++) {
        const struct irq_slice *irq = &trace->interrupts.rows.items[i];
        ok = (irq->unfinished || lane_add(&history->cpus.items[irq->cpu].interrupts, &irq->time, job)) &&
             job_continues_at(job, i);
    }
    struct row_set moves = row_set_of(trace, &migrations);
    for (size_t i = 0; ok && i < moves.count; i++) {
        const struct migration *row = (const struct migration *)moves.items + i;
        struct move move = {{row->ts, row->ts}, row->orig_cpu, row->dest_cpu};
        ok = add_copy(history, &history->threads.items[row->utid].moves, &move, sizeof move, job);
    }
    return ok;
}

/* What the slices of a category mean here. A stall without a detail has its name for one. */
static const struct meaning {
    const char *category;
    enum { NOTHING, STALL, CALL, MARKER, BINDER } role;
    int which; /* the cause of a stall, or the call */
    const char *detail;
} meanings[] = {
    {"memreclaim", STALL, CAUSE_RECLAIM, "direct"},
    {"memcg_reclaim", STALL, CAUSE_RECLAIM, "memcg"},
    {"node_reclaim", STALL, CAUSE_RECLAIM, "node"},
    {"compaction", STALL, CAUSE_COMPACTION},
    {"fence_wait", STALL, CAUSE_FENCE},
    {"lock", CALL, CALL_KERNEL_LOCK},
    {"ext4", CALL, CALL_SYNC},
    {"f2fs", CALL, CALL_SYNC},
    {"marker", MARKER, CALL_MONITOR},
    {"binder", BINDER, CALL_BINDER},
    {NULL, NOTHING},
};

/* kswapd's times awake have the category of direct reclaim, but hold nobody up. */
static bool is_stall(const struct trace *trace, const struct slice *slice, const struct meaning *meaning)
{
    return meaning->role == STALL &&
           (strcmp(meaning->category, "memreclaim") != 0 ||
            span_equals(strings_text(&trace->strings, slice->name), SPAN("direct reclaim")));
}

/* A marker without its end may have lost it, and would then hold all that follows. */
static bool is_call(const struct trace *trace, const struct slice *slice, const struct meaning *meaning)
{
    struct span name = strings_text(&trace->strings, slice->name);
    if (meaning->role == MARKER)
        return !slice->unfinished && (span_starts_with(name, SPAN("monitor contention with owner ")) ||
                                      span_starts_with(name, SPAN("Lock contention on ")));
    return meaning->role == CALL || (meaning->role == BINDER && span_equals(name, SPAN("call")));
}

static bool add_slices(struct history *history, const struct slice *slices, size_t count, struct job *job)
{
    const struct trace *trace = history->trace;
    const struct meaning *of_kind[MAX_SLICE_KINDS];
    for (size_t kind = 0; kind < trace->kinds.count; kind++) {
        for (of_kind[kind] = meanings; of_kind[kind]->category; of_kind[kind]++) {
            if (strcmp(of_kind[kind]->category, trace->kinds.kinds[kind]->category) == 0)
                break;
        }
    }
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        const struct slice *slice = &slices[i];
        const struct meaning *meaning = of_kind[slice->kind];
        struct thread_history *thread = &history->threads.items[slice->utid];
        if (is_stall(trace, slice, meaning)) {
            bool is_named = meaning->which == CAUSE_FENCE && slice->name;
            struct stall stall = {slice->time, slice,
                                  is_named ? strings_text(&trace->strings, slice->name).at : meaning->detail,
                                  meaning->which};
            ok = add_copy(history, &thread->stalls, &stall, sizeof stall, job);
        } else if (meaning->role && is_call(trace, slice, meaning)) {
            ok = lane_add(&thread->calls[meaning->which], &slice->time, job);
        }
        ok = ok && job_continues_at(job, i);
    }
    return ok;
}

static int64_t end_of_slice(const void *slices, size_t position)
{
    return ((const struct slice *)slices)[position].time.end;
}

static bool add_disk_turn(struct history *history, struct map *disk_numbers, struct disk_turn turn,
                          struct job *job)
{
    struct map_key key = {turn.device};
    if (!map_get(disk_numbers, key) && !(VEC_EXTEND(&history->disks, history->disks.count + 1) &&
                                         map_put(disk_numbers, key, (uint32_t)history->disks.count)))
        return job_no_memory(job);
    turn.disk = map_get(disk_numbers, key) - 1;
    struct lane *disk = &history->disks.items[turn.disk];
    const struct interval *last = lane_row(disk, disk->rows.count - 1);
    turn.time.ts = later_of(turn.time.ts, last ? last->end : 0);
    return add_copy(history, disk, &turn, sizeof turn, job) &&
           (VEC_PUSH(&history->completions.rows, disk->rows.items[disk->rows.count - 1]) ||
            job_no_memory(job));
}

static bool add_disks(struct history *history, struct job *job)
{
    const struct trace *trace = history->trace;
    const struct slice *slices = trace->async.rows.items;
    VEC(uint32_t) order = {0};
    struct map disk_numbers = {0};
    bool ok = true;
    for (uint32_t i = 0; ok && i < trace->async.rows.count; i++) {
        if (trace->kinds.kinds[slices[i].kind] == &block_request && !slices[i].unfinished)
            ok = VEC_PUSH(&order, i) || job_no_memory(job);
    }
    ok = ok && (!order.count || sort_positions_again(order.items, order.count, end_of_slice, slices, job));
    for (size_t i = 0; ok && i < order.count; i++) {
        const struct slice *request = &slices[order.items[i]];
        struct disk_turn turn = {request->time, (row_id)slice_number(trace, request, BLOCK_QUEUED_BY),
                                 request->track};
        ok = add_disk_turn(history, &disk_numbers, turn, job) && job_continues_at(job, i);
    }
    VEC_FREE(&order);
    map_free(&disk_numbers);
    return ok;
}

static bool make_history(struct request *request, void *made, size_t *bytes)
{
    struct history *history = made;
    struct job *job = &request->job;
    const struct trace *trace = history->trace = request->contents.trace;
    history->throttled = calloc(trace->sched.states.count + 1, sizeof(bool));
    if (!history->throttled || !VEC_EXTEND(&history->threads, trace->threads.all.count + 1) ||
        !VEC_EXTEND(&history->cpus, trace->cpus.count + 1))
        return job_no_memory(job);
    bool ok = add_scheduling(history, job) &&
              add_slices(history, trace->slices.rows.items, trace->slices.rows.count, job) &&
              add_slices(history, trace->async.rows.items, trace->async.rows.count, job) &&
              add_disks(history, job) && find_futex_waits(history, job) && find_throttling(history, job);
    size_t rows = trace->sched.states.count + trace->sched.cpu_slices.count + trace->interrupts.rows.count;
    *bytes = rows * sizeof(void *) + VEC_BYTES(&history->threads) + history->rows.bytes;
    return ok;
}

static void release_history(void *made)
{
    struct history *history = made;
    for (size_t i = 0; i < history->threads.count; i++) {
        struct thread_history *thread = &history->threads.items[i];
        VEC_FREE(&thread->states.rows);
        VEC_FREE(&thread->stalls.rows);
        VEC_FREE(&thread->moves.rows);
        VEC_FREE(&thread->rests.rows);
        for (int call = 0; call < CALL_COUNT; call++)
            VEC_FREE(&thread->calls[call].rows);
    }
    for (size_t i = 0; i < history->cpus.count; i++) {
        VEC_FREE(&history->cpus.items[i].stays.rows);
        VEC_FREE(&history->cpus.items[i].interrupts.rows);
    }
    for (size_t i = 0; i < history->disks.count; i++)
        VEC_FREE(&history->disks.items[i].rows);
    VEC_FREE(&history->threads);
    VEC_FREE(&history->cpus);
    VEC_FREE(&history->disks);
    VEC_FREE(&history->completions.rows);
    free(history->throttled);
    arena_free(&history->rows);
}

struct history *history_of(struct request *request)
{
    static const struct recipe recipe = {sizeof(struct history), make_history, release_history};
    return made_from_trace(request, &recipe);
}

uint16_t queue_at(struct thread_history *thread, size_t place, int64_t ts, int64_t *end)
{
    const struct state_row *state = lane_row(&thread->states, place);
    const struct state_row *next = lane_row(&thread->states, place + 1);
    size_t moves_before = lane_seek(&thread->moves, ts);
    const struct move *move = lane_row(&thread->moves, moves_before);
    if (move && move->time.ts <= state->time.end) {
        end_by(end, move->time.ts);
        return move->orig_cpu;
    }
    if (next && next->state == STATE_RUNNING)
        return (uint16_t)next->cpu;
    move = lane_row(&thread->moves, moves_before - 1);
    return move && move->time.ts >= state->time.ts ? move->dest_cpu : state->queue_cpu;
}

struct cpu_turn cpu_turn_at(struct history *history, uint16_t cpu, int64_t ts)
{
    if (cpu >= history->cpus.count)
        return (struct cpu_turn){{INT64_MIN, INT64_MAX}};
    struct lane *stays = &history->cpus.items[cpu].stays;
    size_t place = lane_seek(stays, ts);
    const struct cpu_slice *stay = lane_row(stays, place), *last = lane_row(stays, place - 1);
    if (stay && stay->time.ts <= ts)
        return (struct cpu_turn){stay->time, stay};
    return (struct cpu_turn){{last ? last->time.end : INT64_MIN, stay ? stay->time.ts : INT64_MAX},
                             .is_idle = last && last->end_state};
}

int priority_near(struct history *history, const struct thread_history *thread, size_t place)
{
    const struct state_row *run = lane_row(&thread->states, place + 1);
    if (!run || run->state != STATE_RUNNING)
        run = lane_row(&thread->states, place - 1);
    if (!run || run->state != STATE_RUNNING)
        return UNKNOWN_PRIORITY;
    /* A stay that took no time is the last that has ended by then. */
    struct lane *stays = &history->cpus.items[run->cpu].stays;
    const struct cpu_slice *stay =
        lane_row(stays, lane_seek(stays, run->time.ts) - (run->time.end == run->time.ts));
    return stay && stay->utid == run->utid ? stay->priority : UNKNOWN_PRIORITY;
}
