/* The call stacks of events, slices and thread states. They are interned, and lie beside the rows and not in
 * them, so that a trace without stacks pays nothing. */
#ifndef FTRACE_MODEL_STACKS_H
#define FTRACE_MODEL_STACKS_H

#include "parsers/model/rows.h"

/* By row. It may be shorter than its table: the other rows have no stack. */
struct stack_column {
    string_id *items;
    size_t count, capacity;
};

struct call_stacks {
    struct stack_column of_slices, of_async, of_states;
    /* The events that have one; sorted once the trace is finished. */
    VEC(int64_t) locators;
    struct stack_column of_events;
};

static inline string_id stack_at(const struct stack_column *column, size_t position)
{
    return position < column->count ? column->items[position] : NO_STRING;
}

void stack_set(struct trace *trace, struct stack_column *column, size_t position, string_id stack);

/* Gives an event a stack, and returns its position in `of_events`. */
size_t stack_add_event(struct trace *trace, uint64_t locator, string_id stack);

/* In a finished trace. */
string_id stack_of_event(const struct trace *trace, uint64_t locator);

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
