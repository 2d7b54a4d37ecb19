-- How much CPU time did each process use? Threads whose process is not known share a row without one.
--
-- needs: sched_switch
-- optional: cpu_frequency
--
-- process columns
-- threads     INTEGER  How many of its threads ran.
-- total_dur   INTEGER  Their nanoseconds on a CPU, interrupts included.
-- megacycles  REAL     Millions of cycles, in the time for which the CPU's frequency is known.

WITH cycles AS (
  -- Nanoseconds times kHz are millionths of a cycle.
  SELECT utid, sum(total_dur * (frequency / 1e12)) AS megacycles FROM cpu_frequency_by_thread GROUP BY utid
)
SELECT t.upid, count(*), sum(total_dur) AS total_dur, sum(megacycles)
FROM cpu_by_thread JOIN threads t USING (utid) LEFT JOIN cycles USING (utid)
GROUP BY t.upid
ORDER BY total_dur DESC, t.upid;
