/* When did a GPU job start? No event says, but hardware mostly works on one job at a time, so a job starts
 * when those handed over before it are done. Where jobs do not take turns like that, their start is not
 * known. */
#include "parsers/model/gpu_jobs.h"
#include "parsers/model/trace.h"

#include <stdlib.h>

struct engine {
    bool mixes_queues; /* jobs of different queues may run side by side, or in any order */
    size_t latest;     /* its latest run's position, plus one */
    size_t last_done;  /* likewise, of the run so far that was done last */
};

struct engines {
    struct gpu_job *jobs;
    const struct gpu_run *runs;
    struct engine *all; /* by id; there is room for one for each run */
    size_t *previous;   /* by run: the one before it on its engine, plus one */
};

/* The part of a ring's name that stands for the hardware, if the driver makes a ring for each of its clients'
 * queues or gives several rings one name. Otherwise empty. These are xe, panfrost, panthor, nouveau and
 * PowerVR. */
static struct span shared_name_in(struct span ring)
{
    static const char *const names[] = {"rcs",      "vcs",     "vecs",          "bcs",           "ccs",
                                        "gsccs",    "pan_js",  "panthor-queue", "nouveau_sched", "geometry",
                                        "fragment", "compute", "transfer"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        struct span rest = ring;
        if (span_take(&rest, span_of(names[i])) && (!rest.size || is_digit(*rest.at) || *rest.at == '-'))
            return span_of(names[i]);
    }
    return SPAN("");
}

/* Until Linux 6.8 each ring had a thread of its own name, which tells apart rings that are named alike. */
static row_id scheduler_thread(const struct trace *trace, const struct gpu_run *run, struct span ring)
{
    enum { LONGEST_COMM = 15 };
    return run->by &&
                   span_equals((*ROW(trace->threads.all, run->by))->name_text, span_front(ring, LONGEST_COMM))
               ? run->by
               : 0;
}

static void number_engines(struct trace *trace, struct engines *engines, size_t count)
{
    struct map ids = {0};
    for (size_t i = 0; i < count && !trace->out_of_memory; i++) {
        struct gpu_job *job = &engines->jobs[engines->runs[i].job - 1];
        struct span ring = strings_text(&trace->strings, job->ring);
        row_id thread = scheduler_thread(trace, &engines->runs[i], ring);
        struct span shared = thread ? SPAN("") : shared_name_in(ring);
        struct map_key key = {job->device, shared.size ? trace_intern(trace, shared) : job->ring, thread};
        if (!(job->engine = map_get(&ids, key))) {
            job->engine = (row_id)ids.count + 1;
            trace_check(trace, map_put(&ids, key, job->engine));
        }
        struct engine *engine = &engines->all[job->engine];
        engine->mixes_queues = shared.size;
        engines->previous[i] = engine->latest;
        engine->latest = i + 1;
    }
    map_free(&ids);
}

static struct gpu_job *job_of(const struct engines *engines, size_t run)
{
    return &engines->jobs[engines->runs[run].job - 1];
}

/* Two GPUs may name their rings alike. Then a job can have its ring to itself, by the scheduler's count,
 * while one that is numbered quite differently is still on "that" ring. */
static void find_namesakes(struct engines *engines, size_t count)
{
    enum { NEARBY_NUMBERS = 64 };
    for (size_t i = 0; i < count; i++) {
        if (!engines->previous[i])
            continue;
        const struct gpu_run *run = &engines->runs[i], *before = &engines->runs[engines->previous[i] - 1];
        const struct gpu_job *job = job_of(engines, i), *ahead = job_of(engines, engines->previous[i] - 1);
        uint64_t distance = (uint64_t)run->number - (uint64_t)before->number;
        if (run->alone && !job->device && ahead->stage_ts[GPU_DONE] > job->stage_ts[GPU_RUN] &&
            run->queue != before->queue &&
            (!distance || distance + NEARBY_NUMBERS > UINT64_C(2) * NEARBY_NUMBERS))
            engines->all[job->engine].mixes_queues = true;
    }
}

/* Of this run, and of the earlier ones that it met on the hardware. */
static void forget_starts(const struct engines *engines, size_t run)
{
    int64_t run_ts = job_of(engines, run)->stage_ts[GPU_RUN];
    job_of(engines, run)->start_ts = NO_TIME;
    for (size_t earlier = engines->previous[run]; earlier; earlier = engines->previous[earlier - 1]) {
        struct gpu_job *job = job_of(engines, earlier - 1);
        if (job->start_ts == NO_TIME ||
            (job->stage_ts[GPU_DONE] != NO_TIME && job->stage_ts[GPU_DONE] <= run_ts))
            break;
        job->start_ts = NO_TIME;
    }
}

static void take_turns(struct engines *engines, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        struct gpu_job *job = job_of(engines, i);
        struct engine *engine = &engines->all[job->engine];
        int64_t free_ts =
            engine->last_done ? job_of(engines, engine->last_done - 1)->stage_ts[GPU_DONE] : NO_TIME;
        int64_t done_ts = job->stage_ts[GPU_DONE];
        job->start_ts = later_of(job->stage_ts[GPU_RUN], free_ts);
        bool overtook = done_ts != NO_TIME && done_ts < free_ts;
        bool met_another_queue = engine->mixes_queues && free_ts > job->stage_ts[GPU_RUN] &&
                                 engines->runs[engine->last_done - 1].queue != engines->runs[i].queue;
        if (overtook || met_another_queue)
            forget_starts(engines, i);
        if (done_ts > free_ts)
            engine->last_done = i + 1;
    }
}

void gpu_find_starts(struct trace *trace, struct gpu_job *jobs, const struct gpu_run *runs, size_t count)
{
    struct engines engines = {jobs, runs, calloc(count + 1, sizeof *engines.all),
                              calloc(count + 1, sizeof *engines.previous)};
    if (trace_check(trace, engines.all && engines.previous))
        number_engines(trace, &engines, count);
    if (!trace->out_of_memory) {
        find_namesakes(&engines, count);
        take_turns(&engines, count);
    }
    free(engines.all);
    free(engines.previous);
}
