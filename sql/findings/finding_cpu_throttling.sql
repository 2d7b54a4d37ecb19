-- Which threads were held back by a limit on their CPU time?
--
-- finding: cpu throttling
-- internal: Its rows are in findings.
--
-- finding columns
-- weight  REAL  Twice the loss: threads that are let go together also queue for CPUs and locks.

WITH thresholds AS (
  SELECT 2     AS low_count,     -- A limit strikes in period after period. One wait may be a stalled virtual CPU.
         0.01  AS low_of_trace,
         3     AS high_count,
         0.05  AS high_of_trace,
         0.2   AS high_of_work
)
SELECT iif(count >= high_count AND of_trace >= high_of_trace AND of_work >= high_of_work, 'high', 'low'),
       printf('%s was %sheld by %s for %s.', who, probably,
              CASE WHEN detail GLOB '* runtime' THEN 'the limit on ' || detail
                   WHEN detail NOT NULL THEN 'the CPU limit of its cgroup ' || detail
                   ELSE 'its cgroup''s CPU limit' END, amount),
       total_dur, count, utid, NULL, ts, end_ts,
       printf('SELECT ts, ftrace_duration(dur) AS held, ftrace_duration(end_ts - lag(end_ts) OVER (ORDER BY ts)) '
              || 'AS since_last_release, detail FROM %s WHERE depth = 0 AND cause = ''throttled''', why),
       2.0 * total_dur
FROM finding_losses, thresholds
WHERE loss = 'throttled' AND NOT is_kernels AND count >= low_count AND of_trace >= low_of_trace;
