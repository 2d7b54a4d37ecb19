/* Each process's resident memory. The event names an address space, which the running task may not own. */
#include "parsers/base/number.h"
#include "parsers/events/family.h"

enum { MEMBER, SIZE, SPACE, IS_CURRENT };

static const struct {
    const char *label, *name;
} members[] = {
    {"MM_FILEPAGES", "rss_file"},
    {"MM_ANONPAGES", "rss_anon"},
    {"MM_SWAPENTS", "rss_swap"},
    {"MM_SHMEMPAGES", "rss_shmem"},
};

struct rss_state {
    struct map owners; /* the utid of a thread that runs in each address space */
};

static const struct event_layout layout = {
    .fields = {{"member", FIELD_LABEL},
               {"size", FIELD_INTEGER},
               {"mm_id", FIELD_INTEGER, .optional = true},
               {"curr", FIELD_INTEGER, .optional = true}},
    .spellings = {"mm_id={mm_id} curr={curr} type={member} size={size}B",
                  "mm_id={mm_id} curr={curr} member={member} size={size}B", "member={member} size={size}B"},
};

/* NULL if unknown. */
static const char *member_name(struct span label)
{
    int64_t number = -1;
    bool numbered = parse_integer(label, &number);
    for (size_t i = 0; i < COUNT_OF(members); i++) {
        if (numbered ? number == (int64_t)i : span_equals(label, span_of(members[i].label)))
            return members[i].name;
    }
    return NULL;
}

/* NULL if no living thread has been seen to run in the event's address space. */
static const struct thread *find_owner(const struct scope *scope, const struct event *event)
{
    if (!event_has(event, SPACE) || !event_has(event, IS_CURRENT))
        return scope->thread;
    struct map *owners = &((struct rss_state *)scope->state)->owners;
    struct map_key key = {(uint64_t)event_number(event, SPACE)};
    row_id utid = map_get(owners, key);
    const struct thread *owner = utid ? *ROW(scope->trace->threads.all, utid) : NULL;
    if (owner && owner->dead)
        owner = NULL; /* its address space's number may have been reused */
    if (!event_number(event, IS_CURRENT) || (owner && !scope->thread->upid) || !scope->thread->utid)
        return owner;
    trace_check(scope->trace, map_put(owners, key, scope->thread->utid));
    return scope->thread;
}

static bool on_rss(const struct scope *scope, const struct event *event)
{
    struct trace *trace = scope->trace;
    const char *member = member_name(event_text(event, MEMBER));
    const struct thread *owner = find_owner(scope, event);
    if (!member || !owner) {
        if (!member)
            problem_add(trace, PROBLEM_UNSUPPORTED_VALUE, site_of(event), "this kind of memory is not known");
        return true;
    }
    string_id name = owner->upid ? trace_intern(trace, span_of(member))
                                 : trace_intern_format(trace, "%s of tid %d", member, owner->tid);
    if (name)
        counter_set(trace,
                    counter_get(trace, "rss", strings_text(&trace->strings, name), NO_CPU, owner->upid),
                    event_number(event, SIZE));
    return true;
}

static void release(void *state)
{
    map_free(&((struct rss_state *)state)->owners);
}

static const struct event_type events[] = {
    {"rss_stat", &layout, on_rss},
    {"rss_stat_throttled", &layout, on_rss},
    {0},
};

const struct event_family rss_family = {events, .state_size = sizeof(struct rss_state), .release = release};
