/* What the call stack of an uninterruptible sleep tells of it. */
#include "parsers/model/trace.h"

#include <stdlib.h>

/* The functions that only put a thread to sleep, which the kernel's own wchan passes over too. */
static const char *const sleeping_prefixes[] = {
    "schedule",
    "switch_to",
    "context_switch",
    "preempt_schedule",
    "io_schedule",
    "mutex_lock",
    "ww_mutex_lock",
    "rt_mutex_",
    "rt_spin_lock",
    "rt_read_lock",
    "rt_write_lock",
    "rtlock_",
    "rwbase_",
    "rwsem_down_",
    "down_",
    "percpu_down_",
    "percpu_rwsem_wait",
    "wait_for_co",
    "do_wait_for_common",
    "bit_wait",
    "wait_on_bit",
    "out_of_line_wait_on_bit",
    "usleep_range_state",
    "closure_sync",
    "finish_task_switch",
    NULL,
};

/* Those that make the kernel count the sleep as a wait for I/O. */
static const char *const io_prefixes[] = {"io_schedule",
                                          "wait_for_completion_io",
                                          "wait_for_common_io",
                                          "mutex_lock_io",
                                          "bit_wait_io",
                                          "blkcg_maybe_throttle",
                                          NULL};

struct explanation {
    string_id function;
    bool looked_at, is_known, io_wait;
};

static bool is_one_of(struct span function, const char *const *prefixes)
{
    while (span_take_char(&function, '_'))
        continue;
    return span_take_any(&function, prefixes);
}

static struct explanation explain(struct trace *trace, struct span stack)
{
    struct explanation found = {.looked_at = true};
    while (stack.size && !found.function) {
        struct span frame = take_innermost_frame(&stack);
        struct span function = frame;
        function = span_take_until(&function, '.'); /* as in __mutex_lock.constprop.0 */
        found.io_wait |= is_one_of(function, io_prefixes);
        /* A stack without the scheduler's frames has lost its kernel half, or its names. */
        if (is_one_of(function, sleeping_prefixes) || span_equals(function, SPAN("down")))
            found.is_known = true;
        else if (found.is_known && frame.size && frame.at[0] != '[' && !is_digit(frame.at[0]))
            found.function = trace_intern(trace, frame);
        else if (found.is_known)
            break;
    }
    return found;
}

void explain_sleeps(struct trace *trace)
{
    const struct stack_column *stacks = &trace->stacks.of_states;
    if (!stacks->count)
        return;
    struct explanation *by_stack = calloc(trace->stacks.recorded.texts.count + 1, sizeof *by_stack);
    if (!trace_check(trace, by_stack))
        return;
    for (size_t i = 0; i < stacks->count && i < trace->sched.states.count; i++) {
        struct state_row *row = &trace->sched.states.items[i];
        if (row->state != STATE_UNINTERRUPTIBLE || row->has_io_wait || !stacks->items[i])
            continue;
        struct explanation *found = &by_stack[stacks->items[i]];
        if (!found->looked_at)
            *found = explain(trace, stack_of_state(trace, i));
        row->has_io_wait = found->is_known;
        row->io_wait = found->io_wait;
        row->blocked_function = found->function;
    }
    free(by_stack);
}
