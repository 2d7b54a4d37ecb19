/* Slices and counters that programs write straight to Perfetto. They become what markers of the same kind do.
 */
#include "parsers/base/hash.h"
#include "parsers/events/data_records.h"
#include "parsers/families/listed_tasks.h"

#include <math.h>

#define CATEGORY "track_event"

enum { BEGIN_ARGS, END_ARGS };

static const struct slice_kind nested = {CATEGORY, .args = {{"begin", ARG_MEMBERS}, {"end", ARG_MEMBERS}}};
static const struct slice_kind on_track = {CATEGORY, .args = {{"begin", ARG_MEMBERS}, {"end", ARG_MEMBERS}}};

struct track_state {
    uint64_t id;
    struct thread *thread; /* whose stack it is; NULL if its slices are async */
    uint32_t depth;        /* how many of its slices are open */
    row_id next_of_writer; /* the tracks on which a writer has begun slices since its last loss form a list */
    bool is_listed;
    string_id state; /* the last that it was given */

    int64_t sum_number, integer_sum;
    double real_sum;
};

struct tracks_state {
    VEC(struct track_state) all;
    struct map by_id, first_of_writer;
    struct map threads_apart; /* by tid and pid */
    struct map counters;      /* by track, name and process */
    struct map name_users;    /* how many tracks have a counter, by its name and process */
};

static const struct event_layout layout = {
    .fields = {[TRACK_WRITER] = {"writer", FIELD_INTEGER},
               [TRACK_ID] = {"track", FIELD_INTEGER, OPTIONAL},
               [TRACK_NAME] = {"track_name", FIELD_TEXT, OPTIONAL},
               [TRACK_IS_THREAD] = {"is_thread", FIELD_INTEGER, OPTIONAL},
               [TRACK_TID_IS_INNER] = {"tid_is_inner", FIELD_INTEGER, OPTIONAL},
               [TRACK_THREAD_NAME] = {"thread_name", FIELD_TEXT, OPTIONAL},
               [TRACK_PROCESS_NAME] = {"process_name", FIELD_TEXT, OPTIONAL},
               [TRACK_SLICE_NAME] = {"name", FIELD_TEXT, OPTIONAL},
               [TRACK_ARGS] = {"args", FIELD_TEXT, OPTIONAL},
               [TRACK_INTEGER] = {"integer", FIELD_INTEGER, OPTIONAL},
               [TRACK_REAL] = {"real", FIELD_INTEGER, OPTIONAL},
               [TRACK_SUM_NUMBER] = {"sum", FIELD_INTEGER, OPTIONAL}},
};

/* NULL if memory ran out. */
static struct track_state *track_of(const struct scope *scope, const struct event *event)
{
    struct tracks_state *tracks = scope->state;
    struct map_key key = {(uint64_t)event_number(event, TRACK_ID)};
    row_id id = map_get(&tracks->by_id, key);
    if (id)
        return ROW(tracks->all, id);
    bool added = VEC_PUSH(&tracks->all, (struct track_state){key.a}) &&
                 map_put(&tracks->by_id, key, (row_id)tracks->all.count);
    return trace_check(scope->trace, added) ? ROW(tracks->all, tracks->all.count) : NULL;
}

/* A process's track stands under its main thread. Programs in sandboxes number their threads for themselves,
 * so a tid that a living thread of another process has is neither that thread's nor the end of it. */
static struct thread *owner_of(const struct scope *scope, const struct event *event)
{
    struct trace *trace = scope->trace;
    struct tracks_state *tracks = scope->state;
    int32_t tid = event->tid > 0 ? event->tid : event->pid;
    struct map_key key = {(uint32_t)tid, (uint32_t)event->pid};
    row_id utid = map_get(&tracks->threads_apart, key);
    if (utid)
        return *ROW(trace->threads.all, utid);
    const struct thread *holder = event->pid > 0 ? thread_find(trace, tid) : NULL;
    bool is_taken =
        holder && !holder->dead && holder->pid != event->pid && holder->pid_source >= PID_FROM_DUMP;
    if (!event_has(event, TRACK_TID_IS_INNER) && (!is_taken || tid == event->pid))
        return listed_thread(trace, tid, event->pid);
    struct thread *thread = thread_create_apart(trace, tid);
    thread_set_pid(trace, thread, event->pid, PID_FROM_DUMP);
    trace_check(trace, thread->utid && map_put(&tracks->threads_apart, key, thread->utid));
    return thread;
}

static bool on_owner(const struct scope *scope, const struct event *event)
{
    struct thread *thread = event->tid > 0 ? owner_of(scope, event) : NULL;
    if (thread)
        thread_set_name(scope->trace, thread, event_text(event, TRACK_THREAD_NAME), NAME_FROM_DUMP);
    if (event_has(event, TRACK_PROCESS_NAME))
        process_set_name(scope->trace, event->pid, event_text(event, TRACK_PROCESS_NAME));
    return true;
}

/* Async slices end first in, first out, so each depth has a key of its own. */
static struct async_key innermost_key(const struct track_state *track)
{
    return (struct async_key){&on_track, track->id, track->depth};
}

/* A slice that a gap or a marker has cut still gets its end, which must not go to the slice around it. */
static uint32_t innermost_identity(const struct track_state *track)
{
    return (uint32_t)hash_mix(hash_mix(0, track->id), track->depth) | 1;
}

static void list_under_writer(const struct scope *scope, struct track_state *track, const struct event *event)
{
    struct tracks_state *tracks = scope->state;
    struct map_key writer = {(uint64_t)event_number(event, TRACK_WRITER)};
    track->next_of_writer = map_get(&tracks->first_of_writer, writer);
    track->is_listed = true;
    trace_check(scope->trace,
                map_put(&tracks->first_of_writer, writer, (row_id)(track - tracks->all.items) + 1));
}

static bool on_begin(const struct scope *scope, const struct event *event)
{
    struct trace *trace = scope->trace;
    struct track_state *track = track_of(scope, event);
    if (!track)
        return true;
    struct thread *owner = owner_of(scope, event);
    string_id name = trace_intern(trace, event_text(event, TRACK_SLICE_NAME));
    track->thread = event_has(event, TRACK_IS_THREAD) ? owner : NULL;
    track->depth++;
    struct slice *slice = track->thread ? slice_begin(trace, owner, &nested, name, event->ts)
                                        : async_begin(trace, innermost_key(track), owner, NULL, name,
                                                      intern_field(scope, event, TRACK_NAME));
    slice->identity = innermost_identity(track);
    copy_field(scope, slice, BEGIN_ARGS, event, TRACK_ARGS);
    if (!track->is_listed)
        list_under_writer(scope, track, event);
    return true;
}

/* NULL if the track has no open slice, or a gap has cut it. */
static struct slice *end_innermost(struct trace *trace, struct track_state *track, const struct thread *owner)
{
    if (!track->depth)
        return NULL;
    struct slice *slice =
        track->thread ? slice_end_of(trace, track->thread, &nested, innermost_identity(track), trace->now)
                      : async_end(trace, innermost_key(track), owner, NULL);
    track->depth--;
    return slice;
}

static bool on_end(const struct scope *scope, const struct event *event)
{
    struct track_state *track = track_of(scope, event);
    struct slice *slice = track ? end_innermost(scope->trace, track, owner_of(scope, event)) : NULL;
    if (slice)
        copy_field(scope, slice, END_ARGS, event, TRACK_ARGS);
    return slice || unmatched_end(scope, event);
}

static bool on_state(const struct scope *scope, const struct event *event)
{
    struct track_state *track = track_of(scope, event);
    string_id state = intern_field(scope, event, TRACK_SLICE_NAME);
    if (!track || (track->depth && track->state == state))
        return true;
    end_innermost(scope->trace, track, owner_of(scope, event));
    track->state = state;
    return !state || on_begin(scope, event);
}

static bool on_instant(const struct scope *scope, const struct event *event)
{
    struct trace *trace = scope->trace;
    struct thread *owner = owner_of(scope, event);
    string_id name = trace_intern(trace, event_text(event, TRACK_SLICE_NAME));
    struct slice *slice;
    if (owner && event_has(event, TRACK_IS_THREAD)) {
        slice_begin(trace, owner, &nested, name, event->ts);
        slice = slice_end(trace, owner, &nested, event->ts);
    } else {
        struct span track = event_has(event, TRACK_NAME) ? event_text(event, TRACK_NAME) : SPAN(CATEGORY);
        slice = slice_add_to_track(trace, &nested, trace_intern(trace, track), name,
                                   (struct interval){event->ts, event->ts}, NO_CPU);
        slice->utid = owner ? owner->utid : 0;
    }
    if (slice)
        copy_field(scope, slice, BEGIN_ARGS, event, TRACK_ARGS);
    return true;
}

/* Tracks can share a name, as when each thread of a process has its own. */
static row_id counter_of(const struct scope *scope, const struct event *event)
{
    struct trace *trace = scope->trace;
    struct tracks_state *tracks = scope->state;
    struct span name = event_text(event, event_has(event, TRACK_NAME) ? TRACK_NAME : TRACK_SLICE_NAME);
    struct map_key named = {trace_intern(trace, name), .c = process_get(trace, event->pid)}, own = named;
    own.b = (uint64_t)event_number(event, TRACK_ID);
    row_id counter = map_get(&tracks->counters, own);
    if (counter)
        return counter;
    uint32_t users = map_get(&tracks->name_users, named) + 1;
    enum { LONGEST_SHARED_NAME = 480 }; /* so that the number is not cut off */
    if (users > 1)
        name =
            strings_text(&trace->strings, trace_intern_format(trace, "%.*s #%u",
                                                              (int)span_front(name, LONGEST_SHARED_NAME).size,
                                                              name.at, users));
    counter = counter_get(trace, CATEGORY, name, NO_CPU, named.c);
    trace_check(trace, counter && map_put(&tracks->name_users, named, users) &&
                           map_put(&tracks->counters, own, counter));
    return counter;
}

static bool on_counter(const struct scope *scope, const struct event *event)
{
    struct trace *trace = scope->trace;
    struct track_state *track = track_of(scope, event);
    if (!track)
        return true;
    if (!event_has(event, TRACK_SUM_NUMBER) || event_number(event, TRACK_SUM_NUMBER) != track->sum_number) {
        track->integer_sum = 0;
        track->real_sum = 0;
    }
    track->sum_number = event_has(event, TRACK_SUM_NUMBER) ? event_number(event, TRACK_SUM_NUMBER) : 0;
    row_id counter = counter_of(scope, event);
    if (!event_has(event, TRACK_REAL)) {
        track->integer_sum =
            (int64_t)((uint64_t)track->integer_sum + (uint64_t)event_number(event, TRACK_INTEGER));
        counter_set(trace, counter, track->integer_sum);
        return true;
    }
    double real = real_of_bits(event_number(event, TRACK_REAL));
    if (!isfinite(track->real_sum + real))
        return false;
    counter_set_real(trace, counter, track->real_sum += real);
    return true;
}

/* The ends of the writer's open slices may be among what it lost. */
static bool on_loss(const struct scope *scope, const struct event *event)
{
    struct tracks_state *tracks = scope->state;
    struct map_key writer = {(uint64_t)event_number(event, TRACK_WRITER)};
    for (row_id id = map_get(&tracks->first_of_writer, writer); id;
         id = ROW(tracks->all, id)->next_of_writer) {
        struct track_state *track = ROW(tracks->all, id);
        track->is_listed = false;
        while (track->depth) {
            struct slice *slice = end_innermost(scope->trace, track, NULL);
            if (slice)
                slice->unfinished = true;
        }
    }
    map_remove(&tracks->first_of_writer, writer);
    return true;
}

static void release(void *state)
{
    struct tracks_state *tracks = state;
    VEC_FREE(&tracks->all);
    map_free(&tracks->by_id);
    map_free(&tracks->threads_apart);
    map_free(&tracks->counters);
    map_free(&tracks->name_users);
    map_free(&tracks->first_of_writer);
}

static const struct event_type events[] = {
    {TRACK_BEGIN_RECORD, &layout, on_begin},     {TRACK_END_RECORD, &layout, on_end},
    {TRACK_INSTANT_RECORD, &layout, on_instant}, {TRACK_COUNTER_RECORD, &layout, on_counter},
    {TRACK_STATE_RECORD, &layout, on_state},     {TRACK_OWNER_RECORD, &layout, on_owner},
    {TRACK_LOSS_RECORD, &layout, on_loss},       {0},
};

const struct event_family track_events_family = {events, .state_size = sizeof(struct tracks_state),
                                                 .release = release};
