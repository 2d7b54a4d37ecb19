#include "parsers/base/sort.h"
#include "parsers/model/trace.h"

#include <stdlib.h>

stack_id stack_intern(struct trace *trace, struct span recorded)
{
    stack_id stack = recorded.size ? strings_intern_bytes(&trace->stacks.recorded, recorded) : NO_STACK;
    trace_check(trace, stack || !recorded.size);
    return stack;
}

struct span stack_of_state(const struct trace *trace, size_t position)
{
    const struct call_stacks *stacks = &trace->stacks;
    stack_id stack = stack_at(&stacks->of_states, position);
    struct span recorded = strings_text(&stacks->recorded, stack);
    return is_unnamed_stack(recorded) ? strings_text(&trace->strings, stacks->kernel_texts.items[stack - 1])
                                      : recorded;
}

void stack_set(struct trace *trace, struct stack_column *column, size_t position, stack_id stack)
{
    if (trace_check(trace, VEC_EXTEND(column, position + 1)))
        column->items[position] = stack;
}

size_t stack_add_event(struct trace *trace, uint64_t locator, stack_id stack)
{
    struct call_stacks *stacks = &trace->stacks;
    size_t position = stacks->locators.count;
    if (trace_check(trace, VEC_PUSH(&stacks->locators, (int64_t)locator)))
        stack_set(trace, &stacks->of_events, position, stack);
    return position;
}

stack_id stack_of_event(const struct trace *trace, uint64_t locator)
{
    const struct call_stacks *stacks = &trace->stacks;
    const int64_t *found = stacks->locators.items;
    if (!stacks->locators.count)
        return NO_STACK;
    for (size_t count = stacks->locators.count; count > 1; count -= count / 2)
        found += found[count / 2] <= (int64_t)locator ? count / 2 : 0;
    return *found == (int64_t)locator ? stacks->of_events.items[found - stacks->locators.items] : NO_STACK;
}

bool stack_column_reorder(struct stack_column *column, const uint32_t *moved_to, size_t row_count)
{
    struct stack_column sorted = {0};
    if (!column->count || !row_count)
        return true;
    if (!VEC_EXTEND(&sorted, row_count))
        return false;
    for (size_t i = 0; i < column->count; i++)
        sorted.items[moved_to[i]] = column->items[i];
    VEC_FREE(column);
    *column = sorted;
    return true;
}

bool sort_with_stacks(struct row_order *order, void *rows, size_t count, size_t row_size,
                      struct stack_column *stacks)
{
    if (!order->late.count)
        return true;
    uint32_t *moved_to = stacks->count ? own_positions(count) : NULL;
    bool ok = (moved_to || !stacks->count) && row_order_restore(order, rows, row_size, moved_to) &&
              stack_column_reorder(stacks, moved_to, count);
    free(moved_to);
    return ok;
}

void stacks_finish(struct trace *trace)
{
    struct call_stacks *stacks = &trace->stacks;
    if (stacks->locators.count)
        trace_check(trace,
                    sort_by_key(stacks->locators.items, stacks->of_events.items, stacks->locators.count));
}

size_t stacks_bytes(const struct call_stacks *stacks)
{
    return VEC_BYTES(&stacks->of_slices) + VEC_BYTES(&stacks->of_async) + VEC_BYTES(&stacks->of_states) +
           VEC_BYTES(&stacks->locators) + VEC_BYTES(&stacks->of_events) + strings_bytes(&stacks->recorded) +
           VEC_BYTES(&stacks->texts) + VEC_BYTES(&stacks->kernel_texts);
}

void stacks_free(struct call_stacks *stacks)
{
    VEC_FREE(&stacks->of_slices);
    VEC_FREE(&stacks->of_async);
    VEC_FREE(&stacks->of_states);
    VEC_FREE(&stacks->locators);
    VEC_FREE(&stacks->of_events);
    strings_free(&stacks->recorded);
    VEC_FREE(&stacks->texts);
    VEC_FREE(&stacks->kernel_texts);
}
