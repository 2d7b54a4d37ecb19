#include "ext/query/index.h"
#include "ext/query/row_sources.h"
#include "ext/registry.h"
#include "ext/tables/common.h"

/* Equal timestamps or lost events can make threads seem to wake each other in a circle. */
enum { MAX_CHAIN = 1000 };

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

/* A thread whose time is being explained up to `end`. */
struct link {
    row_id utid;
    size_t next, last; /* what is left of its states, as places in the index */
    int64_t end;
    enum thread_state state; /* of the row that the next link explains */
};

struct walk {
    const struct contents *states;
    const struct index *by_thread;
    struct result *result;
    VEC(struct link) chain;
    int64_t now; /* all before it has been explained */
};

static const struct state_row *state_at(const struct walk *walk, size_t place)
{
    return contents_row(walk->states, index_row(walk->by_thread, place));
}

static void add_part(struct walk *walk, size_t depth, int64_t end, enum thread_state state,
                     enum irq_context context)
{
    if (end <= walk->now)
        return;
    struct result *result = walk->result;
    const struct thread *thread = thread_of(walk->states, walk->chain.items[depth].utid);
    result_add(result, walk->now);
    result_add(result, end - walk->now);
    result_add(result, end);
    result_add(result, (int64_t)depth);
    result_add(result, id_key(walk->chain.items[depth].utid));
    result_add(result, tid_key(thread));
    result_add_text(result, thread && thread->name ? thread->name_text : (struct span){0});
    result_add_text(result, span_of(state_labels[state]));
    result_add_text(result, context ? span_of(context_labels[context_key(context)]) : (struct span){0});
    walk->now = end;
}

static void add_link(struct walk *walk, row_id utid, int64_t end)
{
    size_t group, group_end;
    int64_t key = id_key(utid);
    index_find(walk->by_thread, walk->states, &key, 1, &group, &group_end);
    struct link link = {utid, walk->by_thread->group_starts.items[group],
                        walk->by_thread->group_starts.items[group_end], end};
    for (size_t high = link.last; link.next < high;) {
        size_t middle = link.next + (high - link.next) / 2;
        if (state_at(walk, middle)->time.end <= walk->now)
            link.next = middle + 1;
        else
            high = middle;
    }
    walk->result->failed |= !VEC_PUSH(&walk->chain, link);
}

/* Where nothing is known of a thread, the time stays with the one that waited for it. */
static void add_unexplained(struct walk *walk, size_t depth, int64_t end)
{
    add_part(walk, depth ? depth - 1 : 0, end, depth ? walk->chain.items[depth - 1].state : STATE_UNKNOWN,
             CONTEXT_UNKNOWN);
}

static void take_step(struct walk *walk)
{
    size_t depth = walk->chain.count - 1;
    struct link *link = &walk->chain.items[depth];
    if (link->next == link->last || state_at(walk, link->next)->time.ts >= link->end) {
        add_unexplained(walk, depth, link->end);
        walk->chain.count--;
        return;
    }
    const struct state_row *row = state_at(walk, link->next++);
    const struct state_row *after = link->next < link->last ? state_at(walk, link->next) : NULL;
    int64_t end = row->time.end < link->end ? row->time.end : link->end;
    bool woken = row->state > STATE_RUNNABLE && after && after->reason == REASON_WAKEUP;
    add_unexplained(walk, depth, row->time.ts);
    link->state = row->state;
    if (woken && after->waker && after->waker != link->utid && depth < MAX_CHAIN && end > walk->now)
        add_link(walk, after->waker, end);
    else
        add_part(walk, depth, end, row->state, woken ? after->waker_context : CONTEXT_UNKNOWN);
}

static bool list_path(struct request *request, struct result *result)
{
    const struct contents *contents = &request->contents;
    struct job *job = &request->job;
    int64_t slice_id;
    if (!request_integer(request, 0, &slice_id) || slice_id < 1 ||
        (uint64_t)slice_id > contents->trace->slices.rows.count)
        return true;
    const struct slice *slice = ROW(contents->trace->slices.rows, slice_id);
    struct contents states = contents_of_table(contents, &thread_states_table);
    struct index_keys keys = {{{(uint16_t)table_find_column(&thread_states_table, SPAN("utid"))}}, 1};
    struct index *by_thread = index_acquire(&states, &keys, job);
    if (!by_thread)
        return false;
    struct walk walk = {&states, by_thread, result, .now = slice->time.ts};
    add_link(&walk, slice->utid, slice->time.end);
    for (size_t steps = 1; walk.chain.count && !result->failed && (steps % 4096 || job_continues(job));
         steps++)
        take_step(&walk);
    VEC_FREE(&walk.chain);
    by_thread->derived.users--;
    return job->status == JOB_OK;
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
    .needs = {"sched_switch sched_waking|sched_wakeup|sched_wakeup_new "
              "tracing_mark_write|thread_slices"},
};
