/* System calls, from the events for each call, the raw ones that give only a number, or both at once. */
#include "parsers/families/syscall.h"

#include "parsers/base/number.h"
#include "parsers/events/family.h"

enum source { NAMED = 1, RAW = 2 };

const struct slice_kind system_call = {"syscall",
                                       .args = {{"nr"}, {"ret"}, {"uaddr"}, {"op"}, {"val"}, {"woken_by"}}};

/* A thread's latest call. */
struct call {
    row_id row;
    uint8_t entered, exited; /* by which sources */
    bool is_write;
    struct span name; /* from a NAMED entry */
    int64_t number;   /* from a RAW one */
};

/* The latest call that woke a futex, and when another thread last did. */
struct futex_wake {
    row_id utid;
    int64_t ts, others_ts;
};

struct calls {
    VEC(struct call) by_utid;
    VEC(struct futex_wake) wakes;
    struct map wakes_by_futex;
};

/* NULL if memory ran out. */
static struct call *call_of(const struct scope *scope)
{
    struct calls *calls = scope->state;
    row_id utid = scope->thread->utid;
    return trace_check(scope->trace, VEC_EXTEND(&calls->by_utid, (size_t)utid + 1))
               ? &calls->by_utid.items[utid]
               : NULL;
}

static void cut(struct trace *trace, struct thread *thread, row_id row, int64_t ts)
{
    struct slice *slice = row ? slice_return(trace, thread, row, ts) : NULL;
    if (slice)
        slice->unfinished = true;
}

/* A trace does not say its architecture. These are write and writev on x86-64, on arm64 and RISC-V, and on
 * 32-bit Arm and x86; no other call with such a number writes a marker. */
static bool may_be_write(int64_t number)
{
    return number == 1 || number == 20 || number == 64 || number == 66 || number == 4 || number == 146;
}

static string_id name_by_number(struct trace *trace, int64_t number)
{
    static const char word[] = "syscall ";
    char text[sizeof word + 20], *end = text + sizeof text;
    char *at = print_decimal_backward(end, (uint32_t)number) - (sizeof word - 1);
    memcpy(at, word, sizeof word - 1);
    return trace_intern(trace, span_between(at, end));
}

static struct map_key futex_key(const struct scope *scope, const struct slice *slice)
{
    return (struct map_key){(uint64_t)slice_number(scope->trace, slice, FUTEX_ADDRESS), scope->thread->upid};
}

static void note_wake(const struct scope *scope, const struct slice *slice)
{
    struct calls *calls = scope->state;
    row_id id = map_get(&calls->wakes_by_futex, futex_key(scope, slice));
    if (!id) {
        id = (row_id)calls->wakes.count + 1;
        if (!trace_check(scope->trace, VEC_PUSH(&calls->wakes, (struct futex_wake){.ts = NO_TIME}) &&
                                           map_put(&calls->wakes_by_futex, futex_key(scope, slice), id)))
            return;
    }
    struct futex_wake *wake = ROW(calls->wakes, id);
    *wake = (struct futex_wake){scope->thread->utid, scope->trace->now,
                                wake->utid == scope->thread->utid ? wake->others_ts : wake->ts};
}

/* If only one thread woke the futex during a wait that succeeded, that thread ended it. */
static void name_waker(const struct scope *scope, struct slice *slice)
{
    const struct calls *calls = scope->state;
    row_id id = map_get(&calls->wakes_by_futex, futex_key(scope, slice));
    const struct futex_wake *wake = id ? ROW(calls->wakes, id) : NULL;
    if (wake && wake->ts >= slice->time.ts && wake->others_ts < slice->time.ts &&
        wake->utid != scope->thread->utid)
        slice_set_number(scope->trace, slice, FUTEX_WOKEN_BY, wake->utid);
}

enum { ADDRESS, OP, VALUE, ENTERED_ID };

/* futex is 202 on x86-64, 98 on arm64 and RISC-V, and 240 or 422 in 32-bit programs. Where these numbers mean
 * other calls, the first two arguments are no address and futex command. */
static bool is_raw_futex(const struct event *event)
{
    enum { LOWEST_ADDRESS = 0x10000, COMMANDS = 14, FLAGS = 0x180 };
    int64_t number = event_number(event, ENTERED_ID), address = event_number(event, ADDRESS);
    bool is_futex =
        number == 202 || number == 98 || ((number == 240 || number == 422) && address <= UINT32_MAX);
    return is_futex && address >= LOWEST_ADDRESS && address % 4 == 0 &&
           ((uint32_t)event_number(event, OP) & ~(uint32_t)FLAGS) < COMMANDS;
}

static void describe_futex(const struct scope *scope, const struct event *event, struct slice *slice)
{
    slice_set_number(scope->trace, slice, FUTEX_ADDRESS, event_number(event, ADDRESS));
    slice_set_number(scope->trace, slice, FUTEX_OP, (uint32_t)event_number(event, OP));
    slice_set_number(scope->trace, slice, FUTEX_VALUE, (uint32_t)event_number(event, VALUE));
    if (!futex_op_waits(event_number(event, OP)))
        note_wake(scope, slice);
}

static bool on_enter(const struct scope *scope, const struct event *event)
{
    struct trace *trace = scope->trace;
    struct call *call = call_of(scope);
    if (!call)
        return true;
    struct slice *slice = slice_if_open(trace, call->row);
    if (!slice || call->entered & scope->variant) {
        cut(trace, scope->thread, call->row, 0);
        slice = slice_begin(trace, scope->thread, &system_call, NO_STRING, event->ts);
        *call = (struct call){slice_id(trace, slice), .number = -1};
    }
    call->entered |= scope->variant;
    if (scope->variant == NAMED) {
        call->name = span_skip(event->schema->name, strlen("sys_enter_"));
        slice->name = trace_intern(trace, call->name);
        call->is_write =
            span_starts_with(call->name, SPAN("write")) || span_starts_with(call->name, SPAN("pwrite"));
    } else if (event_has(event, ENTERED_ID)) {
        call->number = event_number(event, ENTERED_ID);
        slice_set_number(trace, slice, SYSCALL_NUMBER, call->number);
        if (call->entered == RAW) {
            slice->name = name_by_number(trace, call->number);
            call->is_write = may_be_write(call->number);
        }
    }
    if (event_has(event, ADDRESS) && event_has(event, OP) && event_has(event, VALUE) &&
        (scope->variant == NAMED || is_raw_futex(event)))
        describe_futex(scope, event, slice);
    return true;
}

enum { RESULT, EXITED_ID };

/* A return from a signal handler forgets its number, and x86 reports the end of any exec as that of the new
 * program's execve. */
static bool ends_another_call(const struct scope *scope, const struct event *event, const struct call *call)
{
    if (!(call->entered & scope->variant))
        return false;
    if (scope->variant == NAMED) {
        struct span name = span_skip(event->schema->name, strlen("sys_exit_"));
        return !span_equals(name, call->name) &&
               !(span_equals(name, SPAN("execve")) && span_equals(call->name, SPAN("execveat")));
    }
    int64_t entered = call->number,
            exited = event_has(event, EXITED_ID) ? (int32_t)event_number(event, EXITED_ID) : -1;
    bool is_exec = (entered == 59 || entered == 322 || entered == 11 || entered == 358) &&
                   (exited == 59 || exited == 11);
    return entered >= 0 && exited >= 0 && entered != exited && !is_exec;
}

static bool on_exit_event(const struct scope *scope, const struct event *event)
{
    enum { MAX_ERRNO = 4095 };
    struct trace *trace = scope->trace;
    struct call *call = call_of(scope);
    if (call && ends_another_call(scope, event, call)) {
        cut(trace, scope->thread, call->row, 0);
        *call = (struct call){0};
    }
    if (!call || !call->entered || call->exited & scope->variant)
        return unmatched_end(scope, event);
    struct slice *slice = call->exited ? NULL : slice_return(trace, scope->thread, call->row, event->ts);
    call->exited |= scope->variant;
    if (!slice || !event_has(event, RESULT))
        return true;
    int64_t result = event_number(event, RESULT);
    bool is_32_bit_error = result <= UINT32_MAX && result > (int64_t)UINT32_MAX - MAX_ERRNO;
    slice_set_number(trace, slice, SYSCALL_RESULT, is_32_bit_error ? (int32_t)result : result);
    if (!result && slice_number(trace, slice, FUTEX_ADDRESS) &&
        futex_op_waits(slice_number(trace, slice, FUTEX_OP)))
        name_waker(scope, slice);
    return true;
}

/* A write that delivers a marker would stand between that marker and its pair. */
static void before_marker(const struct scope *scope)
{
    const struct calls *calls = scope->state;
    row_id utid = scope->thread->utid;
    const struct call *call = utid < calls->by_utid.count ? &calls->by_utid.items[utid] : NULL;
    if (call && call->is_write && slice_if_open(scope->trace, call->row))
        slice_discard(scope->trace, scope->thread, call->row);
}

/* exit and exit_group end with their thread. */
static void finish(struct trace *trace, void *state)
{
    const struct calls *calls = state;
    for (row_id utid = 1; utid < calls->by_utid.count; utid++) {
        struct thread *thread = *ROW(trace->threads.all, utid);
        if (thread->dead)
            cut(trace, thread, calls->by_utid.items[utid].row, thread->last_ts);
    }
}

static void release(void *state)
{
    struct calls *calls = state;
    VEC_FREE(&calls->by_utid);
    VEC_FREE(&calls->wakes);
    map_free(&calls->wakes_by_futex);
}

static const struct event_layout raw_enter_layout = {
    .fields = {{"first", FIELD_INTEGER, OPTIONAL, .raw = "args", .element = 1},
               {"second", FIELD_INTEGER, OPTIONAL, .raw = "args", .element = 2},
               {"third", FIELD_INTEGER, OPTIONAL, .raw = "args", .element = 3},
               {"id", FIELD_INTEGER}},
    .spellings = {"NR {id} ({first:x}, {second:x}, {third:x}, {*}", "NR {id} {*}"},
    .partial = true,
};

static const struct event_layout futex_layout = {
    .fields = {{"uaddr", FIELD_INTEGER, OPTIONAL},
               {"op", FIELD_INTEGER, OPTIONAL},
               {"val", FIELD_INTEGER, OPTIONAL}},
    /* The `verbose` option puts each argument's type before its name. */
    .spellings = {"{*}uaddr: {uaddr:x}, {*}op: {op:x}, {*}val: {val:x}, {*}"},
    .partial = true,
};

static const struct event_layout exit_layout = {
    .fields = {{"ret", FIELD_INTEGER}, {"id", FIELD_INTEGER, OPTIONAL}},
    .spellings = {"NR {id} = {ret}", "__syscall_nr={*} ret={ret}", "{ret}"},
};

static const struct event_type events[] = {
    {"sys_enter", &raw_enter_layout, on_enter, RAW},
    {"sys_exit", &exit_layout, on_exit_event, RAW},
    {"sys_enter_futex", &futex_layout, on_enter, NAMED},
    {"sys_enter_futex_time32", &futex_layout, on_enter, NAMED},
    {"sys_enter_*", NULL, on_enter, NAMED},
    {"sys_exit_*", &exit_layout, on_exit_event, NAMED},
    {0},
};

const struct event_family syscall_family = {events, .state_size = sizeof(struct calls),
                                            .before_marker = before_marker, .finish = finish,
                                            .release = release};
