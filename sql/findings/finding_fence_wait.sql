-- Which threads waited for fences that came late?
--
-- finding: fence wait
-- internal: Its rows are in findings.
--
-- finding columns
-- weight  REAL  The loss.

WITH thresholds AS (
  SELECT 17e6  AS late_wait,       -- To wait for less than a frame at 60 Hz is how a program keeps pace with a display.
         0.03  AS low_of_trace,
         0.25  AS high_of_trace,
         12e6  AS high_mean_wait,
         0.99  AS watcher_of_work, -- A thread that does next to nothing else is there to watch fences.
         500e6 AS high_wait        -- This is high by itself.
)
SELECT iif(of_trace >= high_of_trace AND total_dur / count >= high_mean_wait
             AND (of_work < watcher_of_work OR running_dur IS NULL) OR max_dur >= high_wait, 'high', 'low'),
       printf('%s waited for fences%s for %s, and for up to %s at a time.', who, ' of the timeline ' || detail, amount,
              ftrace_duration(max_dur)),
       total_dur, count, utid, NULL, ts, end_ts,
       printf('SELECT ts, ftrace_duration(dur) AS wait, detail AS timeline, thread_name FROM %s '
              || 'WHERE cause = ''fence'' ORDER BY dur DESC', why),
       total_dur
FROM finding_losses, thresholds
WHERE loss = 'fence' AND NOT is_kernels
  AND (of_trace >= low_of_trace AND max_dur >= late_wait OR total_dur / count >= high_mean_wait AND of_trace >= high_of_trace
       OR max_dur >= high_wait);
