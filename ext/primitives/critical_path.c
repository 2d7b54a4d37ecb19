/* The chain of wakers under a slice, with each thread's plain state. */
#include "ext/primitives/wakers.h"
#include "ext/query/row_sources.h"
#include "ext/tables/common.h"

static const struct column columns[] = {
    RESULT_TIME(0, "ts", "When this part began.", SPREAD_BROAD),
    RESULT_INTEGER(1, "dur", "How long it lasted. The parts add up to the slice's dur.", SPREAD_BROAD),
    RESULT_TIME(2, "end_ts", "ts + dur.", SPREAD_BROAD),
    RESULT_INTEGER(3, "depth", "0 for the slice's thread, 1 for its waker, and so on.", SPREAD_BROAD),
    RESULT_INTEGER(4, "utid", "The thread that held things up, as in threads.utid.", SPREAD_BROAD),
    RESULT_INTEGER(5, "tid", "Its number.", SPREAD_BROAD),
    RESULT_TEXT(6, "thread_name", "Its last known name.", SPREAD_BROAD),
    RESULT_TEXT(7, "state", "What it was doing, as in thread_states.state.", SPREAD_BROAD),
    RESULT_TEXT(8, "waker_context", "For a sleep that ends the chain, what woke it: hardirq or softirq.",
                SPREAD_BROAD),
};

static void add_part(const struct contents *contents, const struct waker_chain *chain, struct step step,
                     int64_t ts, struct result *result)
{
    /* Where nothing is known of a thread, the time stays with the one that waited for it. */
    size_t depth = chain->depth;
    const struct state_row *state = step.state || !depth ? step.state : chain->links[depth--].sleep;
    const struct thread *thread = thread_of(contents, chain->links[depth].utid);
    enum irq_context context =
        step.wakeup && !step.wakeup->waker ? step.wakeup->waker_context : CONTEXT_UNKNOWN;
    result_add(result, ts);
    result_add(result, step.end - ts);
    result_add(result, step.end);
    result_add(result, (int64_t)depth);
    result_add(result, id_key(chain->links[depth].utid));
    result_add(result, tid_key(thread));
    result_add_text(result, thread && thread->name ? thread->name_text : (struct span){0});
    result_add_text(result, span_of(state_labels[state ? state->state : STATE_UNKNOWN]));
    result_add_text(result, context ? span_of(context_labels[context_key(context)]) : (struct span){0});
}

static bool list_path(struct request *request, struct result *result)
{
    const struct trace *trace = request->contents.trace;
    int64_t slice_id;
    if (!request_integer(request, 0, &slice_id) || slice_id < 1 ||
        (uint64_t)slice_id > trace->slices.rows.count)
        return true;
    const struct slice *slice = ROW(trace->slices.rows, slice_id);
    struct history *history = history_of(request);
    if (!history)
        return false;
    struct waker_chain chain;
    wakers_start(&chain, history, slice->utid, slice->time.end);
    size_t steps = 0;
    for (int64_t now = slice->time.ts; now < slice->time.end && job_continues_at(&request->job, steps++);) {
        struct step step = wakers_look(&chain, now);
        if (step.waker && !step.is_tangled) {
            wakers_follow(&chain, &step);
        } else {
            add_part(&request->contents, &chain, step, now, result);
            now = step.end;
        }
    }
    return request->job.status == JOB_OK;
}

const struct table critical_path_table = {
    .name = "critical_path",
    .description = "For a slice, the chain of wakers that its thread waited on. A wakeup from an interrupt "
                   "ends the chain.",
    .columns = columns,
    .column_count = COUNT_OF(columns),
    .relative_size = 1e-7,
    .list_rows = list_path,
    .source = &fresh_rows,
    .arguments = {{"slice_id", "INTEGER"}},
    .example = "42",
    .needs = {"sched_switch sched_waking|sched_wakeup|sched_wakeup_new tracing_mark_write|thread_slices"},
};
