#include "parsers/model/gpu_jobs.h"
#include "ext/tables/common.h"

static int64_t time_between(int64_t from, int64_t to)
{
    return from == NO_TIME || to < from ? NULL_KEY : to - from;
}

GETTER(get_ring, const struct gpu_job *row, id_key(row->ring))
GETTER(get_context, const struct gpu_job *row, natural_key(row->context))
GETTER(get_seqno, const struct gpu_job *row, natural_key(row->seqno))
GETTER(get_submit_ts, const struct gpu_job *row, natural_key(row->stage_ts[GPU_SUBMIT]))
GETTER(get_run_ts, const struct gpu_job *row, natural_key(row->stage_ts[GPU_RUN]))
GETTER(get_start_ts, const struct gpu_job *row, natural_key(row->start_ts))
GETTER(get_done_ts, const struct gpu_job *row, natural_key(row->stage_ts[GPU_DONE]))
GETTER(get_queue_dur, const struct gpu_job *row,
       time_between(row->stage_ts[GPU_SUBMIT], row->stage_ts[GPU_RUN]))
GETTER(get_busy_dur, const struct gpu_job *row, time_between(row->start_ts, row->stage_ts[GPU_DONE]))
GETTER(get_latency, const struct gpu_job *row,
       time_between(row->stage_ts[GPU_SUBMIT], row->stage_ts[GPU_DONE]))
GETTER(get_fence, const struct gpu_job *row, id_key(row->fence))
GETTER(get_waited_for_fence, const struct gpu_job *row, id_key(row->waited_for_fence))
GETTER(get_waited_for_job, const struct gpu_job *row, id_key(row->waited_for_job))
GETTER(get_engine, const struct gpu_job *row, id_key(row->engine))
GETTER(get_device, const struct gpu_job *row, id_key(row->device))

static const struct column columns[] = {
    {"ring", "The hardware's queue that it ran on.", COLUMN_STRING, get_ring},
    {"context", "Its fence's context.", COLUMN_INTEGER, get_context, SPREAD_MEDIUM},
    {"seqno", "Its fence's seqno.", COLUMN_INTEGER, get_seqno, SPREAD_NARROW},
    THREAD_COLUMNS,
    {"submit_ts", "When the thread submitted it.", COLUMN_TIME, get_submit_ts},
    {"run_ts", "When the hardware was handed it.", COLUMN_TIME, get_run_ts},
    {"start_ts", "run_ts, or when the jobs ahead on its ring were done; NULL if they did not take turns.",
     COLUMN_TIME, get_start_ts},
    {"done_ts", "When it completed.", COLUMN_TIME, get_done_ts},
    {"queue_dur", "run_ts - submit_ts.", COLUMN_INTEGER, get_queue_dur, SPREAD_MEDIUM},
    {"busy_dur", "done_ts - start_ts.", COLUMN_INTEGER, get_busy_dur, SPREAD_MEDIUM},
    {"latency", "done_ts - submit_ts.", COLUMN_INTEGER, get_latency, SPREAD_MEDIUM},
    {"fence_id", "The fence that signals its completion, as in fences.id.", COLUMN_INTEGER, get_fence,
     SPREAD_NARROW},
    {"waited_for_fence_id", "The last fence that kept it in the scheduler's queue.", COLUMN_INTEGER,
     get_waited_for_fence, SPREAD_NARROW},
    {"waited_for_job_id", "That fence's job, as in gpu_jobs.id.", COLUMN_INTEGER, get_waited_for_job,
     SPREAD_NARROW},
    {"device", "The GPU, if the events name it.", COLUMN_STRING, get_device},
    ID_COLUMN,
    {"ts", "Its first event, in nanoseconds.", COLUMN_TIME, get_ts, .never_null = true},
    {"dur", "end_ts - ts.", COLUMN_INTEGER, get_dur, SPREAD_MEDIUM},
    {"end_ts", "The last of submit_ts, run_ts and done_ts that was seen.", COLUMN_TIME, get_end_ts,
     .never_null = true},
    {"engine_id", "Tells apart the hardware that jobs ran on, where a ring's name does not.", COLUMN_INTEGER,
     get_engine, .hidden = true},
};

static void select_jobs(struct contents *contents)
{
    struct row_set jobs = row_set_of(contents->trace, &gpu_job_rows);
    contents->rows = jobs.items;
    contents->count = jobs.count;
    contents->row_size = sizeof(struct gpu_job);
    contents->in_time_order = true;
}

const struct table gpu_jobs_table = {
    .name = "gpu_jobs",
    .description = "One row for each GPU job, from submission to completion.",
    .columns = columns,
    .column_count = COUNT_OF(columns),
    .relative_size = 0.05,
    .select_rows = select_jobs,
    .needs = {"drm_sched_job_queue drm_sched_job_run drm_sched_job_done;drm_sched_job drm_run_job "
              "drm_sched_process_job;amdgpu_cs_ioctl amdgpu_sched_run_job "
              "dma_fence_signaled|fence_signaled;i915_request_add dma_fence_signaled|fence_signaled;"
              "msm_gpu_submit msm_gpu_submit_flush msm_gpu_submit_retired"},
};
