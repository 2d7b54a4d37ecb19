-- How long did each CPU spend at each frequency and in each idle state?
--
-- needs: cpu_frequency|power_frequency
-- or: cpu_idle|power_start
-- optional: cpu_frequency|power_frequency, cpu_idle|power_start
-- runs anyway: Perfetto can poll the frequencies instead.
--
-- name       TEXT     cpu_frequency, power_frequency or cpu_idle.
-- cpu        INTEGER  The CPU.
-- value      INTEGER  The frequency in kHz, or the idle state; -1 is not idle.
-- count      INTEGER  How many samples had that value.
-- total_dur  INTEGER  Nanoseconds at it.
-- percent    NUMERIC  Its share of the time for which this counter is known on this CPU.

WITH totals AS (
  SELECT name, cpu, value, count(*) AS count, sum(dur) AS total_dur
  FROM counters
  WHERE category = 'power'
  GROUP BY series_id, value
  HAVING name IN ('cpu_frequency', 'cpu_idle', 'power_frequency') AND cpu >= 0
)
SELECT *, 100.0 * total_dur / sum(total_dur) OVER (PARTITION BY name, cpu)
FROM totals
ORDER BY name, cpu, value;
