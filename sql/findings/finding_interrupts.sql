-- Which threads lost their CPU to interrupts and softirqs?
--
-- finding: interrupts
-- internal: Its rows are in findings.
--
-- finding columns
-- weight  REAL  Twice the loss: work that interrupts slow down also queues for the CPU.

WITH thresholds AS (
  SELECT 0.02 AS low_of_trace,
         0.1  AS low_of_work,    -- The tick and a busy device take a few percent of any thread.
         0.1  AS high_of_trace,
         0.25 AS high_of_work
)
SELECT iif(of_trace >= high_of_trace AND of_work >= high_of_work, 'high', 'low'),
       printf('Interrupts%s took the CPU from %s for %s.', ', above all ' || detail || ',', who, amount),
       total_dur, count, utid, NULL, ts, end_ts,
       printf('SELECT detail AS handler, count(*) AS count, ftrace_duration(sum(dur)) AS time FROM %s '
              || 'WHERE depth = 0 AND cause = ''interrupt'' GROUP BY 1 ORDER BY sum(dur) DESC', why),
       2.0 * total_dur
FROM finding_losses, thresholds
WHERE loss = 'interrupt' AND NOT is_kernels AND of_trace >= low_of_trace AND of_work >= low_of_work;
