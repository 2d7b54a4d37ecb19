-- Which threads were runnable while others had the CPU?
--
-- finding: cpu contention
-- internal: Its rows are in findings.
--
-- finding columns
-- weight  REAL  The loss, or a quarter of it for a thread that only computes.

WITH
  thresholds AS (
    SELECT 0.03  AS low_of_trace,     -- Every thread waits a little: for the rest of another's turn.
           50e6  AS low_wait,         -- No turn is this long, so one such wait is worth a row.
           0.1   AS high_of_trace,
           0.3   AS high_of_work,     -- The waits made its work take nearly half as long again,
           10e6  AS high_wait,        -- and one of them was longer than a turn.
           500e6 AS starved_wait,     -- This is high by itself, even for a thread of the kernel's.
           100e6 AS batch_burst,      -- A thread that uses this much CPU between sleeps only computes.
           120   AS default_priority  -- A thread with a higher number has asked to come last.
  ),
  waits AS (
    SELECT *, running_dur >= sleeps * batch_burst AND max_dur < starved_wait AS is_batch,
           priority > default_priority AS is_nice,
           of_trace >= high_of_trace AND of_work >= high_of_work AND max_dur >= high_wait
             OR max_dur >= starved_wait AS is_large
    FROM finding_losses l, thresholds
    WHERE loss = 'cpu'
      AND iif(is_kernels OR priority > default_priority, max_dur >= starved_wait, of_trace >= low_of_trace OR max_dur >= low_wait)
      -- The waits of a lock's holder are told as the priority inversion that they caused.
      AND NOT EXISTS (SELECT 1 FROM finding_losses i
                      WHERE i.loss = 'inversion' AND i.holder_utid = l.utid AND i.total_dur >= l.total_dur / 2)
  )
-- Threads that only compute are the crowd, and not its victims, if it holds up a thread that answers to something.
SELECT iif(is_large AND is_nice IS NOT 1
             AND NOT (is_batch AND EXISTS (SELECT 1 FROM waits WHERE is_large AND NOT is_batch AND is_nice IS NOT 1)),
           'high', 'low'),
       printf('%s waited for a CPU for %s, %s.', who, amount,
              iif(culprit_dur >= 0.9 * total_dur, 'behind ' || culprit,
                  printf('behind %s (%d%% of that) and others', culprit, round(100.0 * culprit_dur / total_dur)))),
       total_dur, count, utid, culprit_utid, ts, end_ts,
       printf('SELECT culprit_utid, culprit_name, count(*) AS turns, ftrace_duration(sum(dur)) AS time FROM %s '
              || 'WHERE depth = 0 AND cause = ''cpu'' AND culprit_utid NOT NULL GROUP BY 1 ORDER BY sum(dur) DESC', why),
       total_dur * iif(is_batch OR is_nice, 0.25, 1)
FROM waits;
