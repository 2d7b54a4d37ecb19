/* Gives each call stack to the event that it belongs to, and to the rows which that event began.
 *
 * perf's events bring their own. ftrace writes a stack as an entry of its own, some time after the event, so
 * in a trace that has such entries every event is remembered as a possible owner. */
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

/* A zeroed one is empty. */
struct stack_owners {
    bool expects_entries;
    VEC(struct stack_owner) owners;
    VEC(struct event_stream) streams;
    struct map owner_numbers, stream_numbers; /* positions in those, plus one */
    struct strings words;                     /* the first words of events' names */
    VEC(string_id) word_by_schema;
    struct buffer joined;
};

/* Whether events of a stack entry's name have been read. */
bool may_have_stack_entries(struct schemas *schemas);

/* Call it after an event was handled, if it has a stack or entries are expected. */
void stack_owners_note(struct stack_owners *owners, struct trace *trace, const struct thread *thread,
                       const struct event *event, struct row_counts before);

/* Interns a record's own stack, without the tracer's frames. NO_STRING if it has none. */
string_id intern_stack(struct trace *trace, const struct event *record);

void stack_owners_free(struct stack_owners *owners);

#endif
