#include "parsers/model/trace.h"

const struct row_type migrations = {sizeof(struct migration)};

ALWAYS_INLINE void end_state(struct trace *trace, struct thread *thread, int64_t ts, bool unfinished)
{
    if (!thread->state_row)
        return;
    struct state_row *row = ROW(trace->sched.states, thread->state_row);
    row->time.end = ts;
    row->unfinished = unfinished;
    thread->state_row = 0;
}

ALWAYS_INLINE struct state_row *add_state(struct trace *trace, row_id utid, int64_t ts,
                                          enum thread_state state)
{
    struct sched *sched = &trace->sched;
    struct state_row *row =
        row_order_note(&sched->state_order, sched->states.count, ts) ? VEC_ADD(&sched->states) : NULL;
    trace_check(trace, row);
    if (UNLIKELY(!row))
        return &sched->stand_in;
    *row = (struct state_row){.time = {ts, STILL_OPEN}, .utid = utid, .queue_cpu = NO_CPU, .state = state};
    return row;
}

/* Ends the thread's state at `ts`, and returns the new row for the caller to fill in. */
ALWAYS_INLINE struct state_row *enter_state(struct trace *trace, struct thread *thread, int64_t ts,
                                            enum thread_state state)
{
    end_state(trace, thread, ts, false);
    thread->state = state;
    struct state_row *row = add_state(trace, thread->utid, ts, state);
    if (LIKELY(row != &trace->sched.stand_in))
        thread->state_row = (row_id)trace->sched.states.count;
    return row;
}

/* The thread's state is known to have held until `ts` at most. */
static void lose_state(struct trace *trace, struct thread *thread, int64_t ts)
{
    if (!thread->state_row || thread->state == STATE_UNKNOWN)
        return;
    ts = later_of(ts, ROW(trace->sched.states, thread->state_row)->time.ts);
    end_state(trace, thread, ts, true);
    enter_state(trace, thread, ts, STATE_UNKNOWN);
}

static void leave_cpu(struct trace *trace, struct cpu *cpu, int64_t ts, string_id letters)
{
    if (cpu->slice) {
        struct cpu_slice *slice = ROW(trace->sched.cpu_slices, cpu->slice);
        slice->time.end = ts;
        slice->end_state = letters;
    }
    cpu->running->running_on = NULL;
    cpu->running = NULL;
    cpu->slice = 0;
}

void sched_lose_thread(struct trace *trace, struct thread *thread)
{
    slices_note_departure(trace, thread);
    leave_cpu(trace, thread->running_on, thread->last_ts, NO_STRING);
    lose_state(trace, thread, thread->last_ts);
}

static void note_death(struct thread *thread, int64_t ts)
{
    thread->dead = true;
    if (thread->end_ts == NO_TIME)
        thread->end_ts = ts;
}

static void switch_out(struct trace *trace, struct cpu *cpu, struct thread *prev, struct task_state state)
{
    if (cpu->running == prev)
        leave_cpu(trace, cpu, trace->now, state.letters);
    else if (prev->running_on)
        sched_lose_thread(trace, prev);
    else
        lose_state(trace, prev, 0); /* it came onto the CPU unseen */
    struct state_row *row = enter_state(trace, prev, trace->now, state.state);
    row->letters = state.letters;
    row->reason = state.state == STATE_RUNNABLE ? REASON_PREEMPTED : REASON_NONE;
    row->queue_cpu = prev->queue_cpu = cpu->number;
    prev->queued_ts = trace->now;
    if (state.state == STATE_UNINTERRUPTIBLE)
        prev->blocked_row = prev->state_row;
    if (state.state >= STATE_ZOMBIE)
        note_death(prev, trace->now);
}

static void wake(struct trace *trace, struct thread *thread, int64_t ts, struct wakeup wakeup)
{
    if (!thread->tid || thread->state == STATE_RUNNING || thread->state == STATE_RUNNABLE)
        return;
    struct state_row *row = enter_state(trace, thread, ts, STATE_RUNNABLE);
    row->reason = wakeup.reason;
    row->waker_context = wakeup.context;
    row->waker = wakeup.waker;
    row->queue_cpu = thread->queue_cpu = wakeup.target_cpu;
    thread->queued_ts = ts;
}

/* Across a gap, the thread may have run unseen. */
static void begin_first_wait(struct trace *trace, struct thread *thread)
{
    const struct gaps *gaps = &trace->gaps;
    if (!thread->state_row && thread->last_cpu == NO_CPU &&
        (!gaps->count || gaps->items[gaps->count - 1].noticed_ts < thread->waking_ts))
        wake(trace, thread, thread->waking_ts, thread->waking);
}

/* A waker may find its thread on the way to sleep, and wait for it to leave the CPU. Mostly the thread just
 * stays on instead. But if it left at once, and comes back with no other sign of a wakeup, it never slept. */
static void finish_early_waking(struct trace *trace, struct thread *thread)
{
    enum { LONGEST_WAY_TO_SLEEP = 100000000 }; /* a virtual CPU can stall for many milliseconds */
    if (thread->waking.reason == REASON_NEW) {
        begin_first_wait(trace, thread);
    } else if (thread->state > STATE_RUNNABLE && thread->state_row) {
        int64_t left_ts = ROW(trace->sched.states, thread->state_row)->time.ts;
        if (left_ts - thread->waking_ts <= LONGEST_WAY_TO_SLEEP)
            wake(trace, thread, left_ts, thread->waking);
    }
    thread->waking.reason = REASON_NONE;
}

/* A CPU tells of a loss only at its next event. Until then it may have run a thread that seems to be waiting
 * there. */
NEVER_INLINE void note_departed_wait(struct trace *trace, const struct thread *thread)
{
    /* A wakeup names the CPU that the thread last ran on, and then takes about this long to choose one. */
    enum { BRIEFEST_STAY = 200000 };
    struct cpu *cpu = thread->queue_cpu < trace->cpus.count ? trace->cpus.items[thread->queue_cpu] : NULL;
    if (!cpu || !thread->state_row || trace->now - thread->queued_ts < BRIEFEST_STAY)
        return;
    if (cpu->departed_since_ts != cpu->last_ts)
        cpu->departed_waits.count = 0;
    cpu->departed_since_ts = cpu->last_ts;
    trace_check(trace, VEC_PUSH(&cpu->departed_waits, thread->state_row));
}

/* Those that are still open are left to the rule for all states. */
static void cut_departed_waits(struct trace *trace, struct cpu *cpu)
{
    struct sched *sched = &trace->sched;
    for (size_t i = 0; cpu->departed_since_ts == cpu->last_ts && i < cpu->departed_waits.count; i++) {
        struct state_row *wait = ROW(sched->states, cpu->departed_waits.items[i]);
        struct interval unknown = {later_of(wait->time.ts, cpu->last_ts), wait->time.end};
        if (wait->unfinished || unknown.end == STILL_OPEN || unknown.end <= unknown.ts)
            continue;
        wait->time.end = unknown.ts;
        wait->unfinished = true;
        row_id utid = wait->utid;
        add_state(trace, utid, unknown.ts, STATE_UNKNOWN)->time.end = unknown.end;
    }
    cpu->departed_waits.count = 0;
}

static void switch_in(struct trace *trace, struct cpu *cpu, struct thread *next, int16_t priority)
{
    struct sched *sched = &trace->sched;
    if (next->running_on)
        sched_lose_thread(trace, next);
    if (next->waking.reason)
        finish_early_waking(trace, next);
    if (UNLIKELY(next->queue_cpu != cpu->number) && next->state == STATE_RUNNABLE)
        note_departed_wait(trace, next);
    struct cpu_slice *slice = VEC_ADD(&sched->cpu_slices);
    if (trace_check(trace, slice)) {
        *slice = (struct cpu_slice){
            {trace->now, STILL_OPEN}, next->utid, next->name, NO_STRING, cpu->number, priority};
        cpu->slice = (row_id)sched->cpu_slices.count;
    }
    enter_state(trace, next, trace->now, STATE_RUNNING)->cpu = cpu->number;
    cpu->running = next;
    next->running_on = cpu;
    next->last_cpu = cpu->number;
    next->last_ts = trace->now;
}

void sched_switch(struct trace *trace, struct cpu *cpu, struct thread *prev, struct task_state state,
                  struct thread *next, int16_t priority)
{
    if (cpu->running && cpu->running != prev)
        sched_lose_thread(trace, cpu->running);
    if (prev->tid)
        switch_out(trace, cpu, prev, state);
    if (next->tid)
        switch_in(trace, cpu, next, priority);
    else
        cpu->idle_ts = trace->now;
    cpu->previous = prev;
    cpu->task = next;
}

void sched_come_on(struct trace *trace, struct cpu *cpu, struct thread *thread)
{
    if (!cpu) {
        if (thread->state != STATE_RUNNING)
            enter_state(trace, thread, trace->now, STATE_RUNNING)->cpu = NO_CPU;
        return;
    }
    if (cpu->running)
        sched_lose_thread(trace, cpu->running);
    switch_in(trace, cpu, thread, UNKNOWN_PRIORITY);
}

void sched_go_off(struct trace *trace, struct cpu *cpu, struct thread *thread, struct task_state state)
{
    if (cpu || (cpu = thread->running_on)) {
        switch_out(trace, cpu, thread, state);
        return;
    }
    struct state_row *row = enter_state(trace, thread, trace->now, state.state);
    row->letters = state.letters;
    row->reason = state.state == STATE_RUNNABLE ? REASON_PREEMPTED : REASON_NONE;
}

void sched_correct_switch(struct trace *trace, row_id state_row, row_id cpu_slice, struct task_state state)
{
    struct state_row *row = ROW(trace->sched.states, state_row);
    row->state = state.state;
    row->letters = state.letters;
    row->reason = state.state == STATE_RUNNABLE ? REASON_PREEMPTED : REASON_NONE;
    if (cpu_slice)
        ROW(trace->sched.cpu_slices, cpu_slice)->end_state = state.letters;
    struct thread *thread = row->utid ? *ROW(trace->threads.all, row->utid) : NULL;
    if (thread && thread->state_row == state_row)
        thread->state = state.state;
    if (thread && state.state >= STATE_ZOMBIE && row->time.ts >= thread->last_ts) {
        note_death(thread, row->time.ts);
        row->unfinished = false;
    }
}

static void change_queue(struct trace *trace, struct thread *thread, uint16_t cpu)
{
    if (LIKELY(thread->queue_cpu == cpu) || thread->state != STATE_RUNNABLE)
        return;
    note_departed_wait(trace, thread);
    thread->queue_cpu = cpu;
    thread->queued_ts = trace->now;
}

/* Only a thread that has run and slept again can be woken twice. If that was on a CPU that has no event yet,
 * the CPU's oldest events are missing. */
NEVER_INLINE void note_second_wakeup(struct trace *trace, struct thread *thread, uint16_t last_cpu)
{
    enum { LONGEST_WAKEUP = 1000000 }; /* from its sched_waking to its sched_wakeup */
    const struct state_row *wait = thread->state_row ? ROW(trace->sched.states, thread->state_row) : NULL;
    if (!wait || wait->reason == REASON_PREEMPTED || trace->now - wait->time.ts < LONGEST_WAKEUP ||
        last_cpu == NO_CPU || !trace->sched.cpu_slices.count)
        return;
    struct cpu *cpu = trace_cpu(trace, last_cpu);
    if (cpu && cpu->first_ts == NO_TIME) {
        cpu->worked_unseen = true;
        lose_state(trace, thread, 0);
    }
}

void sched_born(struct trace *trace, struct thread *thread, const struct thread *parent)
{
    thread->waking = (struct wakeup){parent->tid > 0 ? parent->utid : 0, NO_CPU, CONTEXT_TASK, REASON_NEW};
    thread->waking_ts = trace->now;
}

void sched_waking(struct trace *trace, struct thread *thread, struct wakeup wakeup)
{
    if (UNLIKELY(thread->state == STATE_RUNNABLE))
        note_second_wakeup(trace, thread, wakeup.target_cpu);
    wake(trace, thread, trace->now, wakeup);
    thread->waking = wakeup;
    thread->waking_ts = trace->now;
}

void sched_woken(struct trace *trace, struct thread *thread, struct wakeup wakeup)
{
    trace->sched.traces_new_wakeups |= wakeup.reason == REASON_NEW;
    if (UNLIKELY(thread->state == STATE_RUNNABLE && !thread->waking.reason))
        note_second_wakeup(trace, thread, thread->queue_cpu);
    thread->waking.reason = REASON_NONE;
    wake(trace, thread, trace->now, wakeup);
    /* The CPU is chosen after the wakeup begins. */
    if (thread->state == STATE_RUNNABLE && thread->state_row && wakeup.target_cpu != NO_CPU) {
        ROW(trace->sched.states, thread->state_row)->queue_cpu = wakeup.target_cpu;
        change_queue(trace, thread, wakeup.target_cpu);
    }
}

void sched_migrate(struct trace *trace, struct thread *thread, uint16_t orig_cpu, uint16_t dest_cpu)
{
    change_queue(trace, thread, dest_cpu);
    struct migration *row = row_set_add(trace, &migrations);
    if (row)
        *row = (struct migration){trace->now, thread->utid, orig_cpu, dest_cpu};
}

void sched_explain_block(struct trace *trace, const struct thread *thread, bool io_wait, string_id function)
{
    if (!thread->blocked_row)
        return;
    struct state_row *row = ROW(trace->sched.states, thread->blocked_row);
    row->has_io_wait = true;
    row->io_wait = io_wait;
    row->blocked_function = function;
}

void sched_thread_gone(struct trace *trace, struct thread *thread)
{
    if (thread->running_on)
        sched_lose_thread(trace, thread);
    end_state(trace, thread, trace->now, !thread->dead);
    thread->dead = true;
}

void sched_gap(struct trace *trace, struct cpu *cpu)
{
    struct sched *sched = &trace->sched;
    if (cpu->running)
        sched_lose_thread(trace, cpu->running);
    cut_departed_waits(trace, cpu);
    /* Any thread that is off the CPUs may have run on this one meanwhile. */
    for (size_t count = sched->states.count; sched->states_before_gap < count; sched->states_before_gap++) {
        const struct state_row *row = &sched->states.items[sched->states_before_gap];
        if (row->time.end == STILL_OPEN && row->utid && row->state != STATE_RUNNING &&
            row->state < STATE_ZOMBIE)
            lose_state(trace, *ROW(trace->threads.all, row->utid), cpu->last_ts);
    }
}

void sched_finish(struct trace *trace)
{
    struct sched *sched = &trace->sched;
    for (size_t i = 0; i < trace->threads.all.count; i++) {
        struct thread *thread = trace->threads.all.items[i];
        if (thread->running_on)
            leave_cpu(trace, thread->running_on, trace->now, NO_STRING);
        if (thread->waking.reason == REASON_NEW && !thread->dead && sched->cpu_slices.count &&
            !sched->traces_new_wakeups)
            begin_first_wait(trace, thread);
        end_state(trace, thread, trace->now, true);
    }
    trace_check(trace, sort_with_stacks(&sched->state_order, sched->states.items, sched->states.count,
                                        sizeof(struct state_row), &trace->stacks.of_states));
}

void sched_free(struct sched *sched)
{
    VEC_FREE(&sched->cpu_slices);
    VEC_FREE(&sched->states);
    VEC_FREE(&sched->state_order.late);
}
