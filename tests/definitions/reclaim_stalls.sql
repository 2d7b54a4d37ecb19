WITH stalls AS (
  SELECT r.*,
         sum(ftrace_overlap_dur(s.ts, s.end_ts, r.ts, r.end_ts) * (s.state = 'Running')) AS running_dur,
         sum(ftrace_overlap_dur(s.ts, s.end_ts, r.ts, r.end_ts) * (s.state = 'Runnable')) AS runnable_dur,
         sum(ftrace_overlap_dur(s.ts, s.end_ts, r.ts, r.end_ts)
             * (s.state NOT IN ('Running', 'Runnable', 'Unknown'))) AS blocked_dur,
         (SELECT max(marker_id) FROM markers_around WHERE id = r.id) AS stalled_slice_id,
         (SELECT min(marker_id) FROM markers_around WHERE id = r.id) AS outer_slice_id
  FROM thread_slices r
  LEFT JOIN thread_states s ON s.utid = r.utid AND s.ts < r.end_ts AND s.end_ts > r.ts
  WHERE r.category = 'memreclaim' AND r.name = 'direct reclaim'
  GROUP BY r.id
)
SELECT r.id AS slice_id, r.ts, r.dur, r.end_ts, r.utid, r.tid, r.thread_name, r.pid, r.process_name,
       stalled_slice_id, stalled.name AS stalled_slice,
       outer_slice_id, outermost.name AS outer_slice,
       running_dur, runnable_dur, blocked_dur,
       r.dur - coalesce(running_dur + runnable_dur + blocked_dur, 0) AS unknown_dur,
       r.args ->> 'order' AS alloc_order,
       r.args ->> 'gfp' AS gfp,
       r.args ->> 'nr_reclaimed' AS nr_reclaimed,
       r.unfinished
FROM stalls r
LEFT JOIN thread_slices stalled ON stalled.id = stalled_slice_id
LEFT JOIN thread_slices outermost ON outermost.id = outer_slice_id
ORDER BY r.id;
