/* sched_switch's prev_state, as any kernel or tool gives it. */
#ifndef FTRACE_EVENTS_TASK_STATE_H
#define FTRACE_EVENTS_TASK_STATE_H

#include "parsers/events/labels.h"
#include "parsers/model/trace.h"

extern const struct label_names task_state_names;

/* A few letters are ambiguous unless the kernel itself printed them, because kernels numbered the states
 * differently. They are read by what the trace has shown so far, and corrected at its end. */
struct task_states {
    struct task_state by_letter[UINT8_MAX + 1]; /* those that have been seen; never the first */
    enum dialect shown; /* the strongest sign of the kernel's age; DIALECT_KERNEL if there is none */
    VEC(struct ambiguous_switch) ambiguous;
    struct map maybe_dead; /* the utids of threads that trace-cmd's plugin last printed as x */
};

struct task_state task_state_of(struct trace *trace, struct span letters);

/* Use task_states_switch, which mostly knows the letters already. */
enum thread_state task_states_switch_any(struct trace *trace, struct task_states *states, struct cpu *cpu,
                                         struct thread *prev, struct span letters, enum dialect dialect,
                                         struct thread *next, int16_t priority);

/* Applies a switch from `prev`, which left in the state `letters`, and returns that state. One that is not
 * understood is STATE_UNKNOWN. */
ALWAYS_INLINE enum thread_state task_states_switch(struct trace *trace, struct task_states *states,
                                                   struct cpu *cpu, struct thread *prev, struct span letters,
                                                   enum dialect dialect, struct thread *next,
                                                   int16_t priority)
{
    struct task_state state = states->by_letter[letters.size == 1 ? (uint8_t)*letters.at : 0];
    if (UNLIKELY(dialect != DIALECT_KERNEL || !state.letters))
        return task_states_switch_any(trace, states, cpu, prev, letters, dialect, next, priority);
    sched_switch(trace, cpu, prev, state, next, priority);
    return state.state;
}

/* Call before looking up a thread that an event wakes or runs, unless `maybe_dead` is empty. */
void task_states_note_return(struct trace *trace, struct task_states *states, int32_t tid, struct span name);

void task_states_finish(struct trace *trace, const struct task_states *states);
void task_states_free(struct task_states *states);

#endif
