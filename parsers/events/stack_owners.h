/* Gives each call stack to the event that it belongs to, and to the rows which that event began.
 *
 * perf's events bring their own. ftrace writes a stack as an entry of its own, a little after the event and
 * on the same CPU, so in a trace that has such entries each CPU's latest events are remembered. */
#ifndef FTRACE_EVENTS_STACK_OWNERS_H
#define FTRACE_EVENTS_STACK_OWNERS_H

#include "parsers/events/event.h"
#include "parsers/model/trace.h"

struct row_counts {
    uint32_t slices, async, states;
};

static inline struct row_counts count_rows(const struct trace *trace)
{
    return (struct row_counts){(uint32_t)trace->slices.rows.count, (uint32_t)trace->async.rows.count,
                               (uint32_t)trace->sched.states.count};
}

struct stack_owner {
    uint64_t locator;
    uint64_t number; /* among the trace's events, from 1 */
    const struct schema *schema;
    row_id utid;
    struct row_counts before, after; /* it was handled */
};

enum { OWNER_SLOTS = 16, CONTEXT_SLOTS = 8 };

struct cpu_owners {
    /* By their interrupt context and the first word of their names, so that neither an interrupt nor a run of
     * other events displaces one that still awaits its stack. */
    struct stack_owner latest[CONTEXT_SLOTS][OWNER_SLOTS];
    struct latest_entry {
        uint64_t number;
        struct stack_owner owner; /* its number is 0 if the entry went to none */
        size_t position;          /* in `of_events` */
        bool is_of_kernel;        /* so the user's stack may follow */
    } entries[CONTEXT_SLOTS];     /* by context */
};

/* A zeroed one is empty. */
struct stack_owners {
    bool expects_entries;
    VEC(struct cpu_owners *) by_cpu;
    struct buffer joined;
};

bool may_have_stack_entries(struct schemas *schemas);

/* Call it after any record with a stack was handled, and if entries are expected, after every event. */
void stack_owners_note(struct stack_owners *owners, struct trace *trace, const struct thread *thread,
                       const struct event *record, struct row_counts before);

/* The same for an event without a stack, on a CPU that the other has seen. */
ALWAYS_INLINE void stack_owners_remember(struct cpu_owners *cpu, const struct trace *trace,
                                         const struct thread *thread, const struct event *event,
                                         struct row_counts before)
{
    cpu->latest[event->context % CONTEXT_SLOTS][event->schema->first_word_hash % OWNER_SLOTS] =
        (struct stack_owner){event->locator, trace->event_count, event->schema, thread->utid,
                             before,         count_rows(trace)};
}

void stack_owners_free(struct stack_owners *owners);

#endif
