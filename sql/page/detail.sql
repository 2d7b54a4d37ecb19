-- Which periods does the page hold in full detail? All of the trace if its rows are within the budget, and
-- otherwise those around each finding's worst instance.

CREATE TEMP TABLE bounds AS
SELECT ifnull((SELECT value FROM trace_info WHERE name = 'start_ts'), 0) AS start_ts,
       ifnull((SELECT value FROM trace_info WHERE name = 'end_ts'), 0) AS end_ts;

CREATE TEMP VIEW starts AS
SELECT ts FROM cpu_slices UNION ALL SELECT ts FROM irq_slices UNION ALL SELECT ts FROM thread_states UNION ALL
SELECT ts FROM thread_slices UNION ALL SELECT ts FROM async_slices UNION ALL SELECT ts FROM counters UNION ALL
SELECT ts FROM samples UNION ALL SELECT ts FROM frames UNION ALL SELECT ts FROM fences UNION ALL
SELECT ts FROM gpu_jobs;

CREATE TEMP TABLE fit AS
SELECT NOT EXISTS (SELECT 1 FROM starts LIMIT 1 OFFSET (SELECT budget FROM settings)) AS is_whole;

CREATE TEMP TABLE periods AS
WITH
  -- One instance may take a sixth of the budget. The rows of a longer one are NULL.
  counted AS MATERIALIZED (
    SELECT rank, ts, end_ts,
           nullif((SELECT count(*) FROM (SELECT 1 FROM starts WHERE ts BETWEEN f.ts AND f.end_ts
                                         LIMIT (SELECT budget / 6 FROM settings))), budget / 6) AS rows
    FROM findings f, settings, fit WHERE NOT is_whole AND ts IS NOT NULL AND severity != 'note' AND rank <= 200),
  -- Instances are held whole, by rank, within a third of the budget. Of the others the start is held.
  instances(from_ts, to_ts, steps) AS MATERIALIZED (
    SELECT ts, iif(rows > 0 AND sum(rows) OVER (ORDER BY rank) <= budget / 3, end_ts, ts), 1 + 24 / rank
    FROM counted, settings
    UNION ALL
    SELECT start_ts, start_ts, 1 FROM bounds, fit WHERE NOT is_whole),
  -- A period then grows in steps, of which the first findings get most. Without findings, the trace's start gets all.
  -- A step adds this many rows on each side: in all, a sixth of the budget.
  step(rows) AS MATERIALIZED (SELECT (SELECT budget FROM settings) / 12 / sum(steps) FROM instances),
  grown(from_ts, to_ts, steps) AS (
    SELECT * FROM instances
    UNION ALL
    SELECT ifnull((SELECT ts FROM starts WHERE ts < from_ts ORDER BY ts DESC LIMIT 1 OFFSET (SELECT rows FROM step)),
                  start_ts),
           ifnull((SELECT ts FROM starts WHERE ts >= to_ts ORDER BY ts LIMIT 1 OFFSET (SELECT rows FROM step)),
                  end_ts + 1),
           steps - 1
    FROM grown, bounds WHERE steps),
  marked AS (
    SELECT from_ts, to_ts,
           from_ts > max(to_ts) OVER (ORDER BY from_ts, to_ts ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS is_apart
    FROM grown WHERE NOT steps),
  numbered AS (SELECT *, total(is_apart) OVER (ORDER BY from_ts, to_ts) AS number FROM marked)
SELECT min(from_ts) AS from_ts, max(to_ts) AS to_ts FROM numbered GROUP BY number
UNION ALL
SELECT start_ts, end_ts + 1 FROM bounds, fit WHERE is_whole;

-- Where did the time go, in those periods, for the threads of the first findings and of the longest markers?
CREATE TEMP TABLE causes AS
WITH
  longest AS (SELECT utid, dur FROM thread_slices WHERE category = 'marker' AND NOT unfinished ORDER BY dur DESC LIMIT 500),
  explained(of_utid, rank) AS (
    SELECT utid, min(rank) FROM (
      SELECT utid, rank FROM findings UNION ALL SELECT utid, 1000 + rank() OVER (ORDER BY dur DESC) FROM longest)
    WHERE utid IS NOT NULL GROUP BY utid ORDER BY 2, 1 LIMIT 40)
SELECT e.of_utid, w.ts, w.dur, w.end_ts, w.cause, w.detail, w.via, iif(w.depth, w.utid, NULL) AS utid, w.culprit_utid,
       w.inferred
FROM explained e CROSS JOIN periods p CROSS JOIN why(e.of_utid, p.from_ts, p.to_ts) w
LIMIT (SELECT budget / 6 FROM settings);
CREATE INDEX causes_by_thread ON causes(of_utid, ts);
