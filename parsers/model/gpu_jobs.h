/* A row for each GPU job, put together from what the scheduler and the drivers each say of it. */
#ifndef FTRACE_MODEL_GPU_JOBS_H
#define FTRACE_MODEL_GPU_JOBS_H

#include "parsers/base/map.h"
#include "parsers/model/fences.h"
#include "parsers/model/row_sets.h"

enum gpu_stage { GPU_SUBMIT, GPU_RUN, GPU_DONE, GPU_STAGE_COUNT };

struct gpu_job {
    struct interval time; /* from its first event to its last */
    row_id utid;
    string_id ring, device;
    row_id fence, waited_for_fence, waited_for_job;
    int64_t context, seqno;            /* negative if not known */
    int64_t stage_ts[GPU_STAGE_COUNT]; /* NO_TIME where it was not seen */
    int64_t start_ts;                  /* NO_TIME if it cannot be told */
    row_id engine;                     /* the hardware that it ran on; 0 if it was not seen to run */
};

extern const struct row_type gpu_job_rows;

/* What an event calls a job. Any of it may be missing. */
struct gpu_job_names {
    struct fence_number fence;
    string_id fence_pointer;
    /* The job's number within `series`, which is a ring's name or a driver's. */
    string_id series;
    int64_t number;
};

/* What one event says of a job. */
struct gpu_sighting {
    struct gpu_job_names names;
    bool by_driver; /* rather than by the scheduler */
    string_id ring, device;
    row_id utid;
    uint64_t queue;  /* the client's queue that it came from; 0 if that is not told */
    bool runs_alone; /* the scheduler has handed its ring no other job */
    row_id same_as;  /* the job that it is, if its names are new */
};

/* A job was handed to the hardware. */
struct gpu_run {
    row_id job;
    row_id by; /* the thread that did so */
    uint64_t queue;
    int64_t number; /* the job's, on its ring */
    bool alone;
};

struct gpu_job_tracker {
    VEC(struct tracked_job) jobs;
    VEC(struct gpu_run) runs; /* in time order */
    struct map by_fence, by_pointer, by_number;
};

/* Returns the job's place in the tracker; 0 for a completion of no known job, or if memory ran out. */
row_id gpu_job_reach(struct trace *trace, struct gpu_job_tracker *tracker,
                     const struct gpu_sighting *sighting, enum gpu_stage stage);

/* The job cannot run until the fence that `awaited` names has signalled. */
void gpu_job_wait(struct trace *trace, struct gpu_job_tracker *tracker, const struct gpu_sighting *sighting,
                  const struct gpu_job_names *awaited);

/* Gives a driver's own seqno to a job whose fence is not known. */
void gpu_job_offer_seqno(struct gpu_job_tracker *tracker, row_id id, int64_t seqno);

void gpu_jobs_gap(struct gpu_job_tracker *tracker);

/* Joins the jobs to the trace's fences, and makes the rows. */
void gpu_jobs_finish(struct trace *trace, struct gpu_job_tracker *tracker);

/* Sets each job's `engine` and `start_ts`. A run's `job` is a row of `jobs`. */
void gpu_find_starts(struct trace *trace, struct gpu_job *jobs, const struct gpu_run *runs, size_t count);

void gpu_jobs_free(struct gpu_job_tracker *tracker);

#endif
