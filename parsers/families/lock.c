/* Waits for a kernel lock that another holds. */
#include "parsers/events/family.h"

enum { LOCK, FLAGS, RESULT = FLAGS };

static const struct slice_kind contention = {"lock", .args = {{"lock", ARG_TEXT}, {"ret"}}};

static const struct flag_name lock_flags[] = {
    {1, "SPIN"}, {2, "READ"}, {4, "WRITE"}, {8, "RT"}, {16, "PERCPU"}, {32, "MUTEX"}, {0, ""},
};
static const struct label_names lock_names = {.flags = lock_flags};

static const struct event_layout begin_layout = {
    .fields = {{"lock_addr", FIELD_POINTER, OPTIONAL}, {"flags", FIELD_LABEL, .names = &lock_names}},
    .spellings = {"{lock_addr} (flags={flags})"},
};

static const struct event_layout end_layout = {
    .fields = {{"lock_addr", FIELD_POINTER, OPTIONAL}, {"ret", FIELD_INTEGER, OPTIONAL}},
    .spellings = {"{lock_addr} (ret={ret})"},
};

/* The only wait that lies within another is for a spinlock. An rt_mutex has the same address as its own, and
 * Perfetto keeps no address at all. */
static struct async_key key_of(const struct scope *scope, const struct event *event, bool of_spinlock)
{
    return (struct async_key){&contention, scope->thread->utid,
                              (uint64_t)intern_field(scope, event, LOCK) << 1 | of_spinlock};
}

static bool on_begin(const struct scope *scope, const struct event *event)
{
    struct trace *trace = scope->trace;
    struct span flags = event_text(event, FLAGS);
    struct async_key key = key_of(scope, event, span_equals(flags, SPAN("SPIN")));
    /* A semaphore is the one lock without flags. */
    string_id name = trace_intern(trace, flags.size ? flags : SPAN("SEMAPHORE"));
    struct slice *slice = async_peek(trace, key, scope->cpu);
    if (!slice)
        copy_field(scope, async_begin(trace, key, scope->thread, scope->cpu, name, NO_STRING), LOCK, event,
                   LOCK);
    else if (!span_starts_with(flags, SPAN("SPIN")))
        slice->name = name; /* a mutex begins again when it gives up spinning, and sleeps */
    return true;
}

static bool on_end(const struct scope *scope, const struct event *event)
{
    struct slice *slice = async_end(scope->trace, key_of(scope, event, true), scope->thread, scope->cpu);
    if (!slice)
        slice = async_end(scope->trace, key_of(scope, event, false), scope->thread, scope->cpu);
    if (slice && event_has(event, RESULT))
        slice_set_number(scope->trace, slice, RESULT, (int32_t)event_number(event, RESULT));
    return slice || unmatched_end(scope, event);
}

static const struct event_type events[] = {
    {"contention_begin", &begin_layout, on_begin},
    {"contention_end", &end_layout, on_end},
    {0},
};

const struct event_family lock_family = {events};
