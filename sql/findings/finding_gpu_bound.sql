-- Which of a GPU's rings were nearly always busy, and with whose jobs?
--
-- finding: gpu bound
-- internal: Its rows are in findings.
--
-- finding columns
-- weight  REAL  Twice the ring's busy time, to come before the waits for its fences.

WITH
  thresholds AS (
    SELECT 0.8   AS low_busy,   -- Beyond this share of the time, a slightly heavier frame is late.
           0.9   AS high_busy,
           100e6 AS least_dur   -- A shorter trace may hold just one burst.
  ),
  jobs AS MATERIALIZED (
    SELECT device, ring, utid, start_ts, done_ts, done_ts - max(start_ts, scope.ts) AS busy_dur
    FROM finding_scope scope CROSS JOIN gpu_jobs WHERE done_ts > scope.ts AND start_ts NOT NULL
  ),
  -- start_ts and done_ts are those of the longest job.
  users AS (
    SELECT device, ring, utid, count(*) AS count, sum(busy_dur) AS busy_dur, max(busy_dur), start_ts, done_ts
    FROM jobs GROUP BY device, ring, utid
  ),
  rings AS (
    SELECT *, sum(busy_dur) OVER ring AS ring_dur, row_number() OVER (ring ORDER BY utid IS NULL, busy_dur DESC) AS place
    FROM users WINDOW ring AS (PARTITION BY device, ring)
  )
SELECT iif(ring_dur > high_busy * scope.dur, 'high', 'low'),
       printf('The GPU''s ring %s was busy for %d%% of %s%s.', ring, round(100.0 * ring_dur / scope.dur),
              ftrace_duration(scope.dur),
              ', ' || CAST(round(100.0 * busy_dur / ring_dur) AS INTEGER) || '% of that with the jobs of ' || t.name),
       NULL, count, utid, utid, r.start_ts, done_ts,
       printf('SELECT ring, thread_name, count(*) AS jobs, ftrace_duration(sum(busy_dur)) AS busy, '
              || 'ftrace_duration(max(latency)) AS max_latency FROM gpu_jobs(%s) WHERE ring IS %Q '
              || 'GROUP BY utid ORDER BY sum(busy_dur) DESC', arguments, ring),
       2.0 * ring_dur
FROM rings r LEFT JOIN threads t USING (utid), finding_scope scope, thresholds
WHERE place = 1 AND scope.dur >= least_dur AND ring_dur > low_busy * scope.dur;
