#include "ext/primitives/sleeps.h"

const char *const lock_labels[] = {
    [CALL_KERNEL_LOCK] = "kernel", [CALL_MONITOR] = "monitor", [CALL_MUTEX] = "futex", NULL};

/* How soon one event must follow another to be taken for its effect. */
enum { RIGHT_AFTER = 1000000 };

/* Parts of the names of the kernel's functions. The first that a stack has decides. */
static const struct sign {
    const char *function;
    enum cause cause; /* CAUSE_UNKNOWN leaves it open */
    enum call call;
    const char *detail;
} signs[] = {
    {"mem_cgroup_handle_over_high", CAUSE_RECLAIM, CALL_COUNT, "memory.high"},
    {"try_to_free_mem_cgroup_pages", CAUSE_RECLAIM, CALL_COUNT, "memcg"},
    {"try_to_free_pages", CAUSE_RECLAIM, CALL_COUNT, "direct"},
    {"throttle_direct_reclaim", CAUSE_RECLAIM, CALL_COUNT, "direct"},
    {"try_to_compact_pages", CAUSE_COMPACTION, CALL_COUNT},
    {"fence_default_wait", CAUSE_FENCE, CALL_COUNT},
    {"fence_wait", CAUSE_FENCE, CALL_COUNT},
    {"i915_request_wait", CAUSE_FENCE, CALL_COUNT},
    {"futex_lock_pi", CAUSE_UNKNOWN, CALL_MUTEX},
    {"futex_wait", CAUSE_UNKNOWN, CALL_FUTEX},
    {"rwsem_down_", CAUSE_UNKNOWN, CALL_KERNEL_LOCK},
    {"percpu_rwsem_wait", CAUSE_UNKNOWN, CALL_KERNEL_LOCK},
    {"mutex_lock", CAUSE_UNKNOWN, CALL_KERNEL_LOCK},
    {"jbd2_log_wait_commit", CAUSE_UNKNOWN, CALL_SYNC},
    {"wait_transaction_locked", CAUSE_UNKNOWN, CALL_SYNC},
    {"vfs_fsync", CAUSE_UNKNOWN, CALL_SYNC},
    {"do_fsync", CAUSE_UNKNOWN, CALL_SYNC},
    {"", CAUSE_UNKNOWN, CALL_COUNT},
};

static string_id blocked_function_of(const struct state_row *state)
{
    return state->has_io_wait ? state->blocked_function : NO_STRING;
}

/* The stack, or else the one function that sched_blocked_reason gives. */
static const char *functions_of(const struct trace *trace, const struct state_row *state)
{
    struct span stack = stack_of_state(trace, (size_t)(state - trace->sched.states.items));
    return (stack.size ? stack : strings_text(&trace->strings, blocked_function_of(state))).at;
}

static const struct sign *sign_in(const char *functions)
{
    const struct sign *sign = *functions ? signs : &signs[COUNT_OF(signs) - 1];
    while (!strstr(functions, sign->function))
        sign++;
    return sign;
}

static enum call call_at(struct thread_history *thread, int64_t ts)
{
    enum call call = 0;
    for (int64_t end = ts; call < CALL_COUNT && !lane_at(&thread->calls[call], ts, &end);)
        call++;
    return call;
}

/* Whether an interrupt or a worker of the kernel ended the sleep, as they do for a timer or a disk. */
static bool was_woken_by_kernel(const struct history *history, const struct step *step)
{
    return step->wakeup &&
           (!step->wakeup->waker || history->threads.items[step->wakeup->waker].rests.rows.count);
}

/* The request whose completion came right before the wakeup, or NULL. */
static const struct disk_turn *ending_request(struct history *history, const struct state_row *sleep)
{
    struct lane *all = &history->completions;
    const struct disk_turn *last = lane_row(all, lane_seek(all, sleep->time.end) - 1);
    return last && last->time.end >= sleep->time.ts && sleep->time.end - last->time.end <= RIGHT_AFTER ? last
                                                                                                       : NULL;
}

/* The other thread whose requests had the disk for most of the sleep, going by a few evenly spread times. The
 * request that ended the sleep is the one waited for, whoever queued it. */
static row_id filler_of_disk(struct history *history, const struct state_row *sleep,
                             const struct disk_turn *ending)
{
    enum { SAMPLES = 9 };
    row_id users[SAMPLES];
    int64_t spacing = (sleep->time.end - sleep->time.ts) / SAMPLES;
    for (int i = 0; i < SAMPLES; i++) {
        int64_t ts = sleep->time.ts + i * spacing + spacing / 2, end = ts;
        const struct disk_turn *turn = lane_at(&history->disks.items[ending->disk], ts, &end);
        users[i] = turn && turn != ending && turn->utid != sleep->utid ? turn->utid : 0;
        int votes = 0;
        for (int j = 0; j <= i; j++)
            votes += users[j] == users[i];
        if (votes > SAMPLES / 2)
            return users[i];
    }
    return 0;
}

/* A thread that reclaimed and is still over memory.high sleeps on a timer. */
static bool follows_memcg_reclaim(const struct step *step)
{
    struct lane *stalls = &step->thread->stalls;
    const struct stall *last = lane_row(stalls, lane_seek(stalls, step->state->time.ts) - 1);
    const struct state_row *run = lane_row(&step->thread->states, step->place - 1);
    return last && last->cause == CAUSE_RECLAIM && strcmp(last->detail, "memcg") == 0 && run &&
           run->time.ts <= last->time.end && step->state->time.ts - last->time.end <= RIGHT_AFTER;
}

struct sleep explain_sleep(struct history *history, const struct step *step)
{
    const struct trace *trace = history->trace;
    const struct state_row *state = step->state;
    const struct sign *sign = sign_in(functions_of(trace, state));
    enum call call = call_at(step->thread, state->time.ts);
    struct sleep sleep = {CAUSE_SLEEP, call < sign->call ? call : sign->call};
    if (sign->cause)
        return (struct sleep){sign->cause, CALL_COUNT, sign->detail, .ends_chain = true};
    if (state->state != STATE_UNINTERRUPTIBLE)
        return sleep;

    /* To wait for the journal is to sync, and the journal itself only waits to get its blocks written. */
    if (sleep.call == CALL_COUNT &&
        (step->thread->is_journal || (step->waker && history->threads.items[step->waker].is_journal)))
        sleep.call = CALL_SYNC;

    /* Without a word from the kernel on what the sleep was, what came right before its end must tell. */
    bool may_guess = !state->has_io_wait && !is_lock(sleep.call) && was_woken_by_kernel(history, step);
    const struct disk_turn *ending = ending_request(history, state);
    /* Another thread's request can complete by chance just as a sleep for memory.high ends. */
    if (may_guess && ending && ending->utid && ending->utid != state->utid && follows_memcg_reclaim(step))
        ending = NULL;
    sleep.ends_chain =
        (state->has_io_wait && state->io_wait && !is_lock(sleep.call)) || (may_guess && ending);
    if (sleep.ends_chain || sleep.call == CALL_SYNC) {
        sleep.cause = CAUSE_DISK;
        sleep.inferred = !state->has_io_wait || !state->io_wait;
        sleep.detail = ending ? strings_text(&trace->strings, ending->device).at : NULL;
        sleep.culprit = ending ? filler_of_disk(history, state, ending) : 0;
    } else if (may_guess && follows_memcg_reclaim(step)) {
        sleep =
            (struct sleep){CAUSE_RECLAIM, CALL_COUNT, "memory.high", .inferred = true, .ends_chain = true};
    } else {
        sleep.cause = CAUSE_BLOCKED;
        sleep.detail =
            blocked_function_of(state) ? strings_text(&trace->strings, state->blocked_function).at : NULL;
    }
    return sleep;
}
