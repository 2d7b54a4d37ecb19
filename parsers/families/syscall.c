/* System calls, from the events for each call, the raw ones that give only a number, or both at once. */
#include "parsers/base/number.h"
#include "parsers/events/family.h"

enum { NUMBER, RESULT };
enum source { NAMED = 1, RAW = 2 };

static const struct slice_kind system_call = {"syscall", .args = {{"nr"}, {"ret"}}};

/* A thread's latest call. */
struct call {
    row_id row;
    uint8_t entered, exited; /* by which sources */
    bool is_write;
};

struct calls {
    VEC(struct call) by_utid;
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
        *call = (struct call){slice_id(trace, slice)};
    }
    call->entered |= scope->variant;
    if (scope->variant == NAMED) {
        struct span name = span_skip(event->schema->name, strlen("sys_enter_"));
        slice->name = trace_intern(trace, name);
        call->is_write = span_starts_with(name, SPAN("write")) || span_starts_with(name, SPAN("pwrite"));
        return true;
    }
    copy_field(scope, slice, NUMBER, event, 0);
    if (call->entered == RAW && event_has(event, 0)) {
        slice->name = name_by_number(trace, event_number(event, 0));
        call->is_write = may_be_write(event_number(event, 0));
    }
    return true;
}

static bool on_exit_event(const struct scope *scope, const struct event *event)
{
    enum { MAX_ERRNO = 4095 };
    struct call *call = call_of(scope);
    if (!call || !call->entered || call->exited & scope->variant)
        return unmatched_end(scope, event);
    struct slice *slice =
        call->exited ? NULL : slice_return(scope->trace, scope->thread, call->row, event->ts);
    call->exited |= scope->variant;
    int64_t result = event_number(event, 0);
    bool is_32_bit_error = result <= UINT32_MAX && result > (int64_t)UINT32_MAX - MAX_ERRNO;
    if (slice && event_has(event, 0))
        slice_set_number(scope->trace, slice, RESULT, is_32_bit_error ? (int32_t)result : result);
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
    VEC_FREE(&((struct calls *)state)->by_utid);
}

static const struct event_layout raw_enter_layout = {.fields = {{"id", FIELD_INTEGER}},
                                                     .spellings = {"NR {id} {*}"}};

static const struct event_layout exit_layout = {
    .fields = {{"ret", FIELD_INTEGER}, {"id", FIELD_INTEGER, OPTIONAL}},
    .spellings = {"NR {id} = {ret}", "__syscall_nr={*} ret={ret}", "{ret}"},
};

static const struct event_type events[] = {
    {"sys_enter", &raw_enter_layout, on_enter, RAW},
    {"sys_exit", &exit_layout, on_exit_event, RAW},
    {"sys_enter_*", NULL, on_enter, NAMED},
    {"sys_exit_*", &exit_layout, on_exit_event, NAMED},
    {0},
};

const struct event_family syscall_family = {events, .state_size = sizeof(struct calls),
                                            .before_marker = before_marker, .finish = finish,
                                            .release = release};
