/* Each process's resident memory. The event names an address space, which the running task may not own. */
#include "parsers/events/family.h"

enum { MEMBER, SIZE, SPACE, IS_CURRENT };

static const struct label_names member_names = {
    NAMES_BY_NUMBER("MM_FILEPAGES", "MM_ANONPAGES", "MM_SWAPENTS", "MM_SHMEMPAGES")};
static const char *const counter_names[] = {"rss_file", "rss_anon", "rss_swap", "rss_shmem"};

struct rss_state {
    struct map owners;   /* the utid of a thread that runs in each address space */
    VEC(int64_t) spaces; /* by utid: the one that it last ran in */
};

static const struct event_layout layout = {
    .fields = {{"type", FIELD_LABEL, .raw = "member", &member_names},
               {"size", FIELD_INTEGER},
               {"mm_id", FIELD_INTEGER, OPTIONAL},
               {"curr", FIELD_INTEGER, OPTIONAL}},
    .spellings = {"mm_id={mm_id} curr={curr} type={type} size={size}B",
                  "mm_id={mm_id} curr={curr} member={type} size={size}B",
                  "mm_id={mm_id}, curr={curr}, member={type}, size={size}", "member={type} size={size}B"},
};

/* NULL if unknown. */
static const char *counter_name(struct span label)
{
    for (size_t i = 0; i < COUNT_OF(counter_names); i++) {
        if (span_equals(label, span_of(member_names.by_number[i])))
            return counter_names[i];
    }
    return NULL;
}

static struct map_key space_key(const struct event *event)
{
    return (struct map_key){(uint64_t)event_number(event, SPACE)};
}

/* These kernel threads work within a process's address space, which then counts as their current one. */
static bool borrows_spaces(const struct thread *thread)
{
    return span_starts_with(thread->name_text, SPAN("kworker/")) ||
           span_starts_with(thread->name_text, SPAN("vhost-"));
}

/* NULL if no living thread has been seen to run in the event's address space. A space's number is soon used
 * again once its owner has died, or has left it by an exec. */
static const struct thread *find_owner(const struct scope *scope, const struct event *event)
{
    if (!event_has(event, SPACE) || !event_has(event, IS_CURRENT))
        return scope->thread;
    struct rss_state *state = scope->state;
    int64_t space = event_number(event, SPACE);
    row_id utid = map_get(&state->owners, space_key(event));
    const struct thread *owner = utid ? *ROW(scope->trace->threads.all, utid) : NULL;
    if (owner && (owner->dead || state->spaces.items[utid] != space))
        owner = NULL;
    if (!event_number(event, IS_CURRENT) ||
        (owner && (!scope->thread->upid || borrows_spaces(scope->thread))) || !scope->thread->utid)
        return owner;
    utid = scope->thread->utid;
    if (trace_check(scope->trace, VEC_EXTEND(&state->spaces, (size_t)utid + 1) &&
                                      map_put(&state->owners, space_key(event), utid)))
        state->spaces.items[utid] = space;
    return scope->thread;
}

/* After its exit a process only frees memory, so what grows is the next user of the space's number. */
static bool outgrows_owner(const struct scope *scope, const struct event *event, const struct thread *owner,
                           row_id counter)
{
    if (owner == scope->thread || owner->end_ts == NO_TIME || !counter ||
        (owner->upid && owner->upid == scope->thread->upid))
        return false;
    const struct counters *counters = &scope->trace->counters;
    row_id sample = ROW(counters->all, counter)->open_sample;
    return event_number(event, SIZE) > (sample ? ROW(counters->samples, sample)->integer : 0);
}

static bool on_rss(const struct scope *scope, const struct event *event)
{
    struct trace *trace = scope->trace;
    if (!event_has(event, SIZE))
        return false;
    const char *member = counter_name(event_text(event, MEMBER));
    const struct thread *owner = find_owner(scope, event);
    if (!member || !owner) {
        if (!member)
            problem_add(trace, PROBLEM_UNSUPPORTED_VALUE, site_of(event), "this kind of memory is not known");
        return true;
    }
    row_id counter = counter_of_process(trace, "rss", span_of(member), owner);
    if (outgrows_owner(scope, event, owner, counter))
        map_remove(&((struct rss_state *)scope->state)->owners, space_key(event));
    else if (counter)
        counter_set(trace, counter, event_number(event, SIZE));
    return true;
}

static void release(void *state)
{
    map_free(&((struct rss_state *)state)->owners);
    VEC_FREE(&((struct rss_state *)state)->spaces);
}

static const struct event_type events[] = {
    {"rss_stat", &layout, on_rss},
    {"rss_stat_throttled", &layout, on_rss},
    {0},
};

const struct event_family rss_family = {events, .state_size = sizeof(struct rss_state), .release = release};
