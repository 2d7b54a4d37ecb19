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
           500e6 AS least_dur,  -- That time runs from the ring's first job to its last. Less is just a burst.
           0.5   AS high_of_trace
  ),
  jobs AS (
    SELECT device, ring, utid, start_ts, done_ts, busy_dur
    FROM finding_scope scope CROSS JOIN gpu_jobs WHERE start_ts >= scope.ts AND busy_dur NOT NULL AND scope.dur > 0
  ),
  users AS (
    SELECT device, ring, utid, count(*) AS count, sum(busy_dur) AS busy_dur, min(start_ts) AS first_ts, max(done_ts) AS last_ts
    FROM jobs GROUP BY device, ring, utid
  ),
  rings AS (
    SELECT *, sum(busy_dur) OVER ring AS ring_dur, max(last_ts) OVER ring - min(first_ts) OVER ring AS used_dur,
           row_number() OVER (ring ORDER BY utid IS NULL, busy_dur DESC) AS place
    FROM users WINDOW ring AS (PARTITION BY device, ring)
  ),
  longest(of_device, of_ring, dur, start_ts, done_ts) AS (
    SELECT device, ring, max(busy_dur), start_ts, done_ts FROM jobs GROUP BY device, ring
  )
SELECT iif(ring_dur > high_busy * used_dur AND used_dur >= high_of_trace * scope.dur, 'high', 'low'),
       printf('The GPU''s ring %s was busy for %d%% of %s%s.', ring, round(100.0 * ring_dur / used_dur),
              ftrace_duration(used_dur),
              ', ' || CAST(round(100.0 * busy_dur / ring_dur) AS INTEGER) || '% of that with the jobs of ' || t.name),
       NULL, count, utid, utid, longest.start_ts, longest.done_ts,
       printf('SELECT ring, thread_name, count(*) AS jobs, ftrace_duration(sum(busy_dur)) AS busy, '
              || 'ftrace_duration(max(latency)) AS max_latency FROM gpu_jobs(%s) WHERE ring IS %Q '
              || 'GROUP BY utid ORDER BY sum(busy_dur) DESC', arguments, ring),
       2.0 * ring_dur
FROM rings r JOIN longest ON (longest.of_device, longest.of_ring) IS (device, ring) LEFT JOIN threads t USING (utid),
     finding_scope scope, thresholds
WHERE place = 1 AND used_dur >= least_dur AND ring_dur > low_busy * used_dur;
