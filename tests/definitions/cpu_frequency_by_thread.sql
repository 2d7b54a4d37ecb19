WITH known AS MATERIALIZED (
  SELECT s.utid, f.value AS frequency, sum(ftrace_overlap_dur(s.ts, s.end_ts, f.ts, f.end_ts)) AS total_dur
  FROM counters f
  CROSS JOIN cpu_slices s ON s.cpu = f.cpu AND s.ts < f.end_ts AND s.end_ts > f.ts
  -- A kernel that has both the event and its old name reports each change twice.
  WHERE f.category = 'power' AND f.name = (
    SELECT min(name) FROM counters WHERE category = 'power' AND name IN ('cpu_frequency', 'power_frequency'))
  GROUP BY s.utid, f.value
),
parts AS (
  SELECT * FROM known
  UNION ALL
  SELECT t.utid, NULL, t.total_dur - coalesce(sum(known.total_dur), 0) AS rest
  FROM cpu_by_thread t LEFT JOIN known USING (utid)
  GROUP BY t.utid
  HAVING rest > 0 OR count(known.utid) = 0
)
SELECT t.utid, t.tid, t.name AS thread_name, t.pid, t.process_name, frequency, total_dur
FROM parts JOIN threads t USING (utid)
ORDER BY t.utid, frequency;
