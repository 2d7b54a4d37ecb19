/* The call stacks of events, slices and thread states. They are interned, and lie beside the rows and not in
 * them, so that a trace without stacks pays nothing. They get their text only when a query reads one. */
#ifndef FTRACE_MODEL_STACKS_H
#define FTRACE_MODEL_STACKS_H

#include "parsers/model/rows.h"

/* A stack's number in `recorded`. It is no string of the trace: stack_text gives that. */
typedef uint32_t stack_id;
enum { NO_STACK, UNNAMED_STACK_MARK = '\1' };

/* By row. It may be shorter than its table: the other rows have no stack. */
struct stack_column {
    stack_id *items;
    size_t count, capacity;
};

struct call_stacks {
    struct stack_column of_slices, of_async, of_states;
    /* The events that have one; sorted once the trace is finished. */
    VEC(int64_t) locators;
    struct stack_column of_events;

    struct strings recorded; /* in either of the forms of events/frames.h */
    VEC(string_id) texts;    /* by stack, once `are_named` */
    bool are_named;
    VEC(string_id) kernel_texts; /* of the thread states' unnamed stacks, which the import needs */
};

static inline bool is_unnamed_stack(struct span recorded)
{
    return recorded.size && *recorded.at == UNNAMED_STACK_MARK;
}

/* Only for a column that `reads_stacks`. */
static inline string_id stack_text(const struct call_stacks *stacks, stack_id stack)
{
    return stack ? stacks->texts.items[stack - 1] : NO_STRING;
}

/* The folded stack of a thread state, without waiting for names. It may lack the user's frames. */
struct span stack_of_state(const struct trace *trace, size_t position);

/* Removes the last frame from a folded stack. */
static inline struct span take_innermost_frame(struct span *folded)
{
    const char *separator = span_find_last(*folded, ';');
    struct span frame = separator ? span_between(separator + 1, span_end(*folded)) : *folded;
    folded->size = separator ? (size_t)(separator - folded->at) : 0;
    return frame;
}

/* NO_STACK if it is empty, or memory ran out. */
stack_id stack_intern(struct trace *trace, struct span recorded);

static inline stack_id stack_at(const struct stack_column *column, size_t position)
{
    return position < column->count ? column->items[position] : NO_STACK;
}

void stack_set(struct trace *trace, struct stack_column *column, size_t position, stack_id stack);

/* Gives an event a stack, and returns its position in `of_events`. */
size_t stack_add_event(struct trace *trace, uint64_t locator, stack_id stack);

/* In a finished trace. */
stack_id stack_of_event(const struct trace *trace, uint64_t locator);

/* Follows rows that were sorted; `moved_to` has the new position of each. False if memory ran out. */
bool stack_column_reorder(struct stack_column *column, const uint32_t *moved_to, size_t row_count);

/* Puts the rows that came late in time order, and their stacks with them. False if memory ran out. */
bool sort_with_stacks(struct row_order *order, void *rows, size_t count, size_t row_size,
                      struct stack_column *stacks);

/* Follows a row that moves to an earlier position. */
static inline void stack_column_move(struct stack_column *column, size_t from, size_t to)
{
    if (to < column->count)
        column->items[to] = stack_at(column, from);
}

void stacks_finish(struct trace *trace);
size_t stacks_bytes(const struct call_stacks *stacks);
void stacks_free(struct call_stacks *stacks);

#endif
