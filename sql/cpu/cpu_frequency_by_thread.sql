-- How much of each thread's CPU time was at each frequency?
--
-- needs: sched_switch, cpu_frequency|power_frequency
-- runs anyway: Perfetto can poll the frequencies instead.
--
-- thread columns: utid, tid, thread_name, pid, process_name
-- frequency  INTEGER  In kHz. NULL for time before a CPU's first sample, or after it lost events.
-- total_dur  INTEGER  Nanoseconds at it. A thread's rows add up to its total in cpu_by_thread.

WITH
  -- A kernel that has both the event and its old name reports each change twice.
  event(name) AS (
    SELECT iif(EXISTS (SELECT 1 FROM counters WHERE category = 'power' AND name = 'cpu_frequency'),
               'cpu_frequency', 'power_frequency')),
  known AS MATERIALIZED (
    SELECT s.utid, f.value AS frequency, sum(min(s.end_ts, f.end_ts) - max(s.ts, f.ts)) AS total_dur
    FROM counters f
    CROSS JOIN cpu_slices s ON s.cpu = f.cpu AND s.ts < f.end_ts AND s.end_ts > f.ts
    WHERE f.category = 'power' AND f.name = (SELECT name FROM event)
    GROUP BY s.utid, f.value),
  known_by_thread AS (SELECT utid, sum(total_dur) AS known_dur FROM known GROUP BY utid)
SELECT * FROM known
UNION ALL
SELECT utid, NULL, total_dur - ifnull(known_dur, 0)
FROM cpu_by_thread LEFT JOIN known_by_thread USING (utid)
WHERE known_dur IS NULL OR known_dur < total_dur
ORDER BY utid, frequency;
