WITH children AS MATERIALIZED (
  SELECT parent_id AS id, sum(dur) AS dur
  FROM thread_slices WHERE parent_id IS NOT NULL GROUP BY parent_id
),
states AS MATERIALIZED (
  SELECT a.id,
         sum(ftrace_overlap_dur(s.ts, s.end_ts, a.ts, a.end_ts)) FILTER (WHERE s.state = 'Running') AS running,
         sum(ftrace_overlap_dur(s.ts, s.end_ts, a.ts, a.end_ts)) FILTER (WHERE s.state = 'Runnable') AS runnable,
         sum(ftrace_overlap_dur(s.ts, s.end_ts, a.ts, a.end_ts))
           FILTER (WHERE s.state = 'Uninterruptible Sleep') AS blocked,
         sum(ftrace_overlap_dur(s.ts, s.end_ts, a.ts, a.end_ts)) AS known
  FROM thread_slices a
  CROSS JOIN thread_states s ON s.utid = a.utid AND s.ts <= a.end_ts AND s.end_ts >= a.ts
  WHERE s.state <> 'Unknown'
  GROUP BY a.id
),
stalls AS MATERIALIZED (
  SELECT a.id,
         sum(ftrace_overlap_dur(w.ts, w.end_ts, a.ts, a.end_ts) * (w.category = 'memreclaim')) AS reclaim,
         sum(ftrace_overlap_dur(w.ts, w.end_ts, a.ts, a.end_ts) * (w.category = 'fence_wait')) AS fence_wait
  FROM thread_slices w
  CROSS JOIN thread_slices a ON a.utid = w.utid AND a.ts < w.end_ts AND a.end_ts > w.ts
  WHERE w.category IN ('memreclaim', 'fence_wait')
    AND NOT EXISTS (  -- a wait within a wait counts once
      SELECT 1 FROM thread_slices around
      WHERE around.category = w.category AND around.utid = w.utid AND around.id < w.id AND around.end_ts >= w.end_ts)
  GROUP BY a.id
)
SELECT a.id, a.ts, a.dur, a.end_ts, a.category, a.name, a.utid, a.tid, a.thread_name, a.depth,
       max(a.dur - coalesce(children.dur, 0), 0) AS self_dur,
       iif(known IS NULL, NULL, coalesce(running, 0)) AS running_dur,
       iif(known IS NULL, NULL, coalesce(runnable, 0)) AS runnable_dur,
       known - coalesce(running, 0) - coalesce(runnable, 0) - coalesce(blocked, 0) AS sleeping_dur,
       iif(known IS NULL, NULL, coalesce(blocked, 0)) AS blocked_dur,
       a.dur - coalesce(known, 0) AS unknown_dur,
       coalesce(reclaim, 0) AS reclaim_dur,
       coalesce(fence_wait, 0) AS fence_wait_dur,
       a.unfinished
FROM thread_slices a
LEFT JOIN children USING (id)
LEFT JOIN states USING (id)
LEFT JOIN stalls USING (id)
ORDER BY a.id;
