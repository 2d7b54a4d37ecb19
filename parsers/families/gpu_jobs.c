/* GPU jobs, as the DRM scheduler and the amdgpu, i915, msm and Adreno drivers tell of them. */
#include "parsers/model/gpu_jobs.h"
#include "parsers/base/number.h"
#include "parsers/events/family.h"
#include "parsers/families/i915_request.h"

#include <inttypes.h>

struct gpu_state {
    struct gpu_job_tracker tracker;
    struct map handovers; /* see leave_for_partner */
    bool scheduler_traces_runs;
};

static struct gpu_job_tracker *tracker_of(const struct scope *scope)
{
    return &((struct gpu_state *)scope->state)->tracker;
}

static string_id text_or_none(struct trace *trace, const struct event *event, int field)
{
    return event_has(event, field) ? trace_intern(trace, event_text(event, field)) : NO_STRING;
}

/* From a context's field and the seqno's, which follows it. */
static struct fence_number fence_at(const struct event *event, int field)
{
    if (!event_has(event, field) || !event_has(event, field + 1))
        return (struct fence_number){0};
    return (struct fence_number){event_number(event, field), event_number(event, field + 1), true};
}

/* msm and the scheduler have no name for a job in common. Nor has amdgpu in a binary trace from before 5.19,
 * where the scheduler's ring is only an address. But one thread traces the driver's submission and then the
 * scheduler's, and one the scheduler's run and then the driver's. The first leaves the job for the second. */
#define ANY_AMDGPU_RING UINT64_MAX

static void leave_for_partner(const struct scope *scope, uint64_t ring, row_id job)
{
    struct map *handovers = &((struct gpu_state *)scope->state)->handovers;
    struct map_key key = {scope->thread->utid, ring, (uint32_t)scope->variant};
    trace_check(scope->trace, !job || map_put(handovers, key, job));
}

static row_id take_from_partner(const struct scope *scope, uint64_t ring)
{
    struct map *handovers = &((struct gpu_state *)scope->state)->handovers;
    struct map_key key = {scope->thread->utid, ring, (uint32_t)scope->variant};
    row_id job = map_get(handovers, key);
    map_remove(handovers, key);
    return job;
}

/* The scheduler. It knows a job by its fence: a pointer until about 6.17, then its context and seqno. */

enum { CONTEXT, SEQNO, POINTER, JOB, DEVICE, CLIENT, RING, ENTITY, JOBS_ON_RING = ENTITY + 2 };

/* clang-format off */
#define ARGS {{"context"}, {"seqno"}, {"fence", ARG_TEXT}, {"job"}, {"device", ARG_TEXT}, {"client_id"}}
#define FENCE_FIELDS \
    {"fence_context", FIELD_INTEGER, OPTIONAL}, \
    {"fence_seqno", FIELD_INTEGER, OPTIONAL}, \
    {"fence", FIELD_POINTER, OPTIONAL}
/* clang-format on */

static const struct slice_kind queued = {"drm_sched", .exclusive = true, .args = ARGS};
static const struct slice_kind running = {"drm_sched", .exclusive = true, .args = ARGS};

static const struct event_layout job_layout = {
    .fields = {FENCE_FIELDS,
               {"id", FIELD_INTEGER, OPTIONAL},
               {"dev", FIELD_PHRASE, OPTIONAL},
               {"client_id", FIELD_INTEGER, OPTIONAL},
               {"ring", FIELD_PHRASE, .raw = "name"},
               {"entity", FIELD_POINTER, OPTIONAL},
               {"job_count", FIELD_INTEGER, OPTIONAL},
               {"hw_job_count", FIELD_INTEGER, OPTIONAL}},
    .spellings = {"dev={dev}, fence={fence_context}:{fence_seqno}, ring={ring}, job count:{job_count}, "
                  "hw job count:{hw_job_count}, client_id:{client_id}",
                  "entity={entity}, id={id}, fence={fence}, ring={ring}, job count:{job_count}, "
                  "hw job count:{hw_job_count}"},
};

static const struct event_layout done_layout = {
    .fields = {FENCE_FIELDS},
    .spellings = {"fence={fence_context}:{fence_seqno} signaled", "fence={fence} signaled"},
};

/* False if the event names no fence. */
static bool read_fence(struct trace *trace, const struct event *event, struct gpu_job_names *names,
                       struct async_key *key)
{
    names->fence = fence_at(event, CONTEXT);
    if (names->fence.known) {
        *key = (struct async_key){&queued, names->fence.context, names->fence.seqno};
        return true;
    }
    names->fence_pointer = text_or_none(trace, event, POINTER);
    *key = (struct async_key){&queued, UINT64_MAX, names->fence_pointer};
    return event_has(event, POINTER);
}

static void track_scheduled_job(const struct scope *scope, const struct event *event,
                                struct gpu_sighting *sighting)
{
    sighting->device = text_or_none(scope->trace, event, DEVICE);
    sighting->queue = event_has(event, ENTITY) ? text_or_none(scope->trace, event, ENTITY)
                                               : (uint64_t)sighting->names.fence.context;
    sighting->runs_alone = event_has(event, JOBS_ON_RING) && event_number(event, JOBS_ON_RING) == 1;
    if (event_has(event, JOB)) {
        sighting->names.series = sighting->ring;
        sighting->names.number = event_number(event, JOB);
    }
    struct span ring = event_text(event, RING);
    int64_t partner_ring = (int64_t)ANY_AMDGPU_RING;
    bool may_have_partner =
        span_starts_with(ring, SPAN("0x")) || (span_starts_with(ring, SPAN("ring")) &&
                                               parse_integer(span_skip(ring, strlen("ring")), &partner_ring));
    if (may_have_partner && scope->variant == GPU_SUBMIT)
        sighting->same_as = take_from_partner(scope, partner_ring);
    row_id job = gpu_job_reach(scope->trace, tracker_of(scope), sighting, scope->variant);
    if (may_have_partner && scope->variant == GPU_RUN)
        leave_for_partner(scope, partner_ring, job);
}

static bool on_scheduled(const struct scope *scope, const struct event *event)
{
    struct trace *trace = scope->trace;
    struct gpu_sighting sighting = {.ring = text_or_none(trace, event, RING), .utid = scope->thread->utid};
    struct async_key key;
    if (!read_fence(trace, event, &sighting.names, &key))
        return false;
    track_scheduled_job(scope, event, &sighting);
    bool runs = scope->variant == GPU_RUN;
    if (runs) {
        ((struct gpu_state *)scope->state)->scheduler_traces_runs = true;
        async_end(trace, key, scope->thread, scope->cpu);
        key.kind = &running;
    }
    string_id name = trace_intern(trace, runs ? SPAN("running") : SPAN("queued"));
    copy_fields(scope, async_begin(trace, key, scope->thread, scope->cpu, name, sighting.ring), event, RING);
    return true;
}

static bool on_scheduled_done(const struct scope *scope, const struct event *event)
{
    struct trace *trace = scope->trace;
    struct gpu_sighting sighting = {0};
    struct async_key key;
    if (!read_fence(trace, event, &sighting.names, &key))
        return false;
    gpu_job_reach(trace, tracker_of(scope), &sighting, GPU_DONE);
    const struct thread *thread = acting_thread(scope, event);
    struct slice *never_seen_to_run = async_end(trace, key, thread, scope->cpu);
    if (never_seen_to_run) {
        if (!((struct gpu_state *)scope->state)->scheduler_traces_runs) /* drm_run_job came in 2020 */
            return true;
        never_seen_to_run->unfinished = true;
    }
    key.kind = &running;
    return async_end(trace, key, thread, scope->cpu) || unmatched_end(scope, event);
}

enum { AWAITED_CONTEXT, AWAITED_SEQNO, WAITER, AWAITED_POINTER = WAITER, WAITER_NUMBER, WAITER_RING };

static const struct event_layout unschedulable_layout = {
    .fields = {{"ctx", FIELD_INTEGER},
               {"seqno", FIELD_INTEGER},
               {"fence_context", FIELD_INTEGER},
               {"fence_seqno", FIELD_INTEGER}},
    .spellings = {"fence={fence_context}:{fence_seqno} depends on unsignalled fence={ctx}:{seqno}",
                  "fence={fence_context}:{fence_seqno} depends on fence={ctx}:{seqno}"},
};

static bool on_unschedulable(const struct scope *scope, const struct event *event)
{
    gpu_job_wait(scope->trace, tracker_of(scope), &(struct gpu_sighting){.names = {fence_at(event, WAITER)}},
                 &(struct gpu_job_names){fence_at(event, AWAITED_CONTEXT)});
    return true;
}

static const struct event_layout wait_dep_layout = {
    .fields = {{"context", FIELD_INTEGER, .raw = "ctx"},
               {"seq", FIELD_INTEGER, .raw = "seqno"},
               {"fence", FIELD_POINTER},
               {"id", FIELD_INTEGER},
               {"ring", FIELD_PHRASE, .raw = "name"}},
    .spellings = {"job ring={ring}, id={id}, depends fence={fence}, context={context}, seq={seq}"},
};

static bool on_wait_dep(const struct scope *scope, const struct event *event)
{
    struct trace *trace = scope->trace;
    string_id ring = text_or_none(trace, event, WAITER_RING);
    struct gpu_sighting waiter = {{.series = ring, .number = event_number(event, WAITER_NUMBER)},
                                  .ring = ring};
    struct gpu_job_names awaited = {fence_at(event, AWAITED_CONTEXT),
                                    text_or_none(trace, event, AWAITED_POINTER)};
    gpu_job_wait(trace, tracker_of(scope), &waiter, &awaited);
    return true;
}

/* amdgpu. Its timeline is the scheduler's ring, and its sched_job the scheduler's id. */

enum { AMDGPU_CONTEXT, AMDGPU_SEQNO, AMDGPU_TIMELINE, AMDGPU_JOB };

static const struct event_layout amdgpu_layout = {
    .fields = {{"context", FIELD_INTEGER},
               {"seqno", FIELD_INTEGER},
               {"timeline", FIELD_PHRASE},
               {"sched_job", FIELD_INTEGER, OPTIONAL, .raw = "sched_job_id"},
               {"ring_name", FIELD_PHRASE, OPTIONAL, .raw = "ring|ring_name"},
               {"num_ibs", FIELD_INTEGER, OPTIONAL}},
    .spellings = {"timeline={timeline}, fence={context}:{seqno}, ring_name={ring_name}, num_ibs={num_ibs}",
                  "sched_job={sched_job}, timeline={timeline}, context={context}, seqno={seqno}, "
                  "ring_name={ring_name}, num_ibs={num_ibs}"},
};

static bool on_amdgpu(const struct scope *scope, const struct event *event)
{
    struct gpu_sighting sighting = {.names = {fence_at(event, AMDGPU_CONTEXT)},
                                    .by_driver = true,
                                    .ring = text_or_none(scope->trace, event, AMDGPU_TIMELINE),
                                    .utid = scope->thread->utid};
    if (event_has(event, AMDGPU_JOB)) {
        sighting.names.series = sighting.ring;
        sighting.names.number = event_number(event, AMDGPU_JOB);
    }
    if (scope->variant == GPU_RUN)
        sighting.same_as = take_from_partner(scope, ANY_AMDGPU_RING);
    row_id job = gpu_job_reach(scope->trace, tracker_of(scope), &sighting, scope->variant);
    if (scope->variant == GPU_SUBMIT)
        leave_for_partner(scope, ANY_AMDGPU_RING, job);
    return true;
}

/* i915. */

static const struct event_layout i915_add_layout = {
    .fields = {I915_REQUEST_FIELDS, {"tail", FIELD_INTEGER, OPTIONAL}},
    .spellings = I915_REQUEST_SPELLINGS(", tail={tail}"),
};

static const struct event_layout i915_in_layout = {
    .fields = {I915_REQUEST_FIELDS, {"prio", FIELD_INTEGER, OPTIONAL}, {"port", FIELD_INTEGER, OPTIONAL}},
    .spellings = I915_REQUEST_SPELLINGS(", prio={prio}, port={port}"),
};

static bool on_i915(const struct scope *scope, const struct event *event)
{
    struct trace *trace = scope->trace;
    struct gpu_sighting sighting = {
        .names = {fence_at(event, I915_CONTEXT)},
        .by_driver = true,
        .ring = i915_engine_name(trace, event),
        .device = trace_intern_format(trace, "card%" PRId64, event_number(event, I915_DEVICE)),
        .utid = scope->thread->utid};
    gpu_job_reach(trace, tracker_of(scope), &sighting, scope->variant);
    return true;
}

/* msm. */

enum { MSM_ID, MSM_RING, MSM_PID, MSM_SEQNO };

/* clang-format off */
#define MSM_FIELDS {"id", FIELD_INTEGER}, {"ring", FIELD_INTEGER, .raw = "ringid"}, {"pid", FIELD_INTEGER, OPTIONAL}
/* clang-format on */

static const struct event_layout msm_submit_layout = {
    .fields = {MSM_FIELDS,
               {"bos", FIELD_INTEGER, OPTIONAL, .raw = "nr_bos"},
               {"cmds", FIELD_INTEGER, OPTIONAL, .raw = "nr_cmds"}},
};

static const struct event_layout msm_flush_layout = {
    .fields = {MSM_FIELDS, {"seqno", FIELD_INTEGER}, {"ticks", FIELD_INTEGER, OPTIONAL}},
    .spellings = {"id={id} pid={pid} ring={ring}:{seqno} ticks={ticks}"},
};

static const struct event_layout msm_retired_layout = {
    .fields = {MSM_FIELDS,
               {"seqno", FIELD_INTEGER},
               {"elapsed", FIELD_INTEGER, OPTIONAL},
               {"mhz", FIELD_INTEGER, OPTIONAL, .raw = "clock"},
               {"start", FIELD_INTEGER, OPTIONAL, .raw = "start_ticks"},
               {"end", FIELD_INTEGER, OPTIONAL, .raw = "end_ticks"}},
    .spellings =
        {"id={id} pid={pid} ring={ring}:{seqno} elapsed={elapsed} ns mhz={mhz} start={start} end={end}"},
};

/* The kernel prints msm's unsigned id and seqno as signed. */
static bool on_msm(const struct scope *scope, const struct event *event)
{
    struct trace *trace = scope->trace;
    int64_t ring = event_number(event, MSM_RING);
    struct gpu_sighting sighting = {.names = {.series = trace_intern(trace, SPAN("msm")),
                                              .number = (uint32_t)event_number(event, MSM_ID)},
                                    .by_driver = true,
                                    .ring = trace_intern_format(trace, "ring %" PRId64, ring),
                                    .utid = scope->thread->utid,
                                    .same_as =
                                        scope->variant == GPU_RUN ? take_from_partner(scope, ring) : 0};
    row_id job = gpu_job_reach(trace, tracker_of(scope), &sighting, scope->variant);
    if (scope->variant == GPU_SUBMIT)
        leave_for_partner(scope, ring, job);
    else
        gpu_job_offer_seqno(tracker_of(scope), job, (uint32_t)event_number(event, MSM_SEQNO));
    return true;
}

/* Qualcomm's own driver for Adreno. A job is known by its context and a count that it calls a timestamp. */

enum { ADRENO_CONTEXT, ADRENO_COUNT };

static const struct event_layout adreno_layout = {
    .fields = {{"ctx", FIELD_INTEGER, .raw = "id"}, {"ts", FIELD_INTEGER, .raw = "timestamp"}},
};

static bool on_adreno(const struct scope *scope, const struct event *event)
{
    uint32_t context = (uint32_t)event_number(event, ADRENO_CONTEXT);
    uint32_t count = (uint32_t)event_number(event, ADRENO_COUNT);
    string_id adreno = trace_intern(scope->trace, SPAN("adreno"));
    struct gpu_sighting sighting = {
        .names = {.series = adreno, .number = (int64_t)((uint64_t)context << 32 | count)},
        .by_driver = true,
        .ring = adreno,
        .utid = scope->thread->utid};
    /* A wait for a fence is queued too, without a count, and is no work for the GPU. */
    if (count)
        gpu_job_offer_seqno(tracker_of(scope),
                            gpu_job_reach(scope->trace, tracker_of(scope), &sighting, scope->variant), count);
    return true;
}

static void gap(struct trace *trace, void *opaque, struct cpu *cpu)
{
    (void)trace, (void)cpu;
    struct gpu_state *state = opaque;
    gpu_jobs_gap(&state->tracker);
    map_free(&state->handovers);
}

static void finish(struct trace *trace, void *state)
{
    gpu_jobs_finish(trace, &((struct gpu_state *)state)->tracker);
}

static void release(void *opaque)
{
    struct gpu_state *state = opaque;
    gpu_jobs_free(&state->tracker);
    map_free(&state->handovers);
}

static const struct event_type events[] = {
    {"drm_sched_job_queue", &job_layout, on_scheduled, GPU_SUBMIT},
    {"drm_sched_job_unschedulable", &unschedulable_layout, on_unschedulable},
    {"drm_sched_job_run", &job_layout, on_scheduled, GPU_RUN},
    {"drm_sched_job_done", &done_layout, on_scheduled_done},
    {"drm_sched_job", &job_layout, on_scheduled, GPU_SUBMIT},
    {"drm_sched_job_wait_dep", &wait_dep_layout, on_wait_dep},
    {"drm_run_job", &job_layout, on_scheduled, GPU_RUN},
    {"drm_sched_process_job", &done_layout, on_scheduled_done},
    {"amdgpu_cs_ioctl", &amdgpu_layout, on_amdgpu, GPU_SUBMIT},
    {"amdgpu_sched_run_job", &amdgpu_layout, on_amdgpu, GPU_RUN},
    {"i915_request_add", &i915_add_layout, on_i915, GPU_SUBMIT},
    {"i915_request_in", &i915_in_layout, on_i915, GPU_RUN},
    {"msm_gpu_submit", &msm_submit_layout, on_msm, GPU_SUBMIT},
    {"msm_gpu_submit_flush", &msm_flush_layout, on_msm, GPU_RUN},
    {"msm_gpu_submit_retired", &msm_retired_layout, on_msm, GPU_DONE},
    {"adreno_cmdbatch_queued", &adreno_layout, on_adreno, GPU_SUBMIT},
    {"adreno_cmdbatch_submitted", &adreno_layout, on_adreno, GPU_RUN},
    {"adreno_cmdbatch_retired", &adreno_layout, on_adreno, GPU_DONE},
    {0},
};

const struct event_family gpu_jobs_family = {events, .state_size = sizeof(struct gpu_state), .gap = gap,
                                             .finish = finish, .release = release};
