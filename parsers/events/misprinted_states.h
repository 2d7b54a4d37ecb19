/* Linux 4.14 to 4.19.8 can record a task's state as the wrong number. Such a trace gives itself away by a
 * state that cannot be, and from then on, and back to its start, its letters are translated. */
#ifndef FTRACE_EVENTS_MISPRINTED_STATES_H
#define FTRACE_EVENTS_MISPRINTED_STATES_H

#include "parsers/events/task_state.h"

/* A zeroed one has seen nothing yet. */
struct misprints {
    const struct misprint *table; /* NULL while the letters seem right */
    bool idle_was_runnable;       /* so they are not shifted */
};

/* Whether misprints_correct would change nothing. */
static inline bool is_plainly_right(const struct misprints *misprints, const struct thread *prev,
                                    struct span letters)
{
    return !misprints->table && letters.size == 1 && *letters.at != 't' &&
           (prev->tid || misprints->idle_was_runnable);
}

/* The letters that the kernel meant for `prev`. */
struct span misprints_correct(struct trace *trace, struct misprints *misprints, struct task_states *states,
                              const struct thread *prev, struct span letters);

/* Call before a wakeup, if there is a `table`. */
void misprints_note_wakeup(struct trace *trace, const struct thread *thread);

#endif
