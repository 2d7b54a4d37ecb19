-- Each counter, under Perfetto's name for it.
--
-- internal
--
-- id    INTEGER  As in counters.series_id.
-- name  TEXT     Perfetto's name, or else ours.
-- type  TEXT     Our category.
-- upid  INTEGER  The process whose it is.
-- cpu   INTEGER  The CPU whose it is.

WITH
  renamed(category, ours, theirs) AS (VALUES
    ('power', 'cpu_frequency', 'cpufreq'),
    ('power', 'cpu_idle', 'cpuidle'),
    ('gpu', 'gpu_frequency', 'gpufreq'),
    ('gpu', 'gpu_memory', 'GPU Memory'),
    ('rss', 'rss_anon', 'mem.rss.anon'),
    ('rss', 'rss_file', 'mem.rss.file'),
    ('rss', 'rss_shmem', 'mem.rss.shmem'),
    ('rss', 'rss_swap', 'mem.swap'),
    ('process_stats', 'rss', 'mem.rss'),
    ('process_stats', 'rss_anon', 'mem.rss.anon'),
    ('process_stats', 'rss_file', 'mem.rss.file'),
    ('process_stats', 'rss_shmem', 'mem.rss.shmem'),
    ('process_stats', 'high_water', 'mem.rss.watermark'),
    ('process_stats', 'swap', 'mem.swap'),
    ('process_stats', 'virtual_size', 'mem.virt'),
    ('process_stats', 'locked', 'mem.locked'),
    ('buffer_memory', 'ion', 'mem.ion'),
    ('buffer_memory', 'dma_heap', 'mem.dma_heap'))
SELECT series_id,
       CASE category
         WHEN 'ion_heap' THEN 'mem.ion.' || name
         WHEN 'clock_enabled' THEN name || ' State'
         WHEN 'clock_rate' THEN name || ' Frequency'
         WHEN 'thermal' THEN name || ' Temperature'
         WHEN 'cooling' THEN name || ' Cooling Device'
         WHEN 'power_rail' THEN 'power.' || name || '_uws'
         WHEN 'battery' THEN 'batt.' || replace(name, 'current_avg', 'current.avg')
         WHEN 'psi' THEN 'psi.' || replace(replace(name, 'memory', 'mem'), ' ', '.')
         ELSE ifnull((SELECT theirs FROM renamed r WHERE r.category = c.category AND ours = name), name)
       END,
       category, upid, cpu
FROM counters c GROUP BY series_id;
