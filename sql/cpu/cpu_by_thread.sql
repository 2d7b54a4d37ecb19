-- How much CPU time did each thread use?
--
-- needs: sched_switch|cpu_slices
--
-- thread columns: utid, tid, thread_name, pid, process_name
-- count      INTEGER  How many times it was switched in.
-- total_dur  INTEGER  Nanoseconds on a CPU, interrupts included.
-- max_dur    INTEGER  Its longest stay.

SELECT utid, count(*), sum(dur) AS total_dur, max(dur)
FROM cpu_slices
GROUP BY utid
ORDER BY total_dur DESC, utid;
