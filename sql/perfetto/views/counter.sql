-- The values of every counter. Perfetto keeps the unsigned number by which the kernel says that a CPU has left idle.
SELECT id, ts, series_id AS track_id,
       iif(value = -1 AND name = 'cpu_idle' AND cpu >= 0, 4294967295.0, CAST(value AS REAL)) AS value, NULL AS arg_set_id
FROM ftrace_counters;
