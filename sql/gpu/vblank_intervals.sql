-- How busy was the GPU between each two of a display's vblanks, and with whose jobs?
--
-- needs: drm_vblank_event
-- optional: drm_sched_job_run|drm_run_job|amdgpu_sched_run_job|i915_request_in|msm_gpu_submit_flush|adreno_cmdbatch_submitted
--
-- ts            INTEGER NOT NULL  A vblank.
-- dur           INTEGER  The nanoseconds until the next.
-- end_ts        INTEGER NOT NULL  The next vblank.
-- crtc          INTEGER  The display's controller.
-- jobs          INTEGER  How many jobs the GPU worked on meanwhile; NULL if the trace shows none at all.
-- gpu_busy_dur  INTEGER  For how long the busiest ring was at work; NULL if a job's start is not known.
-- thread columns
-- refreshes     INTEGER HIDDEN  How far the display's own count advanced. It is over 1 where vblanks were off or lost.

WITH
  vblanks AS MATERIALIZED (SELECT id, ts, args ->> 'crtc' AS crtc, args ->> 'seq' AS seq FROM thread_slices WHERE category = 'vblank'),
  intervals AS MATERIALIZED (
    SELECT id, ts, lead(ts) OVER display AS end_ts, crtc, (lead(seq) OVER display - seq) & 0xffffffff AS refreshes
    FROM vblanks WINDOW display AS (PARTITION BY crtc ORDER BY id)
  ),
  work AS MATERIALIZED (
    SELECT i.id, device, ring, engine_id, j.utid, min(done_ts, i.end_ts) - max(start_ts, i.ts) AS dur
    FROM intervals i CROSS JOIN gpu_jobs j
    WHERE j.ts < i.end_ts AND j.end_ts > i.ts AND coalesce(start_ts, run_ts, j.ts) < i.end_ts AND done_ts NOT NULL
  ),
  rings AS (SELECT id, count(*) AS jobs, count(dur) AS timed, sum(dur) AS dur FROM work GROUP BY id, device, ring, engine_id),
  busiest AS (SELECT id, sum(jobs) AS jobs, iif(sum(jobs) = sum(timed), max(dur), NULL) AS dur FROM rings GROUP BY id),
  users AS (SELECT id, utid, max(dur) FROM (SELECT id, utid, sum(dur) AS dur FROM work GROUP BY id, utid) WHERE dur GROUP BY id),
  idle(amount) AS MATERIALIZED (SELECT (SELECT 0 FROM gpu_jobs WHERE done_ts NOT NULL))
SELECT ts, end_ts - ts, end_ts, crtc, ifnull(jobs, idle.amount), iif(jobs, busiest.dur, idle.amount), utid, refreshes
FROM intervals LEFT JOIN busiest USING (id) LEFT JOIN users USING (id), idle
WHERE end_ts NOT NULL
ORDER BY ts, crtc;
