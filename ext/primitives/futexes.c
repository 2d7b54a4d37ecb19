/* Tells a futex that is a lock from one that a thread waits on for work.
 *
 * A thread that waited for a lock goes on to hold it, and so later wakes the same futex. It also always
 * expects the same value there, which says "taken". On a semaphore it expects 0, and on a condition variable
 * 0 or a count. */
#include "ext/primitives/history.h"
#include "parsers/families/syscall.h"

struct futex {
    int64_t value; /* that its first wait expected */
    size_t waits;
    bool has_other_values, is_woken_by_waiter;
};

struct futexes {
    const struct trace *trace;
    VEC(struct futex) all;
    struct map ids;     /* by address and process */
    struct map waiters; /* by id and thread */
};

static bool is_futex_call(const struct trace *trace, const struct slice *slice)
{
    return trace->kinds.kinds[slice->kind] == &system_call && slice_number(trace, slice, FUTEX_ADDRESS);
}

static struct map_key futex_key(const struct trace *trace, const struct slice *call)
{
    return (struct map_key){(uint64_t)slice_number(trace, call, FUTEX_ADDRESS),
                            (*ROW(trace->threads.all, call->utid))->upid};
}

/* False if memory ran out. */
static bool note_call(struct futexes *futexes, const struct slice *call)
{
    int64_t value = slice_number(futexes->trace, call, FUTEX_VALUE);
    row_id id = futexes->all.items ? map_get(&futexes->ids, futex_key(futexes->trace, call)) : 0;
    if (!futex_op_waits(slice_number(futexes->trace, call, FUTEX_OP))) {
        if (id && map_get(&futexes->waiters, (struct map_key){id, call->utid}))
            ROW(futexes->all, id)->is_woken_by_waiter = true;
        return true;
    }
    if (!id && !(VEC_PUSH(&futexes->all, (struct futex){value}) &&
                 map_put(&futexes->ids, futex_key(futexes->trace, call), id = (row_id)futexes->all.count)))
        return false;
    ROW(futexes->all, id)->waits++;
    ROW(futexes->all, id)->has_other_values |= value != ROW(futexes->all, id)->value;
    return map_put(&futexes->waiters, (struct map_key){id, call->utid}, 1);
}

static bool waits_for_lock(const struct futexes *futexes, const struct slice *wait)
{
    enum { COMMAND = 127, LOCK_PI = 6, LOCK_PI2 = 13, CONTENDED = 2 };
    int64_t command = slice_number(futexes->trace, wait, FUTEX_OP) & COMMAND;
    const struct futex *futex = ROW(futexes->all, map_get(&futexes->ids, futex_key(futexes->trace, wait)));
    /* One wait cannot tell a count from a constant, unless that is the usual one for a contended mutex. */
    bool says_taken = futex->value == CONTENDED || (futex->value && futex->waits > 1);
    return command == LOCK_PI || command == LOCK_PI2 ||
           (says_taken && !futex->has_other_values && futex->is_woken_by_waiter);
}

bool find_futex_waits(struct history *history, struct job *job)
{
    const struct trace *trace = history->trace;
    const struct slice *slices = trace->slices.rows.items;
    struct futexes futexes = {trace};
    bool ok = true;
    for (size_t i = 0; ok && i < trace->slices.rows.count; i++)
        ok = (!is_futex_call(trace, &slices[i]) || note_call(&futexes, &slices[i]) || job_no_memory(job)) &&
             job_continues_at(job, i);
    history->has_futexes = futexes.all.count;
    for (size_t i = 0; ok && history->has_futexes && i < trace->slices.rows.count; i++) {
        const struct slice *call = &slices[i];
        if (!is_futex_call(trace, call) || !futex_op_waits(slice_number(trace, call, FUTEX_OP)))
            continue;
        struct lane *calls = history->threads.items[call->utid].calls;
        ok = lane_add(&calls[waits_for_lock(&futexes, call) ? CALL_MUTEX : CALL_FUTEX], &call->time, job) &&
             job_continues_at(job, i);
    }
    VEC_FREE(&futexes.all);
    map_free(&futexes.ids);
    map_free(&futexes.waiters);
    return ok;
}
