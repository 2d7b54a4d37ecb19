-- Which functions did the profiler find running, by themselves and with all that they call?
--
-- needs: samples
--
-- name           TEXT     What was counted, as cpu-clock or cycles.
-- function       TEXT     The function; without a name, its file in brackets.
-- self_samples   INTEGER  The samples in which it was the innermost frame.
-- self_period    INTEGER  The sum of their periods.
-- self_percent   REAL     Their share of all that was counted.
-- total_samples  INTEGER  The samples in which it was any frame. A recursive function counts once.
-- total_period   INTEGER  The sum of their periods.
-- total_percent  REAL     Their share of all that was counted.

WITH
  -- Where the file has no periods, each sample weighs the same.
  stacks AS MATERIALIZED (
    SELECT name, ifnull(stack, '[unknown]') AS stack, count(*) AS samples, sum(period) AS period,
           ifnull(sum(period), count(*)) AS weight
    FROM samples
    GROUP BY name, samples.stack),
  wholes AS MATERIALIZED (SELECT name, total(weight) AS whole FROM stacks GROUP BY name),
  functions AS (
    SELECT name, function,
           sum(samples * is_innermost) AS self_samples, sum(period * is_innermost) AS self_period,
           total(weight * is_innermost) AS self_weight,
           sum(samples) AS total_samples, sum(period) AS total_period, total(weight) AS total_weight
    FROM stacks CROSS JOIN stack_frames(stacks.stack)
    WHERE NOT recurs
    GROUP BY name, function)
SELECT f.name, function, self_samples, self_period, 100 * self_weight / whole,
       total_samples, total_period, 100 * total_weight / whole
FROM functions f JOIN wholes w ON w.name IS f.name
ORDER BY f.name, self_weight DESC, total_weight DESC, function;
