/* Waits for a kernel lock that another holds. */
#include "parsers/events/family.h"

enum { LOCK, FLAGS, RESULT = FLAGS };

static const struct slice_kind contention = {"lock", .exclusive = true,
                                             .args = {{"lock", ARG_TEXT}, {"ret"}}};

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

/* A thread's waits nest: a lock guards its list of waiters with another, and an interrupt can spin during any
 * wait. So each is known by its depth. */
enum { MAX_NESTED_WAITS = 8 };

static struct async_key key_at(const struct scope *scope, unsigned depth)
{
    return (struct async_key){&contention, scope->thread->utid, depth};
}

/* Lists the thread's open waits, from the outermost, and gives their number. */
static unsigned list_open_waits(const struct scope *scope, struct slice **open)
{
    unsigned count = 0;
    while (count < MAX_NESTED_WAITS &&
           (open[count] = async_peek(scope->trace, key_at(scope, count), scope->cpu)))
        count++;
    return count;
}

/* Those from `depth` on have lost their ends. */
static void cut_waits(const struct scope *scope, unsigned depth, unsigned count)
{
    for (; depth < count; depth++) {
        struct slice *slice = async_take(scope->trace, key_at(scope, depth), scope->cpu);
        if (slice) {
            slice->time.end = slice->time.ts;
            slice->unfinished = true;
        }
    }
}

static bool is_mutex(struct span flags)
{
    return span_ends_with(flags, SPAN("MUTEX"));
}

/* On PREEMPT_RT, a spinlock is an rt_mutex. */
static bool can_be_inner(struct span flags)
{
    return (span_starts_with(flags, SPAN("SPIN")) && !is_mutex(flags)) || span_equals(flags, SPAN("RT"));
}

static bool on_begin(const struct scope *scope, const struct event *event)
{
    struct trace *trace = scope->trace;
    struct span flags = event_text(event, FLAGS);
    /* A semaphore is the one lock without flags. */
    string_id name = trace_intern(trace, flags.size ? flags : SPAN("SEMAPHORE"));
    string_id lock = intern_field(scope, event, LOCK); /* Perfetto keeps no address */
    struct slice *open[MAX_NESTED_WAITS];
    unsigned count = list_open_waits(scope, open), depth = 0;
    /* A mutex begins again each time that it changes between spinning and sleeping. */
    if (count && is_mutex(flags) && is_mutex(strings_text(&trace->strings, open[0]->name)) &&
        slice_number(trace, open[0], LOCK) == lock) {
        open[0]->name = span_starts_with(flags, SPAN("SPIN")) ? open[0]->name : name;
        return true;
    }
    while (can_be_inner(flags) && depth < count && depth < MAX_NESTED_WAITS - 1 &&
           !(lock && slice_number(trace, open[depth], LOCK) == lock && open[depth]->name == name))
        depth++;
    cut_waits(scope, depth, count);
    copy_field(scope, async_begin(trace, key_at(scope, depth), scope->thread, scope->cpu, name, NO_STRING),
               LOCK, event, LOCK);
    return true;
}

static bool on_end(const struct scope *scope, const struct event *event)
{
    struct slice *open[MAX_NESTED_WAITS];
    string_id lock = intern_field(scope, event, LOCK);
    unsigned count = list_open_waits(scope, open), level = count;
    while (level && slice_number(scope->trace, open[level - 1], LOCK) != lock)
        level--;
    if (!level)
        return unmatched_end(scope, event);
    cut_waits(scope, level, count);
    struct slice *slice = async_end(scope->trace, key_at(scope, level - 1), scope->thread, scope->cpu);
    if (slice && event_has(event, RESULT))
        slice_set_number(scope->trace, slice, RESULT, (int32_t)event_number(event, RESULT));
    return true;
}

static const struct event_type events[] = {
    {"contention_begin", &begin_layout, on_begin},
    {"contention_end", &end_layout, on_end},
    {0},
};

const struct event_family lock_family = {events};
