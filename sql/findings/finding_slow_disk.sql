-- Which threads waited for block I/O or a journal, and who filled the disk?
--
-- finding: slow disk
-- internal: Its rows are in findings.
--
-- finding columns
-- weight  REAL  The loss, or a quarter of it for the thread that filled the disk.

WITH
  thresholds AS (
    SELECT 0.03  AS low_of_trace,
           50e6  AS low_wait,
           0.15  AS high_of_trace,
           0.3   AS high_of_work,
           1e6   AS high_mean_wait,  -- With shorter waits the disk is fast, and the thread just asks a lot of it.
           1e9   AS high_wait,       -- This is high by itself.
           0.1   AS culprit_share    -- A thread that caused less of the loss is not named.
  ),
  waits AS (
    SELECT *, iif(culprit_dur >= culprit_share * total_dur, culprit_utid, NULL) AS filler_utid
    FROM finding_losses, thresholds
    WHERE loss = 'disk' AND NOT is_kernels AND (of_trace >= low_of_trace OR max_dur >= low_wait)
  )
SELECT iif(of_trace >= high_of_trace AND of_work >= high_of_work AND total_dur / count >= high_mean_wait
             OR max_dur >= high_wait, 'high', 'low'),
       printf('%s %swaited for %s for %s%s.', who, probably, ifnull('disk ' || detail, 'a disk'), amount,
              iif(filler_utid, printf(', behind the requests of %s (%d%% of that)', culprit,
                                      round(100.0 * culprit_dur / total_dur)), '')),
       total_dur, count, utid, filler_utid, ts, end_ts,
       printf('SELECT detail AS device, thread_name, culprit_name, count(*) AS waits, ftrace_duration(sum(dur)) AS time '
              || 'FROM %s WHERE cause = ''disk'' GROUP BY detail, utid, culprit_utid ORDER BY sum(dur) DESC', why),
       total_dur * iif(filler_utid IS NULL AND utid IN (SELECT filler_utid FROM waits WHERE of_trace >= high_of_trace), 0.25, 1)
FROM waits;
