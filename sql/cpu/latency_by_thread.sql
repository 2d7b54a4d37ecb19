-- How long did each thread wait for a CPU, after a wakeup or a preemption?
--
-- needs: sched_switch
-- optional: sched_waking|sched_wakeup, sched_wakeup_new
--
-- thread columns
-- count      INTEGER  How many of its waits ended in the trace. The other columns are about these.
-- total_dur  INTEGER  Nanoseconds in all.
-- p50_dur    INTEGER  The median.
-- p99_dur    INTEGER  The 99th percentile.
-- max_dur    INTEGER  The longest.
-- max_ts     INTEGER  When the longest began.

SELECT utid, count(*), sum(dur), ftrace_percentile(dur, 50), ftrace_percentile(dur, 99),
       max(dur) AS max_dur, ts -- beside max(), SQLite takes it from the same row
FROM thread_states
WHERE state = 'Runnable' AND unfinished = 0
GROUP BY utid
ORDER BY max_dur DESC, utid;
