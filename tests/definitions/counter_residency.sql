WITH totals AS (
  SELECT name, cpu, value, count(*) AS count, sum(dur) AS total_dur
  FROM counters WHERE category = 'power' AND name IN ('cpu_frequency', 'power_frequency', 'cpu_idle')
  GROUP BY name, cpu, value
)
SELECT *, 100.0 * total_dur / sum(total_dur) OVER (PARTITION BY name, cpu) AS percent
FROM totals
ORDER BY name, cpu, value;
