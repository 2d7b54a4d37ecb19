-- Which threads waited for a weaker one that could not get a CPU?
--
-- finding: priority inversion
-- internal: Its rows are in findings.
--
-- finding columns
-- weight  REAL  The loss; three times that if it has one culprit, to come before the waits of others behind it.

WITH thresholds AS (
  SELECT 10e6  AS low_wait,       -- Shorter than this, the weaker thread only waited for its turn.
         50e6  AS high_wait,      -- One such wait defeats the purpose of a real-time priority.
         100   AS first_fair,     -- Real-time priorities are the numbers below this.
         0.1   AS high_of_trace,  -- Other threads must lose this much.
         0.75  AS culprit_share   -- With less from any one culprit, the machine is just crowded.
)
SELECT iif(max_dur >= high_wait AND priority < first_fair OR of_trace >= high_of_trace, 'high', 'low'),
       printf('%s %swaited %s for %s%s, which %s kept off its CPU.', who, probably, ftrace_duration(total_dur),
              CASE WHEN detail = 'binder' THEN 'a binder call to ' WHEN detail IS NULL THEN 'the weaker '
                   ELSE 'a lock held by ' END, holder, iif(culprit_utid, culprit, 'interrupts')),
       total_dur, count, utid, culprit_utid, ts, end_ts,
       printf('SELECT via, thread_name AS waited_for, cause, culprit_name, ftrace_duration(sum(dur)) AS time '
              || 'FROM why(%d, %d, %d, %s) GROUP BY via, utid, cause, culprit_utid ORDER BY sum(dur) DESC',
              utid, ts, end_ts, (SELECT arguments FROM finding_scope)),
       total_dur * iif(ifnull(culprit_dur, total_dur) >= culprit_share * total_dur, 3, 1)
FROM finding_losses, thresholds
WHERE loss = 'inversion' AND NOT is_kernels AND max_dur >= low_wait
  -- Where no event shows a lock, the wait may be one for work, so only the plainest case is told.
  AND (probably = '' OR priority < first_fair AND culprit_dur >= culprit_share * total_dur);
