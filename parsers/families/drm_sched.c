/* The GPU scheduler's jobs: the wait in its queue, then the run on the hardware. */
#include "parsers/events/family.h"

enum { CONTEXT, SEQNO, POINTER, JOB, DEVICE, CLIENT, RING };

/* clang-format off */
#define ARGS {{"context"}, {"seqno"}, {"fence", ARG_TEXT}, {"job"}, {"device", ARG_TEXT}, {"client_id"}}
/* clang-format on */

static const struct slice_kind queued = {"drm_sched", .exclusive = true, .args = ARGS};
static const struct slice_kind running = {"drm_sched", .exclusive = true, .args = ARGS};

/* A job is known by its fence: a pointer until about 6.17, then its context and seqno. */
/* clang-format off */
#define FENCE_FIELDS \
    {"fence_context", FIELD_INTEGER, .optional = true}, \
    {"fence_seqno", FIELD_INTEGER, .optional = true}, \
    {"fence", FIELD_POINTER, .optional = true}
/* clang-format on */

static const struct event_layout job_layout = {
    .fields = {FENCE_FIELDS,
               {"id", FIELD_INTEGER, .optional = true},
               {"dev", FIELD_TEXT, .optional = true},
               {"client_id", FIELD_INTEGER, .optional = true},
               {"ring", FIELD_PHRASE, .raw = "name"}},
    .spellings =
        {"dev={dev}, fence={fence_context}:{fence_seqno}, ring={ring}, job count:{*}, client_id:{client_id}",
         "entity={*}, id={id}, fence={fence}, ring={ring}, job count:{*}"},
};

static const struct event_layout done_layout = {
    .fields = {FENCE_FIELDS},
    .spellings = {"fence={fence_context}:{fence_seqno} signaled", "fence={fence} signaled"},
};

/* False if the event names no fence. */
static bool find_key(struct trace *trace, const struct event *event, struct async_key *key)
{
    if (event_has(event, CONTEXT) && event_has(event, SEQNO))
        *key = (struct async_key){&queued, event_number(event, CONTEXT), event_number(event, SEQNO)};
    else if (event_has(event, POINTER))
        *key = (struct async_key){&queued, UINT64_MAX, trace_intern(trace, event_text(event, POINTER))};
    else
        return false;
    return true;
}

static bool on_job(const struct scope *scope, const struct event *event)
{
    struct trace *trace = scope->trace;
    struct async_key key;
    if (!find_key(scope->trace, event, &key))
        return false;
    bool runs = scope->variant;
    if (runs) {
        async_end(trace, key, scope->thread, scope->cpu);
        key.kind = &running;
    }
    string_id name = trace_intern(trace, runs ? SPAN("running") : SPAN("queued"));
    string_id ring = trace_intern(trace, event_text(event, RING));
    copy_fields(scope, async_begin(trace, key, scope->thread, scope->cpu, name, ring), event, RING);
    return true;
}

static bool on_done(const struct scope *scope, const struct event *event)
{
    struct async_key key;
    if (!find_key(scope->trace, event, &key))
        return false;
    const struct thread *thread = acting_thread(scope, event);
    struct slice *never_seen_to_run = async_end(scope->trace, key, thread, scope->cpu);
    if (never_seen_to_run)
        never_seen_to_run->unfinished = true;
    key.kind = &running;
    return async_end(scope->trace, key, thread, scope->cpu) || unmatched_end(scope, event);
}

static const struct event_type events[] = {
    {"drm_sched_job", &job_layout, on_job, false},
    {"drm_run_job", &job_layout, on_job, true},
    {"drm_sched_process_job", &done_layout, on_done},
    {"drm_sched_job_queue", &job_layout, on_job, false},
    {"drm_sched_job_run", &job_layout, on_job, true},
    {"drm_sched_job_done", &done_layout, on_done},
    {0},
};

const struct event_family drm_sched_family = {events};
