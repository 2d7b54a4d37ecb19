-- Which threads stalled while pages were moved to make a large free block?
--
-- finding: compaction
-- internal: Its rows are in findings.
--
-- finding columns
-- weight  REAL  Twice the loss, as for reclaim.

WITH thresholds AS (
  SELECT 0.005 AS low_of_trace,   -- Unfragmented memory causes no stall at all, so little is worth a row.
         16e6  AS low_stall,      -- One stall of a frame's length.
         0.05  AS high_of_trace,
         100e6 AS high_stall      -- This is high by itself.
)
SELECT iif(of_trace >= high_of_trace OR max_dur >= high_stall, 'high', 'low'),
       printf('%s stalled to compact memory for %s.', who, amount),
       total_dur, count, utid, NULL, ts, end_ts,
       printf('SELECT ts, ftrace_duration(dur) AS stall, thread_name, stack FROM %s '
              || 'WHERE cause = ''compaction'' ORDER BY dur DESC', why),
       2.0 * total_dur
FROM finding_losses, thresholds
WHERE loss = 'compaction' AND NOT is_kernels AND (of_trace >= low_of_trace OR max_dur >= low_stall);
