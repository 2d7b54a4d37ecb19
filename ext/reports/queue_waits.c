#include "ext/reports/queue_waits.h"

#include <stdlib.h>

struct queued_thread {
    row_id migration; /* its first that is not yet behind us */
    row_id wait;      /* the last of its latest state, if its next state may tell where that was */
};

struct sweep {
    const struct migration *migrations;
    row_id *next_migration; /* of the same thread, by id */
    struct queued_thread *threads;
    struct row_list *waits;
    struct job *job;
};

/* The id of the new wait; 0 if there is none. */
static row_id add_wait(struct sweep *sweep, struct queue_wait wait)
{
    struct queue_wait *row = wait.time.end > wait.time.ts ? row_list_add(sweep->waits, sweep->job) : NULL;
    if (row)
        *row = wait;
    return row ? (row_id)sweep->waits->count : 0;
}

static row_id split_state(struct sweep *sweep, const struct state_row *state, row_id state_id)
{
    struct queue_wait rest = {state->time, state->utid, state_id, .cpu = state->queue_cpu};
    row_id *next = &sweep->threads[state->utid].migration;
    for (; *next && sweep_continues(sweep->job, *next); *next = sweep->next_migration[*next]) {
        const struct migration *move = &sweep->migrations[*next - 1];
        if (move->ts > state->time.end)
            break;
        if (move->ts < state->time.ts)
            continue;
        add_wait(sweep,
                 (struct queue_wait){{rest.time.ts, move->ts}, rest.utid, state_id, .cpu = move->orig_cpu});
        rest.time.ts = move->ts;
        rest.cpu = move->dest_cpu;
    }
    return add_wait(sweep, rest);
}

void find_queue_waits(const struct trace *trace, struct row_list *waits, struct job *job)
{
    struct row_set moves = row_set_of(trace, &migrations);
    struct sweep sweep = {moves.items, calloc(moves.count + 1, sizeof(row_id)),
                          array_by_utid(trace, sizeof *sweep.threads, job), waits, job};
    sweep_check(job, sweep.next_migration);
    for (row_id id = (row_id)moves.count; id && sweep_continues(job, id); id--) {
        struct queued_thread *thread = &sweep.threads[sweep.migrations[id - 1].utid];
        sweep.next_migration[id] = thread->migration;
        thread->migration = id;
    }
    for (row_id id = 1; id <= trace->sched.states.count && sweep_continues(job, id); id++) {
        const struct state_row *state = ROW(trace->sched.states, id);
        struct queued_thread *thread = &sweep.threads[state->utid];
        if (thread->wait && state->state == STATE_RUNNING)
            ((struct queue_wait *)row_list_at(waits, thread->wait - 1))->cpu = (uint16_t)state->cpu;
        thread->wait = state->state == STATE_RUNNABLE ? split_state(&sweep, state, id) : 0;
    }
    free(sweep.next_migration);
    free(sweep.threads);
}
