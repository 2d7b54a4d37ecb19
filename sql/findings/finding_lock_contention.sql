-- Which threads waited for a lock, and who held it?
--
-- finding: lock contention
-- internal: Its rows are in findings.
--
-- finding columns
-- weight  REAL  The loss, or for a symptom less than that of its cause.

WITH
  thresholds AS (
    SELECT 0.01  AS low_of_trace,
           16e6  AS low_wait,       -- One wait of a frame's length.
           0.1   AS high_of_trace,
           0.25  AS high_of_work,
           500e6 AS high_wait       -- This is high by itself.
  ),
  -- If the holder lost about as much to some other trouble, the waits for its lock are a symptom of that.
  waits AS (
    SELECT *, (SELECT h.total_dur FROM finding_losses h
               WHERE h.utid = l.holder_utid AND h.loss = l.holder_cause AND h.loss != 'blocked' AND NOT h.is_kernels
                 AND h.total_dur >= l.total_dur / 2) AS holders_loss
    FROM finding_losses l, thresholds
    WHERE loss = 'lock' AND NOT is_kernels AND (of_trace >= low_of_trace OR max_dur >= low_wait)
  )
SELECT iif(of_trace >= high_of_trace AND of_work >= high_of_work OR max_dur >= high_wait, 'high', 'low'),
       printf('%s waited for %s for %s%s%s.', who,
              CASE detail WHEN 'kernel' THEN 'a kernel lock' WHEN 'monitor' THEN 'a Java monitor'
                          WHEN 'binder' THEN 'a lock in the server of a binder call' ELSE 'a futex lock' END,
              amount,
              CASE WHEN culprit_dur > total_dur / 2 THEN ', while ' || culprit || ' held it'
                   WHEN culprit_utid THEN ', while ' || culprit || ' and others held it' END,
              ' and ' || iif(culprit_dur > total_dur / 2, 'was', 'were') || ' mostly '
                || (SELECT words FROM finding_causes WHERE cause = holder_cause AND culprit_utid)),
       total_dur, count, utid, culprit_utid, ts, end_ts,
       -- A thread that spins for one of the kernel's locks is running, so why would not show that wait.
       iif(detail = 'kernel' AND culprit_utid IS NULL,
           printf('SELECT type, lock, caller, count(*) AS waits, ftrace_duration(sum(dur)) AS time FROM lock_waits(%s) '
                  || 'WHERE utid = %d AND type != ''futex'' GROUP BY type, lock, caller ORDER BY sum(dur) DESC',
                  (SELECT arguments FROM finding_scope), utid),
           printf('SELECT lock, thread_name, cause, detail, ftrace_duration(sum(dur)) AS time FROM %s '
                  || 'WHERE lock NOT NULL OR via = ''binder'' GROUP BY lock, utid, cause, detail ORDER BY sum(dur) DESC', why)),
       min(total_dur, ifnull(0.9 * holders_loss, total_dur))
FROM waits;
