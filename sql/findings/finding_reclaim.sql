-- Which threads stalled because memory had to be freed first?
--
-- finding: reclaim
-- internal: Its rows are in findings.
--
-- finding columns
-- weight  REAL  Twice the loss: a lack of memory also causes waits for disks, locks and CPUs.

WITH thresholds AS (
  SELECT 0.005 AS low_of_trace,   -- With enough memory there is no stall at all, so little is worth a row.
         16e6  AS low_stall,      -- One stall of a frame's length.
         0.05  AS high_of_trace,
         100e6 AS high_stall      -- This is high by itself.
)
SELECT iif(of_trace >= high_of_trace OR max_dur >= high_stall, 'high', 'low'),
       printf('%s %sstalled %s for %s.', who, probably,
              CASE detail WHEN 'memory.high' THEN 'over its cgroup''s memory.high'
                          WHEN 'memcg' THEN 'in reclaim at its cgroup''s memory limit'
                          WHEN 'node' THEN 'in reclaim on its NUMA node'
                          ELSE 'in direct reclaim' END, amount),
       total_dur, count, utid, NULL, ts, end_ts,
       printf('SELECT ts, ftrace_duration(dur) AS stall, detail, thread_name, stack FROM %s '
              || 'WHERE cause = ''reclaim'' ORDER BY dur DESC', why),
       2.0 * total_dur
FROM finding_losses, thresholds
WHERE loss = 'reclaim' AND NOT is_kernels AND (of_trace >= low_of_trace OR max_dur >= low_stall);
