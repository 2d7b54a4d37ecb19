#include "parsers/model/gpu_jobs.h"

#include "parsers/model/trace.h"

const struct row_type gpu_job_rows = {sizeof(struct gpu_job)};

struct tracked_job {
    struct gpu_job row;
    struct gpu_job_names names;
    struct fence_number awaited;
    bool submitted[2]; /* by gpu_sighting.by_driver */
    row_id row_number; /* 0 if it gets no row */
};

static struct map_key number_key(const struct gpu_job_names *names)
{
    return (struct map_key){.a = (uint64_t)names->number, .c = names->series};
}

static bool names_conflict(const struct gpu_job_names *a, const struct gpu_job_names *b)
{
    if (a->fence.known && b->fence.known &&
        ((uint32_t)a->fence.context != (uint32_t)b->fence.context ||
         (uint32_t)a->fence.seqno != (uint32_t)b->fence.seqno))
        return true;
    return (a->fence_pointer && b->fence_pointer && a->fence_pointer != b->fence_pointer) ||
           (a->series && a->series == b->series && a->number != b->number);
}

/* Pointers are reused, and two GPUs number their jobs alike, so one name in common is not enough. */
static bool may_be(const struct tracked_job *job, const struct gpu_sighting *sighting, enum gpu_stage stage)
{
    if (stage != GPU_DONE && job->row.stage_ts[GPU_DONE] != NO_TIME)
        return false;
    if (stage == GPU_SUBMIT && job->submitted[sighting->by_driver])
        return false;
    return !names_conflict(&job->names, &sighting->names);
}

static row_id find_job(const struct gpu_job_tracker *tracker, const struct gpu_sighting *sighting,
                       enum gpu_stage stage)
{
    const struct gpu_job_names *names = &sighting->names;
    row_id candidates[] = {
        names->fence.known ? map_get(&tracker->by_fence, fence_key(names->fence)) : 0,
        map_get(&tracker->by_pointer, (struct map_key){names->fence_pointer}),
        map_get(&tracker->by_number, number_key(names)),
        sighting->same_as,
    };
    for (size_t i = 0; i < COUNT_OF(candidates); i++) {
        if (candidates[i] && may_be(ROW(tracker->jobs, candidates[i]), sighting, stage))
            return candidates[i];
    }
    return 0;
}

static row_id add_job(struct trace *trace, struct gpu_job_tracker *tracker)
{
    struct tracked_job job = {.row = {.time = {trace->now, trace->now},
                                      .context = -1,
                                      .seqno = -1,
                                      .stage_ts = {NO_TIME, NO_TIME, NO_TIME},
                                      .start_ts = NO_TIME}};
    return trace_check(trace, VEC_PUSH(&tracker->jobs, job)) ? (row_id)tracker->jobs.count : 0;
}

static void learn(struct trace *trace, struct gpu_job_tracker *tracker, row_id id,
                  const struct gpu_sighting *sighting)
{
    struct tracked_job *job = ROW(tracker->jobs, id);
    const struct gpu_job_names *names = &sighting->names;
    if (names->fence.known) {
        job->names.fence = names->fence;
        job->row.context = names->fence.context;
        job->row.seqno = names->fence.seqno;
        trace_check(trace, map_put(&tracker->by_fence, fence_key(names->fence), id));
    }
    if (names->fence_pointer) {
        job->names.fence_pointer = names->fence_pointer;
        trace_check(trace, map_put(&tracker->by_pointer, (struct map_key){names->fence_pointer}, id));
    }
    if (names->series) {
        job->names.series = names->series;
        job->names.number = names->number;
        trace_check(trace, map_put(&tracker->by_number, number_key(names), id));
    }
    if (sighting->ring && (sighting->by_driver || !job->row.ring))
        job->row.ring = sighting->ring;
    if (sighting->device)
        job->row.device = sighting->device;
}

row_id gpu_job_reach(struct trace *trace, struct gpu_job_tracker *tracker,
                     const struct gpu_sighting *sighting, enum gpu_stage stage)
{
    row_id id = find_job(tracker, sighting, stage);
    if (!id && (stage == GPU_DONE || !(id = add_job(trace, tracker))))
        return 0;
    learn(trace, tracker, id, sighting);
    struct tracked_job *job = ROW(tracker->jobs, id);
    job->submitted[sighting->by_driver] |= stage == GPU_SUBMIT;
    if (stage == GPU_DONE)
        map_remove(&tracker->by_pointer, (struct map_key){job->names.fence_pointer});
    if (job->row.stage_ts[stage] != NO_TIME)
        return id;
    job->row.stage_ts[stage] = job->row.time.end = trace->now;
    if (stage == GPU_SUBMIT)
        job->row.utid = sighting->utid;
    if (stage == GPU_RUN)
        trace_check(trace,
                    VEC_PUSH(&tracker->runs, (struct gpu_run){id, sighting->utid, sighting->queue,
                                                              sighting->names.number, sighting->runs_alone}));
    return id;
}

/* On its own ring, a job waits only for the fence that says that another was handed over. That has the
 * context before the one by which the scheduler names the job. */
static row_id job_scheduled_by(const struct gpu_job_tracker *tracker, struct fence_number fence)
{
    fence.context = (int64_t)((uint64_t)fence.context + 1);
    row_id id = find_job(tracker, &(struct gpu_sighting){.names = {fence}}, GPU_DONE);
    return id && ROW(tracker->jobs, id)->submitted[false] ? id : 0;
}

void gpu_job_wait(struct trace *trace, struct gpu_job_tracker *tracker, const struct gpu_sighting *sighting,
                  const struct gpu_job_names *awaited)
{
    row_id id = find_job(tracker, sighting, GPU_RUN);
    if (!id && !(id = add_job(trace, tracker)))
        return;
    learn(trace, tracker, id, sighting);
    struct tracked_job *job = ROW(tracker->jobs, id);
    job->awaited = awaited->fence;
    row_id other = find_job(tracker, &(struct gpu_sighting){.names = *awaited}, GPU_DONE);
    job->row.waited_for_job = other ? other : job_scheduled_by(tracker, awaited->fence);
    if (job->row.waited_for_job == id) /* panfrost's rings share one name, and so their numbers */
        job->row.waited_for_job = 0;
    /* The old scheduler events tell the number of a job's fence only here. */
    if (other && !ROW(tracker->jobs, other)->names.fence.known)
        learn(trace, tracker, other, &(struct gpu_sighting){.names = {awaited->fence}});
}

void gpu_job_offer_seqno(struct gpu_job_tracker *tracker, row_id id, int64_t seqno)
{
    if (id && !ROW(tracker->jobs, id)->names.fence.known)
        ROW(tracker->jobs, id)->row.seqno = seqno;
}

void gpu_jobs_gap(struct gpu_job_tracker *tracker)
{
    map_free(&tracker->by_pointer); /* any of them may have passed to another job */
}

/* The trace's fences by number. A number comes again if the file holds several boots. */
struct fence_finder {
    struct map earliest;
    VEC(row_id) next; /* by fence: the next one with its number */
};

static bool list_fences(const struct trace *trace, struct fence_finder *finder)
{
    if (!VEC_EXTEND(&finder->next, trace->fences.count))
        return false;
    for (row_id id = (row_id)trace->fences.count; id; id--) {
        const struct fence *fence = ROW(trace->fences, id);
        struct map_key key = fence_key((struct fence_number){fence->context, fence->seqno});
        *ROW(finder->next, id) = map_get(&finder->earliest, key);
        if (!map_put(&finder->earliest, key, id))
            return false;
    }
    return true;
}

static bool signalled_before(const struct fence *fence, int64_t ts)
{
    return fence->stage_ts[FENCE_SIGNAL] != NO_TIME && fence->stage_ts[FENCE_SIGNAL] < ts;
}

/* The fence that had this number at `ts`, which must not fall from call to call. 0 if there is none. */
static row_id find_fence(struct trace *trace, struct fence_finder *finder, struct fence_number number,
                         int64_t ts)
{
    bool identifies = number.known && (number.context || number.seqno);
    row_id id = identifies ? map_get(&finder->earliest, fence_key(number)) : 0;
    for (row_id next; id && (next = *ROW(finder->next, id)); id = next) {
        if (ROW(trace->fences, next)->ts > ts && !signalled_before(ROW(trace->fences, id), ts))
            break;
        trace_check(trace, map_put(&finder->earliest, fence_key(number), next));
    }
    return id;
}

static void join_fences(struct trace *trace, struct gpu_job_tracker *tracker)
{
    struct fence_finder finder = {0};
    bool listed = trace_check(trace, list_fences(trace, &finder));
    for (size_t i = 0; listed && i < tracker->jobs.count; i++) {
        struct tracked_job *job = &tracker->jobs.items[i];
        struct gpu_job *row = &job->row;
        row->waited_for_fence = find_fence(trace, &finder, job->awaited, row->time.ts);
        row_id own = find_fence(trace, &finder, job->names.fence, row->time.ts);
        if (!own || signalled_before(ROW(trace->fences, own), row->time.ts))
            continue;
        row->fence = own;
        if (row->stage_ts[GPU_DONE] == NO_TIME)
            row->stage_ts[GPU_DONE] = ROW(trace->fences, own)->stage_ts[FENCE_SIGNAL];
        row->time.end = later_of(row->time.end, row->stage_ts[GPU_DONE]);
    }
    map_free(&finder.earliest);
    VEC_FREE(&finder.next);
}

void gpu_jobs_finish(struct trace *trace, struct gpu_job_tracker *tracker)
{
    if (!tracker->jobs.count)
        return;
    join_fences(trace, tracker);
    row_id rows = 0;
    for (size_t i = 0; i < tracker->jobs.count; i++) {
        struct tracked_job *job = &tracker->jobs.items[i];
        if (job->row.stage_ts[GPU_SUBMIT] != NO_TIME || job->row.stage_ts[GPU_RUN] != NO_TIME)
            job->row_number = ++rows;
    }
    for (size_t i = 0; i < tracker->jobs.count; i++) {
        const struct tracked_job *job = &tracker->jobs.items[i];
        struct gpu_job *row = job->row_number ? row_set_add(trace, &gpu_job_rows) : NULL;
        if (!row)
            continue;
        *row = job->row;
        if (row->waited_for_job)
            row->waited_for_job = ROW(tracker->jobs, row->waited_for_job)->row_number;
    }
    for (size_t i = 0; i < tracker->runs.count; i++)
        tracker->runs.items[i].job = ROW(tracker->jobs, tracker->runs.items[i].job)->row_number;
    if (!trace->out_of_memory)
        gpu_find_starts(trace, row_set_of(trace, &gpu_job_rows).items, tracker->runs.items,
                        tracker->runs.count);
}

void gpu_jobs_free(struct gpu_job_tracker *tracker)
{
    VEC_FREE(&tracker->jobs);
    VEC_FREE(&tracker->runs);
    map_free(&tracker->by_fence);
    map_free(&tracker->by_pointer);
    map_free(&tracker->by_number);
}
