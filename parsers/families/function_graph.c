/* The calls that the function_graph tracer follows. */
#include "parsers/base/number.h"
#include "parsers/events/family.h"

static const struct slice_kind function = {"function"};

enum { NO_DURATION = -1 };

/* How far down the stack a named return looks for its call. */
enum { MAX_UNWOUND = 64 };

struct frame {
    row_id row;
    string_id name;
    int64_t ts;
};

/* The calls are kept here too, since the end of a slice around them takes them off the thread's own stack. */
struct stack {
    VEC(struct frame) frames;
};

struct stacks {
    VEC(struct stack) by_utid;
    bool warned;
};

enum { CALL, FUNCTION };

/* The tracer prints `call`, as `f() {` or `}`; a record holds the rest. The first two spellings are
 * trace-cmd's -N, and the third its -R. */
static const struct event_layout layout = {
    .fields = {{"call", FIELD_TEXT, OPTIONAL, .raw = NO_MEMBER, .verbatim = true},
               {"func", FIELD_FUNCTION, OPTIONAL}},
    .spellings = {"--> {call} ({*}", "<-- {call} ({*}", "func={call} depth={*}", "{call}"},
};

static struct span call_text(const struct event *event)
{
    return event_has(event, CALL)       ? event_text(event, CALL)
           : event_has(event, FUNCTION) ? event_text(event, FUNCTION)
           : event->line                ? SPAN("")
                                        : SPAN("[unknown]");
}

/* Consumes a column such as "+ 18.147 us   |". */
static int64_t take_duration(struct span *text)
{
    const char *bar = span_find_char(*text, '|');
    if (!bar)
        return NO_DURATION;
    struct span column = span_between(text->at, bar);
    while (column.size && span_find_char(SPAN(" +!#*@$"), *column.at))
        column = span_skip(column, 1);
    int64_t duration = NO_DURATION;
    if (column.size && !take_scaled(&column, 3, &duration))
        return NO_DURATION;
    *text = span_trim_left(span_between(bar + 1, span_end(*text)));
    return duration;
}

/* NULL if memory ran out. */
static struct stack *stack_of(const struct scope *scope, const struct event *event)
{
    struct stacks *stacks = scope->state;
    if (event->untimed && !stacks->warned)
        problem_add(
            scope->trace, PROBLEM_UNSUPPORTED_VALUE, site_of(event),
            "without the funcgraph-abstime option, each thread's calls are laid end to end from time 0");
    stacks->warned |= event->untimed;
    row_id utid = scope->thread->utid;
    return trace_check(scope->trace, VEC_EXTEND(&stacks->by_utid, (size_t)utid + 1))
               ? &stacks->by_utid.items[utid]
               : NULL;
}

/* A printed duration has nanoseconds, which a printed timestamp lacks. */
static int64_t end_of(struct frame frame, int64_t duration, const struct event *event)
{
    return duration != NO_DURATION && duration < TIME_LIMIT - frame.ts ? frame.ts + duration : event->ts;
}

static bool on_entry(const struct scope *scope, const struct event *event)
{
    struct trace *trace = scope->trace;
    struct span rest = call_text(event);
    int64_t duration = take_duration(&rest);
    bool is_leaf = span_find(rest, SPAN(");")) && !span_find(rest, SPAN(") {"));
    struct span name = symbol_name(span_take_until(&rest, '('));
    struct stack *stack = stack_of(scope, event);
    if (!name.size || !stack)
        return !stack;
    struct frame frame = {.name = trace_intern(trace, name),
                          .ts = later_of(event->ts, scope->thread->settled_ts)};
    frame.row = slice_id(trace, slice_begin(trace, scope->thread, &function, frame.name, frame.ts));
    if (is_leaf)
        slice_return(trace, scope->thread, frame.row, end_of(frame, duration, event));
    else
        trace_check(trace, VEC_PUSH(&stack->frames, frame));
    return true;
}

/* Empty if the return is only a brace, or a brace and a value. */
static struct span returning_name(struct span text)
{
    if (span_take_char(&text, '}') && !span_take(&text, SPAN(" /* ")))
        return SPAN("");
    struct span name = symbol_name(text);
    return span_find_char(name, '=') ? SPAN("") : name;
}

/* How many frames there are up to and including the one that returns; 0 if it is not there. */
static size_t level_of(const struct trace *trace, const struct stack *stack, struct span name)
{
    for (size_t level = stack->frames.count; level && stack->frames.count - level < MAX_UNWOUND; level--) {
        if (!name.size ||
            span_equals(name, strings_text(&trace->strings, stack->frames.items[level - 1].name)))
            return level;
    }
    return 0;
}

static bool on_return(const struct scope *scope, const struct event *event)
{
    struct span text = call_text(event);
    int64_t duration = take_duration(&text);
    struct stack *stack = stack_of(scope, event);
    size_t level = stack ? level_of(scope->trace, stack, returning_name(text)) : 0;
    if (!level)
        return unmatched_end(scope, event);
    int64_t end = end_of(stack->frames.items[level - 1], duration, event);
    while (stack->frames.count >= level) {
        row_id row = stack->frames.items[--stack->frames.count].row;
        struct slice *slice = slice_return(scope->trace, scope->thread, row, end);
        if (slice)
            slice->unfinished = stack->frames.count >= level;
    }
    return true;
}

static void release(void *state)
{
    struct stacks *stacks = state;
    for (size_t i = 0; i < stacks->by_utid.count; i++)
        VEC_FREE(&stacks->by_utid.items[i].frames);
    VEC_FREE(&stacks->by_utid);
}

static const struct event_type events[] = {
    {"funcgraph_entry", &layout, on_entry},
    {"fgraph_retaddr_entry", &layout, on_entry},
    {"funcgraph_exit", &layout, on_return},
    {0},
};

const struct event_family function_graph_family = {events, .state_size = sizeof(struct stacks),
                                                   .release = release};
